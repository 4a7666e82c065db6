"""The feed's socket, on a real server."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from uuid import uuid4

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.environment import eventually
from tests.support.networks import HIRING
from tests.support.processes import Moot, frames_until
from tests.support.services import postgresql_server, redis_server


class Live:
    def __init__(self, moot, **spec):
        self.moot, self.path = moot, f"/networks/{(network_id := uuid4().hex)}"
        made = moot.api.post("/networks", json={"id": network_id, "topic": "Trams"} | spec)
        self.invitations = made.json()["invitations"]

    def ask(self, method, path="", headers=None, **body):
        return self.moot.api.request(method, self.path + path, json=body, headers=headers)

    def join(self, name, group="members"):
        joined = self.ask("POST", "/join", name=name, invitation=self.invitations[group])
        return {"Authorization": f"Bearer {joined.json()['token']}"}

    def say(self, who, text, **more):
        return self.ask("POST", "/messages", who, text=text, **more).raise_for_status().json()["id"]

    def record(self, name):
        return next(m for m in self.ask("GET", "/members").json()["items"] if m["name"] == name)

    def socket(self, headers, after=0, url=None, **more):
        url = f"{(url or self.moot.url).replace('http', 'ws')}/ws{self.path}/?after={after}"
        return connect(url, additional_headers=headers, proxy=None, **{"max_queue": None} | more)


def texts_until(socket, last):
    frames = frames_until(socket, lambda frame: frame.get("entry", {}).get("text") == last)
    return [frame["entry"]["text"] for frame in frames if frame["type"] == "entry"]


def entries_of(socket, count):
    return [frames_until(socket, lambda frame: "seq" in frame)[-1] for _ in range(count)]


def ready(socket):
    return frames_until(socket, lambda frame: frame["type"] == "ready")


def answer_to(socket, frame):
    socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
    return frames_until(socket, lambda frame: "ref" in frame)[-1]


def closing_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        frames_until(socket, lambda frame: False, 10)
    return closed.value.rcvd.code


def test_a_socket_gets_what_its_member_may_see_and_reconnecting_misses_nothing(server):
    lab = Live(server, groups=HIRING)
    pat, ann, bob = lab.join("Pat", "panel"), *(lab.join(n, "candidates") for n in ("Ann", "Bob"))
    lab.say(pat, "Before.")
    with lab.socket(bob) as socket:
        assert texts_until(socket, "Before.") == ["Before."]
        assert lab.record("Bob")["connected"]
        lab.say(pat, "Good.", parent=lab.say(ann, "Mine."))
        cursor = lab.say(pat, "Live.")
        assert texts_until(socket, "Live.") == ["Live."]
    lab.say(pat, "While away.", to="Bob")
    lab.say(ann, "Mine again.")
    with lab.socket(bob, cursor) as socket:
        lab.say(pat, "Back.")
        assert texts_until(socket, "Back.") == ["While away.", "Back."]
        lab.ask("PATCH", "/members/Pat", group="candidates")
        lab.say(pat, "Now a rival.")
        lab.say(None, "The end.")
        assert texts_until(socket, "The end.") == ["The end."]


def test_removal_a_new_token_and_deletion_close_sockets(server):
    lab = Live(server)
    ada, ben, cy = map(lab.join, ["Ada", "Ben", "Cy"])
    with lab.socket(ada) as first, lab.socket(ben) as second, lab.socket(cy) as third:
        lab.ask("PATCH", "/members/Ada", status="removed")
        lab.ask("POST", "/members/Ben/token")
        assert closing_code(first) == closing_code(second) == 4401
        for headers in (ada, ben, {}, Live(server).join("Cy")):
            with pytest.raises(InvalidStatus):
                lab.socket(headers).__enter__()
        lab.ask("DELETE")
        assert closing_code(third) == 4404


def test_actions_can_be_called_on_the_socket_and_bad_frames_are_answered(server):
    lab = Live(server)
    send = {"type": "call", "ref": 1, "action": "messaging.send", "input": {"text": "Hello."}}
    with lab.socket(lab.join("Ada")) as socket:
        first = answer_to(socket, send | {"key": "k"})
        assert first == answer_to(socket, send | {"key": "k"})
        assert (first["ref"], first["answer"]["author"]) == (1, "Ada")
        for frame, status, cause in [
            ("{", 422, "not valid JSON"),
            (b"\xff", 422, "not valid JSON"),
            ("[]", 422, "expected keys"),
            ({"type": "cal"}, 422, "Did you mean “call”?"),
            ({"type": ["call"]}, 422, "unknown type"),
            (send | {"ref": {}}, 422, "ref"),
            (send | {"action": "approve"}, 404, "no action"),
            (send | {"input": {"text": ""}}, 422, "text"),
            (send | {"input": {"text": "x" * 500_000}}, 413, "400 kB"),
        ]:
            error = answer_to(socket, frame)
            assert (error["type"], error["status"]) == ("error", status)
            assert cause in error["error"]
        edit = {"type": "call", "action": "wiki.edit", "input": {"title": "Fares", "text": "$2"}}
        first_revision = answer_to(socket, edit)["answer"]["id"]
        assert answer_to(socket, edit)["retry"] == {"base": first_revision}
    assert len(lab.ask("GET", "/messages").json()["items"]) == 1


def test_a_flood_is_turned_away_and_recorded_while_others_go_on(server):
    lab = Live(server)
    ada, ben = lab.join("Ada"), lab.join("Ben")
    with lab.socket(ada) as socket:
        with suppress(ConnectionClosed):
            for _ in range(300):
                socket.send("nonsense")
        assert closing_code(socket) == 4429
    answers = (lab.ask("POST", "/messages", ada, txt="?") for _ in range(100))
    refusal = next(answer for answer in answers if answer.status_code == 429)
    assert "requests a second" in refusal.json()["error"]
    assert int(refusal.headers["Retry-After"]) >= 1
    lab.say(ben, "Unhindered.")
    eventually(lambda: lab.record("Ada")["refused"] >= 70, "the record")


def test_a_page_uses_its_cookie_until_it_signs_out(server):
    lab = Live(server)
    with httpx2.Client(base_url=server.url, follow_redirects=True) as browser:
        browser.get(server.link)
        cookie = {"Cookie": f"moot_session={browser.cookies['moot_session']}"}
        with pytest.raises(InvalidStatus):
            lab.socket(cookie, origin="http://127.0.0.1:1").__enter__()
        with lab.socket(cookie, origin=server.url) as socket:
            lab.say(lab.join("Ada"), "Hello.")
            assert texts_until(socket, "Hello.") == ["Hello."]
            browser.post("/sign-out", headers={"X-CSRFToken": browser.cookies["moot_csrf"]})
            assert closing_code(socket) == 4401


@pytest.fixture(params=["embedded", "workers"])
def two_servers(request, tmp_path):
    with ExitStack() as stack:
        settings = {}
        if request.param == "workers":
            settings["DATABASE_URL"] = stack.enter_context(postgresql_server())
            settings["REDIS_URL"] = stack.enter_context(redis_server())
        both = [stack.enter_context(Moot(tmp_path, **settings)) for _ in range(2)]
        for moot in both:
            moot.spawn("serve", "--no-browser", "--port", moot.url.rpartition(":")[2])
        for moot in both:
            eventually(partial(is_up, moot), "the server", 60)
        yield both


def is_up(moot):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{moot.url}/healthz").is_success


@pytest.mark.slow
def test_two_servers_share_entries_presence_and_removals(two_servers):
    one, other = two_servers
    lab = Live(one)
    ada, *writers = map(lab.join, ["Ada", "Ben", "Cy", "Di", "Ed"])
    with lab.socket(ada, url=other.url) as socket, ThreadPoolExecutor(4) as pool:
        ready(socket)
        assert lab.record("Ada")["connected"]
        list(pool.map(lab.say, writers * 10, map(str, range(40))))
        last = lab.say(None, "The end.")
        frames = frames_until(socket, lambda frame: frame["seq"] == last)
        assert [frame["seq"] for frame in frames] == list(range(1, 42))
    eventually(lambda: not lab.record("Ada")["connected"], "its leaving")
    assert lab.record("Ada")["seen_at"]
    with lab.socket(ada, url=other.url) as socket:
        lab.ask("PATCH", "/members/Ada", status="removed")
        assert closing_code(socket) == 4401
    assert "Traceback" not in one.output("serve")


def test_ballots_sent_together_are_each_counted_or_refused_on_their_own(server):
    lab = Live(server)
    vote = lab.ask("POST", "/signals", text="Build it?").json()["id"]
    voters = [lab.join(name) for name in "ABCD"]
    with ExitStack() as stack:
        sockets = [stack.enter_context(lab.socket(voter)) for voter in [*voters, voters[0]]]
        for socket, value in zip(sockets, ["yes", "perhaps", "no", "yes", "yes"], strict=True):
            given = {"id": vote, "value": value}
            socket.send(json.dumps({"type": "call", "action": "signals.answer", "input": given}))
        answers = [frames_until(socket, lambda frame: "ref" in frame)[-1] for socket in sockets]
    assert sorted(answer.get("status", 201) for answer in answers) == [201, 201, 201, 409, 422]
    tally = lab.ask("GET", f"/signals/{vote}").json()["tally"]
    assert tally == {"yes": 2, "no": 1, "abstain": 0}


def test_reconnecting_while_others_write_gives_each_entry_once_and_in_order(server):
    lab = Live(server)
    ada, seen = lab.join("Ada"), [0]
    send = {"type": "call", "action": "messaging.send", "input": {"text": "More."}}
    with lab.socket(server.headers) as writer:
        for _ in range(280):
            writer.send(json.dumps(send))
        for count in (1, 5, 30, 1):
            with lab.socket(ada, seen[-1]) as socket:
                seen += [frame["seq"] for frame in entries_of(socket, count)]
        frames_until(writer, lambda frame: frame.get("seq") == 270)
        with lab.socket(ada, seen[-1]) as socket:  # More is waiting than one query reads.
            seen += [frame["seq"] for frame in entries_of(socket, 280 - seen[-1])]
    assert seen == list(range(281))


@pytest.mark.slow
def test_a_reader_that_stalls_is_dropped_and_catches_up_at_its_own_pace(server):
    lab = Live(server, limits={"size": 50_000})
    ada, count = lab.join("Ada"), 30
    with lab.socket(ada, max_queue=1, compression=None, close_timeout=0) as socket:
        ready(socket)
        for _ in range(count):
            lab.say(None, "🚋" * 40_000)  # 480 kB, once escaped
        eventually(lambda: not lab.record("Ada")["connected"], "its being dropped")
    with lab.socket(ada, max_queue=1, compression=None) as socket:
        assert len(ready(socket)) == count + 1


@pytest.mark.slow
def test_an_agent_whose_socket_dies_in_its_turn_is_late_at_once(server):
    lab = Live(server)
    agents = {name: lab.join(name) for name in ("Killed", "Polling")}
    seats = [{"name": n, "model": f"agent:{lab.path.rpartition('/')[2]}/{n}"} for n in agents]
    spec = {"question": "Trams?", "seats": seats, "instruments": "off"}
    path = f"/sessions/{server.api.post('/sessions', json=spec).raise_for_status().json()['id']}"
    with lab.socket(agents["Polling"]) as socket:
        ready(socket)
    with lab.socket(agents["Killed"]):
        for headers in agents.values():
            assert lab.ask("GET", "/turns", headers).json()["items"]

    def standings():
        return server.api.get(path).json()["agents"]

    eventually(lambda: standings()["Killed"] == "late", "its lateness", 30)
    assert standings()["Polling"] == "working"
