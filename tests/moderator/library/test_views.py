import pytest

from moderator.library import actions
from moot.features.lessons import MAX_LESSON

JSON = "application/json"


@pytest.fixture
def lesson(owner):
    response = owner.post("/api/lessons", {"text": " <b>Trams</b> run late. "}, JSON)
    assert response.status_code == 201
    return response.json()


def test_an_outsider_neither_sees_nor_changes_a_lesson(lesson, outsider, listed):
    page = f"/lessons/{lesson['id']}"
    responses = [
        outsider.get(page),
        outsider.post(page, {"text": "Mine."}),
        outsider.post(f"{page}/delete"),
        outsider.patch(f"/api{page}", {"active": False}, JSON),
        outsider.delete(f"/api{page}"),
    ]
    assert {response.status_code for response in responses} == {404}
    assert outsider.get("/api/lessons").json() == {"items": [], "next": None}
    assert "No lessons yet" in outsider.get("/lessons").text
    assert listed() == [lesson]


def test_text_stays_text(lesson, learn, owner):
    for question in ("<b>Tram</b>?", "<b>Roof</b>?"):
        learn(question, "<b>Get an independent cost estimate.</b>")
    for url in ("/lessons", f"/lessons/{lesson['id']}"):
        assert "&lt;b&gt;Trams" in (page := owner.get(url).text)
        assert "<b>" not in page


def test_bad_input_is_refused_and_changes_nothing(lesson, owner, patch, listed):
    for text in (" ", "a\0", "\ud800", "x" * (MAX_LESSON + 1), []):
        assert owner.post("/api/lessons", {"text": text}, JSON).status_code == 422
        assert patch(lesson, text=text).json()["error"].startswith("text: ")
    assert "Did you mean “active”?" in patch(lesson, activ=False).json()["error"]
    assert owner.post("/api/lessons", "{", JSON).status_code == 422
    assert owner.post(f"/lessons/{lesson['id']}", {"text": ""}).status_code == 422
    assert owner.post("/lessons/new", {"text": lesson["text"]}).status_code == 409
    for unknown in ("x", "9" * 30):
        assert patch({"id": unknown}).status_code == 404
    assert listed() == [lesson]


def test_paging(owner):
    for number in range(21):
        actions.write(owner.user, actions.NewLesson(text=f"Lesson {number}."))
    [oldest] = owner.get(owner.get("/api/lessons").json()["next"]).json()["items"]
    assert 'href="?offset=20"' in owner.get("/lessons").text
    assert "Lesson 0." in owner.get("/lessons?offset=20").text

    emptied = owner.post(f"/lessons/{oldest['id']}/delete?offset=20")

    assert "Lesson 20." in emptied.text
