from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps

from moderator.history.exports import EXPORTS
from moderator.history.imports import import_session
from moderator.sessions.models import Session
from moot.core.models import Price, Profile, Usage
from tests.support.debates import Debate
from tests.support.jobs import run_jobs
from tests.support.table import CONCLUSION, Table
from tests.support.trips import trip

PRICED = Profile(prices=(Price(input=1, output=10),))
CALL = Usage(input_tokens=1000, output_tokens=100)  # $0.002


def spent(client, query=""):
    return client.get(f"/api/spending{query}").json()


def summed(totals):
    return {t["name"]: (t["calls"], pytest.approx(t["usd"]), t["unpriced_tokens"]) for t in totals}


@pytest.fixture
def debate():
    seats = [{"name": "Ada"}, {"name": "Ben", "model": "test:unknown"}]
    table = Table(rounds=1, seats=seats, profile=PRICED, profiles={"test:unknown": Profile()})
    table.reply("Ada", "Yes.", usage=CALL)
    table.reply("Ben", "No.", usage=CALL)
    table.now = datetime(2026, 2, 1, tzinfo=UTC)
    table.reply("Clerk", CONCLUSION, usage=CALL)
    return table


def test_each_call_counts_for_its_model_its_format_and_its_month(keep, owner, debate):
    keep(debate)
    everything, february = spent(owner), spent(owner, "?month=2026-02")

    assert summed(everything["months"]) == {"2026-01": (2, 0.002, 1100), "2026-02": (1, 0.002, 0)}
    assert summed(everything["models"]) == {"test:one": (2, 0.004, 0), "test:unknown": (1, 0, 1100)}
    assert summed(february["formats"]) == {"debate": (1, 0.002, 0)}
    assert all(words in owner.get("/spending").text for words in ("Over $0.0040", "Unknown"))
    assert owner.get("/api/spending?month=May").status_code == 422


def test_the_formats_add_up_to_the_sessions_own_usage(keep, owner, debate):
    journey = trip().play()
    keep(debate), keep(journey)
    tokens = {t["name"]: t["input_tokens"] + t["output_tokens"] for t in spent(owner)["formats"]}
    assert tokens == {"debate": debate.state.usage.tokens, "trip": journey.state.usage.tokens}


def test_what_a_fork_or_an_import_copied_is_not_counted_again(concluded, owner, keyed):
    import_session(EXPORTS["json"][1](concluded).encode(), owner=owner.user)
    owner.post(
        f"/api/sessions/{concluded.pk}/forks", {"round": 1, "start": True}, "application/json"
    )
    assert spent(owner)["total"]["calls"] == 5
    run_jobs()
    assert spent(owner)["total"]["calls"] == len(keyed.calls) == 8


def test_what_meetings_did_to_their_opening_votes(keep, owner):
    for opening, closing in [
        ((90, 80), (10, 20)),
        ((90, 10), (90, 80)),
        ((90, 80), (90, 90)),
        ((99, 1), (99, 1)),
    ]:
        session = keep(Debate(rounds=2).round(*opening).round(*closing).play())
    import_session(EXPORTS["json"][1](session).encode(), owner=owner.user)
    keep(Table().play())

    assert spent(owner)["votes"] == {"changed": 1, "decided": 1, "kept": 1, "unsettled": 1}
    assert "<strong>2 of 4</strong>" in owner.get("/spending").text


def test_the_migration_finds_the_copies_that_were_already_there(concluded, owner):
    import_session(EXPORTS["json"][1](concluded).encode(), owner=owner.user)
    owner.post("/sessions/recording")
    Session.objects.update(inherited=0)
    import_module("moderator.sessions.migrations.0004_history").mark_copies(apps, None)
    assert spent(owner)["total"]["calls"] == 5
