"""A session whose seats call tools, with the test playing the models and the MCP server."""

import json
from datetime import UTC, datetime

from moot import archive
from moot.catalog import ENGINE
from moot.core.tooling import Tool, tool_call
from moot.features.tools.offers import ToolsListed
from moot.features.tools.running import RunTool
from tests.support.evidence import Hearing


def desk_tool(name, *, read_only=False, description="It does that."):
    return Tool(
        name=f"desk__{name}",
        description=description,
        parameters={"type": "object", "properties": {"title": {"type": "string"}}},
        server="desk",
        remote_name=name,
        read_only=read_only,
    )


DESK = ToolsListed(name="desk", tools=(desk_tool("file"), desk_tool("count", read_only=True)))


class Workshop(Hearing):
    def __init__(self, **spec):
        super().__init__(**{"evidence": [], "tools": ["calculate", "desk"], "known": [DESK]} | spec)

    def call(self, seat, tool, text="", **arguments):
        return self.reply(seat, text, calls=[tool_call("c", tool, json.dumps(arguments))])

    def offered(self, seat):
        return [tool.name for tool in self.request(seat).tools]

    @property
    def running(self):
        return [step for step in ENGINE.steps(self.state).values() if isinstance(step, RunTool)]

    def answer(self, output, links=()):
        self.submit(self.running[0].report("done", output, links))

    def told(self, seat):
        """The end of the request that it is being asked."""
        assert self.turn(seat).calling
        return self.request(seat).messages[-1].text

    def imported(self):
        exported = archive.dump(self.records, self.described, self.blobs)
        return archive.restore(json.dumps(exported).encode(), now=datetime.now(UTC)).state
