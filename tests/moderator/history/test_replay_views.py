import re

import pytest
from django.utils.html import strip_tags

from moderator.history.imports import import_session
from moderator.sessions import log
from tests.support.debates import Debate
from tests.support.environment import ROOT
from tests.support.table import Table

SAVED = sorted((ROOT / "tests/moot/saved").glob("*.json"))


def test_a_moment_shows_nothing_that_came_later_and_offers_no_command(keep, owner):
    debate = Debate(rounds=2).round(90, 10)
    moment = debate.state.seq
    url = keep(debate.round(80, 70, texts=["A monorail.", "Fine."]).play()).get_absolute_url()

    then, now = (owner.get(f"{url}replay/frame?at={at}").text for at in (moment, 10**6))

    assert ("Point t2." in then, "monorail" in then, "Round 2: 70%" in then) == (True, False, False)
    assert ("monorail" in now, "Round 2: 70%" in now) == (True, True)
    assert not re.search(r"<button[^>]*commands", now)
    assert owner.get(f"{url}dialogs/request?row=t4&at={moment}").status_code == 404


def test_a_long_transcript_shows_its_end_until_asked_for_all(keep, owner):
    url = keep(Table(rounds=20).play()).get_absolute_url() + "replay/frame?at=9999"
    assert ('id="t1"' in owner.get(url).text, "earlier entries" in owner.get(url).text) == (
        False,
        True,
    )
    assert owner.get(f"{url}&all").text.count('<article id="t') == 41


def test_a_replay_reaches_what_happened_since_it_was_last_opened(keep, owner, send):
    session = keep(Table(rounds=1).play())
    url = f"{session.get_absolute_url()}replay?at=9999"
    assert "approved the conclusion" not in owner.get(url).text
    send(session, "approve", decision="d1")
    assert "approved the conclusion" in owner.get(url).text


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_saved_log_can_be_replayed_traced_and_reported(path, owner):
    session = import_session(path.read_bytes(), owner=owner.user)
    url, moments = session.get_absolute_url(), log.reel(session).moments
    pages = [
        f"{page}?at={at}" for at in moments[::6] for page in ("replay", "trace", "dialogs/fork")
    ]
    assert {owner.get(url + page).status_code for page in [*pages, "export.html"]} == {200}


def test_a_trace_needs_a_decision_that_stands(keep, owner):
    table = Table(rounds=1).play()
    moment = table.state.seq
    table.do("reject", decision="d1", reason="Too dear.")
    session = keep(table)
    url, api = f"{session.get_absolute_url()}trace", f"/api/sessions/{session.pk}/trace"

    assert [owner.get(api + q).status_code for q in ("", "?decision=d1", "?decision=d9")] == [
        409,
        409,
        422,
    ]
    assert "as it stood on" in owner.get(f"{url}?decision=d1").text
    assert "Riders want it." in owner.get(f"{url}?at={moment}").text


def test_the_api_traces_the_outcome(keep, owner, send):
    send(session := keep(Table(rounds=1).play()), "approve", decision="d1")
    traced = owner.get(f"/api/sessions/{session.pk}/trace").json()
    assert [part["section"] for part in traced["parts"]] == ["answer", "summary", "dissent"]
    assert {part["marks"][-1]["by"] for part in traced["parts"]} == {owner.user.username}


def test_a_trace_tells_of_what_was_rejected_and_what_an_edit_overruled(keep, owner):
    table = Table(rounds=1).play()
    table.do("reject", decision="d1", reason="Too dear.")
    table.play(until=lambda: "Clerk" in table.asked).reply("Clerk", "Answer: Buy buses.")
    table.do("approve", decision="d2", edits={"answer": "Walk."})
    text = " ".join(strip_tags(owner.get(f"{keep(table).get_absolute_url()}trace").text).split())

    assert "Clerk had proposed “Buy buses.”" in text
    assert "Build it. Rejected on 1 Jan 2026: Too dear." in text
