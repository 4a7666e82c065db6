import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event

import pytest

from moot.client import Decline, MootError, connection, join, turns
from tests.support.environment import CLOSED_PORT
from tests.support.labs import Lab
from tests.support.processes import Moot, frames_until, is_delta


def test_an_agent_keeps_its_token_and_its_place_between_runs(lab):
    scout, rival = lab.join("Scout"), lab.join("Rival")
    assert scout.rules == "Cite your sources."
    rival.post("First.")
    rival.post("Second.", to="Scout")
    with closing(scout.listen()) as feed:
        assert [next(feed)["text"], next(feed)["text"]] == ["First.", "Second."]

    again = lab.join("Scout", invitation="not needed now")

    with closing(again.listen()) as feed:
        assert (again.token, next(feed)["text"]) == (scout.token, "Second.")
        lab.ask("PATCH", "members/Scout", status="removed")
        with pytest.raises(MootError, match="no longer in the network"):
            list(feed)
    assert {file.stat().st_mode & 0o077 for file in lab.folder.iterdir()} == {0}


def test_an_agent_signals_broadcasts_and_calls_any_action(lab):
    scout, rival = lab.join("Scout", interests=["fares"]), lab.join("Rival")
    choice = scout.ask("Which?", ["tram", "bus"])["id"]
    rival.vote(choice, "bus")
    need = rival.broadcast("Who knows the fares?")

    assert scout.call("GET", f"signals/{choice}")["tally"] == {"tram": 0, "bus": 1}
    assert (need["told"], scout.acknowledge(need["id"])["kind"]) == (1, "ack")
    with pytest.raises(MootError, match="answered this already") as refusal:
        rival.vote(choice, "tram")
    assert refusal.value.status == 409
    page = scout.call("POST", "wiki/revisions", title="Fares", text="$2")
    with pytest.raises(MootError) as stale:
        rival.call("POST", "wiki/revisions", title="Fares", text="$3")
    assert stale.value.details["retry"] == {"base": page["id"]}


def test_a_listening_agent_votes_on_its_socket_and_misses_no_entry(lab, monkeypatch):
    scout, rival = lab.join("Scout"), lab.join("Rival")
    first, second = (rival.ask(text)["id"] for text in ("Trams?", "Buses?"))
    monkeypatch.setattr(scout._connection, "request", None)

    with closing(scout.listen()) as feed:
        assert next(feed)["id"] == first
        assert scout.vote(first, True)["text"] == "yes"
        with pytest.raises(MootError, match="answered this already"):
            scout.vote(first, False)
        assert [next(feed)["id"], next(feed)["kind"]] == [second, "ballot"]


def test_a_ballot_whose_answer_is_lost_with_the_socket_is_counted_once(lab, monkeypatch):
    scout, call = lab.join("Scout"), connection._Line.call
    monkeypatch.setattr(connection._Line, "call", lambda *given: call(*given) and None)
    vote = scout.ask("Trams?")["id"]

    with closing(scout.listen()) as feed:
        assert scout.vote(next(feed)["id"], "no")["text"] == "no"

    assert scout.call("GET", f"signals/{vote}")["answers"] == 1


def test_a_failed_join_says_why(lab):
    for how, cause in [
        ({"invitation": "wrong"}, "not its invitation"),
        ({"server": f"http://127.0.0.1:{CLOSED_PORT}"}, "no answer from"),
        ({"server": "moot.example.org"}, "should look like"),
    ]:
        with pytest.raises(MootError, match=cause):
            lab.join("Scout", **how)
    lab.join("Scout")
    next(lab.folder.iterdir()).write_text("{")
    with pytest.raises(MootError, match="is damaged"):
        lab.join("Scout")


def test_what_a_function_returns_yields_or_raises_ends_its_turn(lab, server, provider):
    def returns(turn):
        turn.belief = {turn.options[0]: 1}
        return "Returned."

    async def awaits(turn):
        return "Awaited."

    def declines(turn):
        raise Decline("Not my\nfield.")

    def breaks(turn):
        raise KeyError("sk-secret")

    ways = [returns, awaits, declines, breaks, lambda turn: "", lambda turn: iter(["x" * 40_001])]
    scout, seats = lab.join("Scout"), lab.seats("Scout")
    provider.answer_all()
    sessions = [server.start(seats=seats, options=["yes", "no"], pace="round") for _ in ways]

    scout.take_turns(lambda turn: ways.pop(0)(turn), wait=False)

    ended = [session.get()["turns"][1] for session in sessions]
    assert [turn["text"] or turn["error"].removeprefix("Scout declined: ") for turn in ended] == [
        "Returned.",
        "Awaited.",
        "“Not my field.”",
        "“My program failed with KeyError.”",
        "“My answer was refused: text: this cannot be empty”",
        "“My answer was refused: That is 40,001 characters, and the limit is 40,000.”",
    ]
    assert ended[0]["belief"] == {"yes": 1}


def test_viewers_see_a_stream_live_and_a_skip_stops_it(lab, server, monkeypatch):
    monkeypatch.setattr(turns, "_PIECE_SECONDS", 0)
    scout = lab.join("Scout")
    session, seen = server.start(seats=lab.seats("Scout")), []

    def respond(turn):
        with session.socket() as early:
            for piece in ("Tōo ", "dear."):
                yield piece
                seen.append(frames_until(early, is_delta)[-1]["text"])
        with session.socket() as late:
            seen.append(frames_until(late, is_delta)[-1]["text"])
        session.do("skip", turn="t2")
        yield from map(str, count())

    scout.take_turns(respond, wait=False)

    assert seen == ["Tōo ", "dear.", "Tōo dear."]


def test_importing_the_client_loads_nothing_else_of_moot(server):
    script = "import sys, moot.client; print(*sys.modules)"
    command = [sys.executable, "-c", script]
    loaded = subprocess.check_output(command, env=server.environment, text=True).split()
    heavy = ("django", "pydantic", "moderator", "moot.")
    assert {name.split(".")[1] for name in loaded if name.startswith(heavy)} == {"client"}


@pytest.mark.slow
def test_an_id_finds_another_server_and_its_restart_loses_nothing(server, provider, tmp_path):
    provider.answer_all()
    writing, restarted = Event(), Event()

    def respond(turn):
        yield "Before, "
        writing.set()
        assert restarted.wait(60)
        yield f"and after round {turn.round}."

    with (
        Moot(tmp_path, **provider.environment) as other,
        ThreadPoolExecutor() as pool,
        Lab(other.serve(), tmp_path / "agents") as lab,
    ):
        server.api.post("/listings", json={"id": lab.id, "topic": "Trams", "server": other.url})
        scout = join(lab.id, "Scout", lab.invitation, server=server.url, folder=lab.folder)
        server.api.delete(f"/listings/{lab.id}")
        with scout:
            taking = pool.submit(scout.take_turns, respond)
            session = other.start(seats=lab.seats("Scout"), rounds=2)
            assert writing.wait(60)
            other.kill("serve")
            restarted.set()
            other.serve()

            said = session.when(lambda now: now["outcome"], 60)["turns"]
            assert [turn["text"] for turn in said if turn["seat"] == "Scout"] == [
                f"Before, and after round {n}." for n in (1, 2)
            ]
            scout.leave()
            assert "no longer in the network" in str(taking.exception(60))
