import pytest

from moderator.library.models import Lesson
from moderator.library.recall import recall
from moderator.sessions.submit import delete_session

TRAM, ROOF, APP = "Should we build the tram?", "Should we replace the roof?", "Outsource the app?"
ACME = "Get an independent cost estimate before trusting Acme."
PLAIN = "Get an independent cost estimate."
VENDOR = "An independent cost estimate beats the vendor's."
PETS = "Is a cat the better pet?"


@pytest.fixture
def recalled(owner):
    return lambda question: [lesson.text for lesson in recall(owner.user, question)]


@pytest.fixture
def three(learn):
    return [learn(TRAM, ACME), learn(ROOF, PLAIN), learn(APP, VENDOR)]


def test_a_session_keeps_a_lesson_once_and_only_its_last_outcome(learn, listed):
    session = learn(TRAM, ACME)
    learn(session, ACME)
    learn(session, "It went well.", origin="outcome")
    learn(session, "It went\0 badly.", origin="outcome")
    assert [lesson["text"] for lesson in listed()] == ["It went badly.", ACME]


def test_it_takes_two_sessions_of_one_user(learn, listed, outsider):
    learn(learn(TRAM, ACME), PLAIN)
    learn(ROOF, PLAIN, user=outsider.user)
    assert not Lesson.objects.filter(origin="general")

    learn(ROOF, VENDOR)

    [general] = listed()
    assert [member["session_title"] for member in general["members"]] == [ROOF, TRAM, TRAM]


def test_the_central_text_is_recalled_in_its_members_place_on_any_question(three, recalled):
    assert recalled(TRAM) == recalled(PETS) == [PLAIN]


def test_one_from_related_questions_stays_with_them(learn, recalled):
    learn(TRAM, ACME)
    learn("Should we extend the tram?", PLAIN)
    assert (len(recalled(TRAM)), recalled(PETS)) == (1, [])


def test_a_model_s_rule_joins_unlike_texts_and_words_them_until_edited(learn, listed, patch):
    learn(TRAM, "The rails were dear.", general=PLAIN)
    learn(ROOF, ACME)
    [general] = listed()
    assert general["text"] == PLAIN

    patch(general, text="Ask around.")
    learn(APP, VENDOR)

    assert [(each["text"], len(each["members"])) for each in listed()] == [("Ask around.", 3)]


def test_switched_off_it_stays_off_as_members_come_and_go(learn, listed, patch, recalled, owner):
    sessions = [learn(TRAM, ACME), learn(ROOF, PLAIN)]
    patch(listed()[0], active=False)
    learn(APP, VENDOR)
    assert recalled(APP) == []
    for session in sessions:
        delete_session(session, actor=owner.user)
    assert [(each["text"], each["active"]) for each in listed()] == [(VENDOR, False)]


def test_a_split_holds(three, learn, listed, patch):
    assert patch(listed()[0]["members"][0], split=True).json()["text"] == VENDOR
    alone, general = listed()
    assert patch(alone, split=True).status_code == 409
    assert patch(general, split=True).status_code == 204
    assert len(listed()) == 3

    learn(PETS, PLAIN)

    assert [len(each["members"]) for each in listed()] == [2, 0, 0]


def test_a_member_that_is_reworded_to_differ_leaves_and_can_return(three, listed, patch):
    member = listed()[0]["members"][0]
    patch(member, text="Keep the source code.")
    assert len(listed()) == 2
    patch(member, text=VENDOR)
    assert len(listed()) == 1


@pytest.mark.parametrize(
    ("edit", "after"), [(None, PLAIN), ("Never trust Acme.", PLAIN), ("Ask around.", "Ask around.")]
)
def test_a_deleted_session_leaves_no_words_behind(learn, listed, patch, owner, edit, after):
    session = learn(TRAM, ACME, general="Estimate the cost without Acme.")
    learn(ROOF, PLAIN)
    learn(APP, PLAIN)
    patch(listed()[0], text=edit)

    delete_session(session, actor=owner.user)

    assert [each["text"] for each in listed()] == [after]
    assert "acme" not in str(list(Lesson.objects.values())).lower()


def test_deleting_it_deletes_its_members(three, listed, owner):
    assert owner.delete(f"/api/lessons/{listed()[0]['id']}").status_code == 204
    assert not Lesson.objects.exists()


def test_a_user_can_be_deleted(three, owner):
    owner.user.delete()
    assert not Lesson.objects.exists()
