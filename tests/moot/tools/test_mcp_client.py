"""What servers may answer: the SDK's own, and an older one written by hand."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mcp import MCPError, types
from mcp.server.mcpserver import Context, MCPServer

from moot.providers.hangup import Hangup
from moot.tools.mcp_client import ServerError, call_tool
from moot.tools.toolbox import Server
from tests.support.desk import TOKEN, served


def archive(filed):
    server = MCPServer("archive", log_level="CRITICAL")

    @server.tool(structured_output=False)
    async def dump(context: Context) -> str:
        # Anything sent before the result makes the response a stream of events.
        await context.session.send_progress_notification(
            "p", 1, related_request_id=context.request_id
        )
        return "x" * 1_200_000

    @server.tool()
    def confirm() -> str:
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, "It needs elicitation.")

    return server


@pytest.fixture(scope="module")
def server():
    with served(archive) as (url, _):
        yield Server("archive", url=url, secrets={"Authorization": f"Bearer {TOKEN}"})


def test_a_long_streamed_result_arrives(server):
    text, failed = call_tool(server, "dump", {}, Hangup())
    assert (len(text), failed) == (1_200_000, False)


def test_a_tool_that_needs_what_moot_lacks_has_failed_and_is_not_unknown(server):
    assert call_tool(server, "confirm", {}, Hangup()) == ("It needs elicitation.", True)


class OldServer(BaseHTTPRequestHandler):
    """Anyone may shake hands with it. Each tool's name says how its call goes."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply, name = {"id": asked.get("id")}, asked.get("params", {}).get("name", "")
        if asked["method"] == "initialize":
            self.server.clients.append(asked["params"]["clientInfo"]["name"])
            about = {"name": "old", "version": "1"}
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": about}
            self.answer(200, reply | {"result": hello})
        elif name == "babble":
            garbled = {"method": "notifications/message", "params": {"level": TOKEN, "data": 1}}
            self.answer(200, garbled, reply | {"result": {"content": []}})
        else:
            self.answer(int(name or (400 if "id" in asked else 202)))

    def answer(self, status, *messages):
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for message in messages:
            self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0', **message})}\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def listening():
    with ThreadingHTTPServer(("127.0.0.1", 0), OldServer) as http:
        http.clients = []
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def old(listening):
    return Server("old", url=f"http://127.0.0.1:{listening.server_port}/mcp")


def test_moot_names_itself_and_logs_nothing_that_it_could_not_parse(old, listening, caplog):
    assert call_tool(old, "babble", {}, Hangup()) == ("", False)
    assert TOKEN not in caplog.text
    assert listening.clients[-1] == "moot"


@pytest.mark.parametrize(("status", "ran"), [(401, False), (429, False), (502, True)])
def test_a_call_that_was_turned_away_at_the_door_is_known_not_to_have_run(old, status, ran):
    with pytest.raises(ServerError, match=str(status)) as raised:
        call_tool(old, str(status), {}, Hangup())
    assert raised.value.sent is ran
