"""What the texts of MCP and A2A require, and the SDKs' clients would let pass."""

import asyncio
import json

import httpx2
import pytest
from a2a import types
from a2a.types import TaskState
from mcp import Client

from moderator.accounts.limits import ApiRate
from moderator.protocols import a2a_listing, a2a_tasks, a2a_wire, meetings
from moderator.protocols.a2a_server import Handler
from moderator.protocols.mcp_server import server_for
from moderator.protocols.mcp_tools import _models
from moderator.protocols.meetings import Caller
from moderator.sessions import log
from moderator.sessions.submit import submit
from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid, TooMany
from moot.features.decisions import Approve
from moot.plugins import NotInstalled
from moot.providers.hangup import trust
from tests.moderator.protocols.test_a2a import DEBATE, saying
from tests.support.jobs import run_jobs
from tests.support.networks import found

MESSAGE = {"messageId": "m", "role": "ROLE_USER", "parts": [{"text": "Build the tram?"}]}
SEATED = DEBATE | {"seats": [{"name": "Ada"}, {"name": "Me", "model": "manual"}]}
METHODS = {
    "1.0": ("SendMessage", "SendStreamingMessage"),
    "0.3": ("message/send", "message/stream"),
}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.fixture
def post(server):
    """The JSON-RPC messages of the answer, whether or not it is a stream."""

    def post(path, method, params, **headers):
        body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        text = http.post(path, json=body, headers=headers).text
        lines = [line[5:] for line in text.splitlines() if line.startswith("data:")]
        return [json.loads(each) for each in lines or [text]]

    with httpx2.Client(base_url=server.url, headers=server.headers, verify=trust()) as http:
        http.timeout = 60
        yield post


@pytest.fixture
def caller(owner, keyed):
    return Caller(owner.user, "http://testserver")


def begin(caller, data=DEBATE):
    return str(a2a_tasks.receive(caller, saying(data=data).message).pk)


def listed(caller, **asked):
    page = a2a_listing.page(caller, types.ListTasksRequest(**asked))
    return [task.id for task in page.tasks], page


def test_a2a_checks_every_parameter_and_the_minor_version(post, server):
    for method, params, version, code, told in [
        ("SendMessage", {"message": MESSAGE | {"role": None}}, "1.0", -32602, "message.role"),
        ("SendMessage", {"message": MESSAGE | {"role": "ROLE_AGENT"}}, "1.0", -32602, "role"),
        ("SendStreamingMessage", {"message": MESSAGE | {"parts": []}}, "1.0", -32602, "parts"),
        ("GetTask", {}, "1.0", -32602, "required"),
        ("GetTask", {"id": "x", "historyLength": -1}, "1.0", -32602, "history"),
        ("ListTasks", {"pageSize": 0}, "1.0", -32602, "pageSize"),
        ("ListTasks", {}, "1.1", -32009, "1.0 and 0.3"),
        ("ListTasks", {"status": "done"}, "1.0", -32602, "TASK_STATE_COMPLETED"),
        ("ListTasks", {"status": 99}, "1.0", -32602, "TASK_STATE_COMPLETED"),
        ("tasks/get", {"id": "x"}, "0.2", -32009, "1.0 and 0.3"),
        ("tasks/get", {"id": "x"}, "1.0", -32009, "0.3"),
        ("GetTask", {"id": "x"}, "1.0.3", -32001, "not found"),
    ]:
        [answer] = post("/a2a", method, params, **{"A2A-Version": version})
        assert (answer["id"], answer["error"]["code"]) == (7, code)
        assert told in json.dumps(answer)
    assert server.api.get("/sessions").json()["items"] == []


def test_an_old_stream_is_final_when_input_is_required_and_a_repeat_ends_at_once(post, provider):
    def stream(name, *parts, **fields):
        message = {"messageId": name, "role": "user", "parts": parts, **fields}
        return [each["result"] for each in post("/a2a", "message/stream", {"message": message})]

    provider.answer_all()
    text = {"kind": "text", "text": "Build the tram?"}
    task, *_, last = stream("old-1", text, {"kind": "data", "data": SEATED})
    assert (last["status"]["state"], last["final"]) == ("input-required", True)

    updates = [each for each in stream("old-2", text, taskId=task["id"]) if "final" in each]
    assert [each["final"] for each in updates] == [False, False, False, True]
    [again] = stream("old-2", text, taskId=task["id"])
    assert (again["status"]["state"], len(again["artifacts"])) == ("completed", 1)


def test_tasks_are_listed_by_a_status_that_nobody_has_read(caller, keyed):
    done, seated = begin(caller), begin(caller, SEATED)
    assert listed(caller, status="TASK_STATE_WORKING")[0] == [done]
    keyed.answer_all()
    run_jobs()
    a2a_tasks.cancel(caller, cancelled := begin(caller))

    for state, task_id in [
        ("COMPLETED", done),
        ("INPUT_REQUIRED", seated),
        ("CANCELED", cancelled),
    ]:
        ids, page = listed(caller, status=f"TASK_STATE_{state}")
        assert (ids, page.total_size) == ([task_id], 1)
    assert listed(caller, status="TASK_STATE_WORKING")[0] == []


def test_a_task_that_cannot_be_read_hides_no_other(caller, monkeypatch):
    def current_state(session):
        if str(session.pk) == unreadable:
            raise NotInstalled("poll")
        return real(session)

    real, readable, unreadable = log.current_state, begin(caller), begin(caller)
    monkeypatch.setattr(log, "current_state", current_state)
    assert listed(caller, status="TASK_STATE_WORKING")[0] == listed(caller)[0] == [readable]


def test_a_call_stops_waiting_when_its_client_leaves(run, monkeypatch):
    async def for_ever(self, params, context):
        await asyncio.Event().wait()

    async def leaving():
        body = {"jsonrpc": "2.0", "id": 7, "method": "SendMessage", "params": {"message": MESSAGE}}
        arriving, sent = asyncio.Queue(), asyncio.Queue()
        arriving.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
        arriving.put_nowait({"type": "http.disconnect"})
        scope = {"type": "http", "method": "POST", "headers": [(b"a2a-version", b"1.0")]}
        await a2a_wire.over_http(Caller(None, ""))(scope, arriving.get, sent.put)
        return sent.qsize()

    monkeypatch.setattr(Handler, "on_message_send", for_ever)
    assert run(leaving()) == 0


@pytest.mark.parametrize("version", ["1.0", "0.3"])
@pytest.mark.parametrize("streams", [True, False])
def test_a_token_that_is_revoked_in_mid_call_gets_the_gates_code(
    run, monkeypatch, version, streams
):
    async def calling():
        message = MESSAGE | ({"role": "user"} if version == "0.3" else {})
        method = METHODS[version][streams]
        body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": {"message": message}}
        transport = httpx2.ASGITransport(a2a_wire.over_http(Caller(None, "", "revoked")))
        async with httpx2.AsyncClient(transport=transport) as http:
            headers = {"A2A-Version": version}
            return (await http.post("http://testserver", json=body, headers=headers)).text

    monkeypatch.setattr(meetings, "user_with_token", lambda *_, **__: None)
    monkeypatch.setattr(a2a_tasks, "receive", lambda caller, _: meetings.look(caller, ""))
    answer = json.loads(run(calling()).rpartition("data:")[2])
    assert (answer["id"], answer["error"]) == (7, {"code": 401, "message": meetings.REVOKED})


def test_a_new_task_shifts_no_page(caller):
    oldest, newest = begin(caller), begin(caller)
    first, page = listed(caller, page_size=1)
    begin(caller)
    second, last = listed(caller, page_size=1, page_token=page.next_page_token)

    assert (first, second, last.next_page_token) == ([newest], [oldest], "")
    with pytest.raises(Invalid, match="pageToken"):
        listed(caller, page_token="1")


def test_a_task_that_is_over_never_starts_again(caller, keyed):
    keyed.answer_all()
    approved, reopened = begin(caller), begin(caller, SEATED)
    a2a_tasks.receive(caller, saying("No.", None, task_id=reopened).message)
    run_jobs()
    assert len(listed(caller, status="TASK_STATE_COMPLETED")[0]) == 2

    submit(approved, Approve(decision="d1"), actor=caller.user)
    submit(reopened, ENGINE.parse_command({"type": "challenge", "seat": "Me"}), actor=caller.user)
    assert meetings.look(caller, reopened).standing.status == "your_turn"

    assert "A person approved" in a2a_tasks.read(caller, approved).artifacts[0].parts[0].text
    task = a2a_tasks.read(caller, reopened)
    assert (task.status.state, len(task.artifacts)) == (TaskState.TASK_STATE_COMPLETED, 0)
    assert "taken the session up again" in task.status.message.parts[0].text
    with pytest.raises(Conflict, match="is over"):
        a2a_tasks.receive(caller, saying("More.", None, task_id=reopened).message)


def test_the_card_can_be_cached(client, db):
    card = client.get("/.well-known/agent-card.json")
    again = client.get("/.well-known/agent-card.json", headers={"If-None-Match": card["ETag"]})
    assert (card["Cache-Control"], again.status_code) == ("max-age=300", 304)


def test_a_refusal_at_the_gate_has_the_requests_id_and_no_reserved_code(client, db):
    for body, id_ in [('{"id": "a"}', "a"), ('{"id": true}', None), ("[1]", None), ("{", None)]:
        answer = client.post("/mcp", body, "application/json").json()
        assert (answer["id"], answer["error"]["code"]) == (id_, 401)
    assert client.get("/mcp").status_code == 405
    assert client.get("/mcp", headers={"Origin": "http://other.test"}).status_code == 403


def test_mcp_refuses_a_cursor_that_it_never_gave(post):
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"}
    [answer] = post("/mcp", "tools/list", {"cursor": "x", "_meta": MODERN}, **headers)
    assert answer["error"]["code"] == -32602


def test_the_models_include_ones_own_agents_that_may_sit(caller, owner, outsider):
    lab = found(owner, groups={"members": {}, "onlookers": {"seat": False}})
    lab.join("Scout")
    lab.join("Idler", "onlookers")
    agents = [model for model in _models(caller).models if model.startswith("agent:")]
    assert [model.partition("/")[2] for model in agents] == ["Scout"]
    assert agents[0] not in _models(Caller(outsider.user, "")).models


def test_tool_calls_are_counted_where_there_is_no_gate(caller, run, monkeypatch):
    def spent(self, user):
        raise TooMany("Too many requests.", 30)

    async def assistant():
        async with Client(server_for(caller)) as client:
            return await client.call_tool("result", {"session": "x"})

    monkeypatch.setattr(ApiRate, "count", spent)
    assert run(assistant()).content[0].text == "Too many requests. Try again in 30 seconds."
