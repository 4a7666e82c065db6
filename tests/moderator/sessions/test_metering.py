"""Monthly caps, seen from the provider's side."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from moderator.accounts import caps
from moderator.accounts.models import User
from moderator.history.imports import import_session
from moderator.sessions import log
from moderator.sessions.models import Job, Session
from moot.catalog import ENGINE
from moot.core.errors import Invalid
from tests.support.jobs import run_job, run_jobs
from tests.support.provider import stock_reply

PRICED, UNPRICED = "openai:gpt-4o", "openai:unheard-of"
CAP = 20_000


@pytest.fixture(autouse=True)
def dear(keyed):
    """Every call uses all that was reserved for its reply, and 100 tokens of input."""

    def answer(call):
        if call.seat == "Clerk":
            return stock_reply(call)
        most = call.body.get("max_completion_tokens") or call.body["max_tokens"]
        return call.finish(f"Point {len(keyed.calls)}.", usage=(100, most))

    keyed.script = answer


def limit(client, **fields):
    User.objects.filter(pk=client.user.pk).update(**fields)


def post(client, path, **body):
    return client.post(f"/api/sessions{path}", body, content_type="application/json")


def begin(client, **spec):
    usual = {"question": "Tram?", "instruments": "off", "model": PRICED, "stop_early": False}
    return post(client, "", **usual | {"rounds": 30} | spec).json()["id"]


def command(client, session, type, **fields):
    return post(client, f"/{session}/commands", type=type, **fields)


def look(client, session):
    return client.get(f"/api/sessions/{session}").json()


@pytest.fixture
def stopped(outsider):
    limit(outsider, cap_tokens=CAP)
    session = begin(outsider)
    run_jobs()
    return session


def test_at_the_cap_a_session_pauses_and_the_provider_hears_no_more(outsider, stopped, keyed):
    session, asked = look(outsider, stopped), len(keyed.calls)
    assert session["status"] == "paused"
    assert "outsider past their monthly cap of 20,000 tokens" in session["reason"]
    assert [turn["status"] for turn in session["turns"]] == ["done"] * asked
    spent = session["usage"]["input_tokens"] + session["usage"]["output_tokens"]
    assert CAP / 2 < caps.used(outsider.user).tokens == spent <= CAP
    assert "Resume</button>" in outsider.get(f"/sessions/{stopped}/", follow=True).text

    refused = command(outsider, stopped, "resume")
    assert (refused.status_code, refused.json()["error"]) == (409, session["reason"])
    assert command(outsider, stopped, "set_budget", tokens=10**9).status_code == 200
    assert command(outsider, stopped, "say", text="Go on.").status_code == 200
    assert command(outsider, stopped, "challenge", seat="Ada").status_code == 200
    run_jobs()

    assert len(keyed.calls) == asked
    stored = Session.objects.get(pk=stopped)
    assert ENGINE.fold(log.read(stored.pk)) == log.current_state(stored)


@pytest.mark.parametrize("how", ["raised", "removed", "next month"])
def test_it_goes_on_when_asked_once_there_is_room(outsider, stopped, monkeypatch, how):
    before = look(outsider, stopped)["turns"]
    if how == "next month":
        later = timezone.now() + timedelta(days=32)
        monkeypatch.setattr(timezone, "now", lambda: later)
    else:
        limit(outsider, cap_tokens=2 * CAP if how == "raised" else None)

    assert command(outsider, stopped, "rename", title="Trams").json()["status"] == "paused"
    assert command(outsider, stopped, "resume").json()["status"] == "running"
    run_job(Job.objects.first().pk)

    after = look(outsider, stopped)["turns"]
    assert after[: len(before)] == before
    assert after[len(before)]["status"] == "done"


def test_calls_in_flight_in_one_session_count_against_another(outsider, keyed):
    limit(outsider, cap_tokens=CAP)
    sessions = [begin(outsider) for _ in range(15)]

    assert look(outsider, sessions[-1])["status"] == "paused"
    assert not keyed.calls
    run_jobs()
    assert {look(outsider, each)["status"] for each in sessions} == {"paused"}
    assert CAP / 2 < caps.used(outsider.user).tokens <= CAP


def test_deleting_forking_and_importing_give_nothing_back(outsider, stopped, keyed):
    used, asked = caps.used(outsider.user), len(keyed.calls)
    limit(outsider, cap_tokens=used.tokens)
    fork = post(outsider, f"/{stopped}/forks", round=1, start=True, instruction="Be brief.").json()
    export = b"".join(outsider.get(f"/sessions/{stopped}/export.json"))
    copy = import_session(export, owner=outsider.user).pk
    assert outsider.delete(f"/api/sessions/{stopped}").status_code == 204
    command(outsider, copy, "resume")
    others = [fork["id"], copy, begin(outsider)]
    run_jobs()

    assert (caps.used(outsider.user), len(keyed.calls)) == (used, asked)
    assert all("monthly cap" in look(outsider, each)["reason"] for each in others)
    assert "Be brief." in outsider.get(f"/api/sessions/{fork['id']}/events").text


@pytest.mark.parametrize(
    "edit", [{"max_tokens": -1}, {"searches": -1}, {"max_tokens": 10**30}, {"input_estimate": 1}]
)
def test_an_edited_export_cannot_reserve_an_impossible_amount(outsider, edit):
    export = json.loads(b"".join(outsider.get(f"/sessions/{begin(outsider)}/export.json")))
    next(event for event in export["events"] if "call" in event)["call"] |= edit

    with pytest.raises(Invalid, match=next(iter(edit))):
        import_session(json.dumps(export).encode(), owner=outsider.user)


def test_deleting_a_session_does_not_shake_off_its_calls_in_flight(outsider):
    session = begin(outsider)
    calls = [turn.call for turn in log.current_state(Session.objects.get()).turns.values()]
    outsider.delete(f"/api/sessions/{session}")

    assert caps.used(outsider.user).tokens == sum(c.input_estimate + c.max_tokens for c in calls)


def test_a_price_that_the_moderator_states_does_not_count(outsider):
    limit(outsider, cap_usd=0.1)
    free = {"price": {"input": 0, "output": 0}}
    session = begin(outsider, models={PRICED: free})
    run_jobs()

    assert look(outsider, session)["usage"]["usd"] == 0
    assert "monthly cap of $0.10" in look(outsider, session)["reason"]
    assert 0.05 < caps.used(outsider.user).usd <= 0.1


def test_a_model_with_no_price_needs_a_cap_in_tokens(outsider):
    limit(outsider, cap_usd=5)
    session = begin(
        outsider, model=UNPRICED, models={UNPRICED: {"price": {"input": 0, "output": 0}}}
    )
    assert f"no price for {UNPRICED}" in look(outsider, session)["reason"]

    limit(outsider, cap_tokens=CAP)
    assert command(outsider, session, "resume").json()["status"] == "running"


def test_probes_are_kept_to_the_cap_too(outsider, keyed):
    keyed.answer_all()
    limit(outsider, cap_tokens=3_000)
    session = begin(outsider, instruments="full", options=["yes", "no"])
    run_jobs()

    assert any(call.form for call in keyed.calls)
    assert 120 * len(keyed.calls) == caps.used(outsider.user).tokens <= 3_000
    assert "monthly cap" in look(outsider, session)["reason"]


def test_nothing_more_is_spent_for_someone_who_is_deactivated(outsider, keyed):
    begin(outsider)
    limit(outsider, is_active=False)
    run_jobs()

    assert len(keyed.calls) == 2
    assert "deactivated" in Session.objects.get().reason


def test_with_no_cap_a_turn_costs_one_statement_and_the_log_nothing(owner, outsider):
    limit(outsider, cap_tokens=0)
    session = begin(owner)
    run_job(Job.objects.first().pk)
    with CaptureQueriesContext(connection) as queries:
        run_job(Job.objects.first().pk)

    ours = ("accounts_charge", "accounts_user", "accounts_listedprice")
    assert sum(any(table in query["sql"] for table in ours) for query in queries) == 1
    assert caps.used(owner.user).usd == pytest.approx(look(owner, session)["usage"]["usd"])
    assert "calls_allowed" not in owner.get(f"/api/sessions/{session}/events").text


def test_spending_at_an_unknown_price_is_never_shown_as_nothing(owner):
    for model, shown in [(UNPRICED, "Cost unknown · "), (PRICED, "Over $")]:
        begin(owner, model=model, rounds=1)
        run_jobs()
        assert shown in owner.get("/team").text
