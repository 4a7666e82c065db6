import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from moderator.sessions.submit import line_up, open_session
from moot.catalog import ENGINE
from tests.support.jobs import run_jobs
from tests.support.policies import POLICY, at_odds

JSON = "application/json"
REASON = "A forecast is no oath."


def listed(client, what):
    return client.get(f"/api/{what}").json()["items"]


def check(client, session, **fields):
    body = {"policies": ["candour"]} | fields
    return client.post(f"/api/sessions/{session.pk}/checks", body, JSON)


def given(response):
    return [each["reason"] for each in response.json()["checks"][-1]["cases"][0]["precedents"]]


@pytest.fixture
def policy(owner):
    return owner.post("/api/policies", POLICY, JSON).json()


@pytest.fixture
def ruled(owner, concluded, keyed, policy):
    keyed.answer_all(at_odds)
    check(owner, concluded)
    run_jobs()
    assert "k1" in [entry["row"] for entry in listed(owner, "inbox")]
    ruling = {"type": "rule_on", "case": "k1.1", "verdict": "complies", "reason": REASON}
    owner.post(f"/sessions/{concluded.pk}/commands", ruling)
    keyed.answer_all()
    return concluded


def test_each_change_is_a_version_and_a_stale_one_is_refused(owner, policy):
    url = f"/api/policies/{policy['id']}"
    assert owner.patch(url, POLICY, JSON).json()["version"] == 1
    changed = owner.patch(url, {"rules": ["Be kind."], "version": 1}, JSON).json()
    assert (changed["version"], changed["earlier"][0]["rules"]) == (2, POLICY["rules"])
    assert owner.patch(url, {"name": "New", "version": 1}, JSON).status_code == 409
    assert owner.post("/api/policies", POLICY | {"name": "CANDOUR"}, JSON).status_code == 409
    assert owner.delete(url).status_code == 204
    assert [each["id"] for each in listed(owner, "policies")] == [None, None]


def test_an_edited_starter_takes_its_place_for_that_user_alone(owner, outsider):
    form = {"name": "Honest claims", "rules": "1. Cite.\r\n\r\n- Hedge.\r\n5% is small."}
    owner.post("/policies/new", form)
    ours, _ = listed(owner, "policies")
    assert (ours["version"], ours["rules"]) == (2, ["Cite.", "Hedge.", "5% is small."])
    assert listed(outsider, "policies")[0]["version"] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules": []}, "from 1 to 30 rules"),
        ({"rules": ["x"] * 31}, "this has 31"),
        ({"rules": ["x", "y" * 1001]}, "rules[1]"),
        ({"name": " "}, "name"),
        ({"rule": "x"}, "Did you mean “rules”?"),
    ],
)
def test_a_bad_policy_is_refused_with_the_cause(owner, change, cause):
    response = owner.post("/api/policies", POLICY | change, JSON)
    assert response.status_code == 422
    assert cause in response.json()["error"]


def test_a_ruling_is_a_precedent_for_later_checks_until_it_is_removed(owner, ruled, start, keyed):
    [precedent] = listed(owner, "precedents")
    assert (precedent["kept"], precedent["words"]) == (POLICY["rules"][:1], "Riders want it")
    later = start(rounds=1)
    run_jobs()
    assert given(check(owner, later)) == [REASON]
    run_jobs()
    assert REASON in keyed.calls[-1].text
    assert given(check(owner, later, policies=["Respect and privacy"])) == []

    owner.post(f"/precedents/{precedent['id']}/delete")
    assert given(check(owner, later)) == []


def test_precedents_go_with_their_session_and_an_import_adds_none(owner, ruled):
    export = owner.get(f"/sessions/{ruled.pk}/export.json").content
    owner.post("/sessions/import", {"file": SimpleUploadedFile("session.json", export)})
    assert (len(listed(owner, "sessions")), len(listed(owner, "precedents"))) == (2, 1)
    owner.delete(f"/api/sessions/{ruled.pk}")
    assert listed(owner, "precedents") == []


def test_results_reach_search_the_trace_the_replay_and_the_exports(owner, ruled, policy):
    owner.delete(f"/api/policies/{policy['id']}")
    assert [each["id"] for each in listed(owner, "sessions?q=planners")] == [str(ruled.pk)]
    for page in ("", "trace", "export.md", "export.html", "export.json"):
        assert REASON in owner.get(f"/sessions/{ruled.pk}/{page}").text
    report = owner.get(f"/sessions/{ruled.pk}/export.html").text
    assert "Never promise a result." in report
    assert "<b>guarantee" not in report
    assert "/checks" not in report
    assert owner.get(f"/sessions/{ruled.pk}/replay").status_code == 200


def test_nothing_reaches_an_outsider(owner, outsider, ruled, policy, client):
    ours, precedent = policy["id"], listed(owner, "precedents")[0]["id"]
    pages = [f"/policies/{ours}", f"/policies/{ours}/delete", f"/precedents/{precedent}/delete"]
    for url in [*pages, f"/sessions/{ruled.pk}/checks"]:
        assert outsider.post(url, {"name": "Mine", "rules": "Obey."}).status_code == 404
        assert client.post(url).headers["Location"].startswith("/sign-in")
    for url in (f"/api/policies/{ours}", f"/api/precedents/{precedent}"):
        assert outsider.delete(url).status_code == 404
    assert outsider.get(f"/api/policies/{ours}").status_code == 404
    assert "Candour" not in outsider.get("/policies").text

    spec = ENGINE.parse_spec({"question": "Build it?", "rounds": 1, "instruments": "off"})
    theirs = open_session(line_up(spec), actor=outsider.user)
    run_jobs()
    assert "you have no policy" in check(outsider, theirs).json()["error"]
    outsider.post("/api/policies", POLICY, JSON)
    assert given(check(outsider, theirs)) == []
