"""A turn's calls as a person reads them, on the page, in the terminal and in an export."""

import re

from moot.core.state import State, Turn
from moot.core.tooling import ToolUse, UseStatus, exact_json
from moot.core.words import clipped
from moot.features.tools.uses import tool_of

_GIST = 80
_STANDINGS: dict[UseStatus, str] = {
    "asked": "queued",
    "waiting": "needs approval",
    "running": "running",
    "failed": "failed",
    "refused": "not run",
    "unknown": "outcome unknown",
}


def label(use: ToolUse, state: State) -> str:
    tool = tool_of(state, use)
    return tool.title if tool else use.tool


def gist(use: ToolUse) -> str:
    values = list(use.arguments.values())
    simple = len(values) == 1 and isinstance(values[0], str)
    return clipped(values[0] if simple else exact_json(use.arguments) * bool(values), _GIST)


def standing(use: ToolUse) -> str:
    """A short result is its own summary."""
    short = 0 < len(use.output) <= _GIST // 2 and "\n" not in use.output
    return _STANDINGS.get(use.status) or (use.output if short else "done")


def preamble(use: ToolUse, turn: Turn) -> str:
    """What the seat wrote just before this call."""
    return next((each.text for each in turn.exchanges if each.uses[0] == use.id), "")


def in_a_line(use: ToolUse) -> str:
    return f"{use.tool} {gist(use)} → {standing(use)}"


def in_markdown(turn: Turn) -> str:
    blocks = []
    for use in turn.uses:
        call = f"{use.tool} {exact_json(use.arguments)}"
        text = "\n\n".join(filter(None, [preamble(use, turn), call, use.output]))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        heading = f"Tool call ({_STANDINGS.get(use.status, use.status)}):"
        blocks.append(f"{heading}\n\n{fence}text\n{text}\n{fence}")
    return "\n\n".join(blocks)
