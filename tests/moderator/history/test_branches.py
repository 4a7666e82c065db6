import pytest

from moderator.sessions.models import Job, Session
from tests.support.jobs import run_jobs


def fork(client, session_id, headers=None, **body):
    url = f"/api/sessions/{session_id}/forks"
    return client.post(url, {"round": 1} | body, content_type="application/json", headers=headers)


def test_a_fork_is_a_new_paused_session_and_is_made_once(owner, concluded):
    key = {"Idempotency-Key": "one"}
    first, again = (fork(owner, concluded.pk, key).json() for _ in range(2))

    assert (first["status"], first["round"], first["decisions"]) == ("paused", 1, [])
    assert first["id"] == again["id"] != str(concluded.pk)
    assert (Session.objects.count(), Job.objects.count()) == (2, 0)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"round": 9}, 409, "The latest checkpoint is round 2"),
        ({"models": {"Zed": "openai:x"}}, 422, "there is no seat “Zed”"),
        ({"models": {"Ada": "nowhere:x"}}, 422, "names no provider"),
        ({"instructions": "Hm."}, 422, "Did you mean “instruction”?"),
    ],
)
def test_a_bad_fork_says_why_and_makes_nothing(owner, concluded, body, status, words):
    response = fork(owner, concluded.pk, **body)
    assert (response.status_code, Session.objects.count()) == (status, 1)
    assert words in response.json()["error"]


def test_branches_stay_comparable_when_the_original_is_deleted(owner, outsider, concluded):
    one = fork(owner, concluded.pk, start=True, instruction="<b>High rates</b>").json()["id"]
    run_jobs()
    other = fork(owner, one).json()["id"]
    owner.delete(f"/api/sessions/{concluded.pk}")
    url = f"/sessions/{one}/compare/{other}"

    assert url in owner.get(f"/sessions/{one}/branches").text
    assert "&lt;b&gt;High rates" in owner.get(url).text
    assert outsider.get(url).status_code == 404


def test_only_relatives_are_compared(owner, concluded, start):
    assert owner.get(f"/sessions/{concluded.pk}/compare/{start().pk}").status_code == 404
