import pytest

from moderator.history import finding
from moderator.sessions import api
from moderator.sessions.models import Job, Session, StoredEvent

SPEC = {"question": "Should we build the tram?"}


def post(client, path, body, **headers):
    return client.post(f"/api/sessions{path}", body, "application/json", headers=headers)


def all_pages(client, path):
    items = []
    while path:
        page = client.get(path).json()
        items, path = items + page["items"], page["next"]
    return items


def test_creating_a_session_starts_it(owner, keyed):
    response = post(owner, "", SPEC)
    session = response.json()

    assert response.status_code == 201
    assert (session["status"], session["round"], session["outcome"]) == ("running", 1, None)
    assert [turn["status"] for turn in session["turns"]] == ["streaming"] * 2
    assert owner.get(f"/api/sessions/{session['id']}").json() == session


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("{", 422, "not valid JSON"),
        ("[]", 422, "expected keys and values"),
        ("[" * 100_000, 422, "nested too deeply"),
        ('{"question": "a\\u0000"}', 422, "NUL"),
        ('{"question": "\\ud800"}', 422, "question"),
        (SPEC | {"sets": []}, 422, "Did you mean “seats”"),
        (SPEC | {"model": "nobody:x"}, 422, "names no provider"),
        (SPEC | {"evidence": ["notes.txt"]}, 422, "evidence"),
        ({"question": "x" * 8_100_000}, 413, "at most 8 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_is_refused_with_its_cause(owner, keyed, body, status, message):
    response = post(owner, "", body)
    assert (response.status_code, Session.objects.count()) == (status, 0)
    assert message in response.json()["error"]


def test_a_command_answers_with_the_session_or_a_conflict(owner, start):
    path = f"/{start().pk}/commands"
    assert post(owner, path, {"type": "pause"}).json()["status"] == "paused"
    assert post(owner, path, {"type": "next_round"}).status_code == 409
    assert post(owner, path, {"type": "report", "turn": "t1", "attempt": 1}).status_code == 422


def test_an_idempotency_key_repeats_the_answer_and_not_the_effect(owner, keyed):
    first, again = (post(owner, "", SPEC, **{"Idempotency-Key": "a"}) for _ in range(2))
    assert (again.status_code, again.json(), Session.objects.count()) == (201, first.json(), 1)

    path, key = f"/{first.json()['id']}/commands", {"Idempotency-Key": "b"}
    first, again = (post(owner, path, {"type": "say", "text": "Hi"}, **key) for _ in range(2))
    assert again.json() == first.json()
    assert StoredEvent.objects.filter(data__contains="note_sent").count() == 1
    assert post(owner, path, {"type": "say", "text": "Other"}, **key).status_code == 422


def test_events_are_paged_with_no_gap(owner, concluded, monkeypatch):
    monkeypatch.setattr(api, "EVENTS_A_PAGE", 4)
    events = all_pages(owner, f"/api/sessions/{concluded.pk}/events?after=2")
    assert [event["seq"] for event in events] == list(range(3, concluded.head + 1))


def test_the_list_is_searched_paged_and_private(owner, outsider, start, monkeypatch):
    monkeypatch.setattr(finding, "RESULTS_A_PAGE", 2)
    trams = [str(start(question=f"Tram line {number}?").pk) for number in range(3)]
    start(question="Buses?")

    assert [item["id"] for item in all_pages(owner, "/api/sessions?q=line+TRAM")] == trams[::-1]
    assert all_pages(outsider, "/api/sessions") == []


def test_a_turns_request_is_what_the_provider_got(owner, concluded, keyed):
    sent = owner.get(f"/api/sessions/{concluded.pk}/turns/t4/request").json()
    messages = [{"role": m["role"], "content": m["text"]} for m in sent["messages"]]
    system = {"role": "system", "content": sent["system"]}
    assert keyed.calls[3].body["messages"] == [system, *messages]


def test_deleting_a_session_takes_its_log_and_its_work(owner, start):
    path = f"/api/sessions/{start().pk}"
    assert owner.delete(path).status_code == 204
    assert (StoredEvent.objects.count(), Job.objects.count()) == (0, 0)
    assert owner.get(path).status_code == 404


def test_the_schema_describes_every_command(db, client):
    schema = client.get("/api/openapi.json").text
    assert all(f'"{name}"' in schema for name in ("route", "set_contentiousness", "approve"))
