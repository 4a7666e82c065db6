"""The tools that each turn called, and what may be done about each call."""

import re
from collections.abc import Iterable

from moot.core.prompts import tools_of
from moot.core.state import State, Turn
from moot.core.tooling import Tool, ToolUse
from moot.core.values import suggest
from moot.features.evidence.sources import sources
from moot.features.notes import Sent
from moot.features.tools.offers import FETCH
from moot.features.tools.room import LEAST_FOR_A_RESULT, latest, room_for_result

_ADDRESS = re.compile(r"https?://[^\s<>\"“”]+")
_REPEATED = "You have made this very call already, so it was not run again."


def tool_of(state: State, use: ToolUse) -> Tool | None:
    return next((t for t in tools_of(state, state.turns[use.turn]) if t.name == use.tool), None)


def refusal(state: State, use: ToolUse) -> str | None:
    """Why the call cannot be run at all, in words for its model."""
    turn = state.turns[use.turn]
    if not tool_of(state, use):
        names = (tool.name for tool in tools_of(state, turn))
        return f"There is no such tool. {suggest(use.tool, names)}"
    if use.malformed:
        return "It was not run: its arguments must be one JSON object."
    if not turn.call.tooling or latest(turn).index(use) >= turn.call.tooling.left:
        return "It was not run: this turn has used all its calls."
    if _repeats(turn, use):
        return _REPEATED
    if room_for_result(state, turn) < LEAST_FOR_A_RESULT:
        return "It was not run: the context has no room left for a result."
    return None


def going_in_circles(turn: Turn) -> bool:
    return all(use.status == "refused" and use.output == _REPEATED for use in latest(turn))


def twins(uses: Iterable[ToolUse], use: ToolUse) -> list[ToolUse]:
    """The same call, where it was run or was put to the moderator."""
    over = (u for u in uses if u.status in ("done", "failed") or u.decision)
    return [u for u in over if (u.tool, u.arguments) == (use.tool, use.arguments) and u != use]


def _repeats(turn: Turn, use: ToolUse) -> bool:
    """A second look is fair once something that needed approval has run."""
    if not (same := twins(turn.uses, use)):
        return False
    since = turn.uses[turn.uses.index(same[-1]) :]
    return bool(same[-1].decision) or not any(u.decision and u.status == "done" for u in since)


def needs_approval(state: State, use: ToolUse, tool: Tool) -> bool:
    """An address that a model made up can carry the session's secrets to whoever owns it."""
    if tool.name == FETCH.name:
        return str(use.arguments.get("url")) not in _known_addresses(state, use)
    return not tool.read_only


def _known_addresses(state: State, use: ToolUse) -> set[str]:
    """From the moderator, or from this turn's searches and fetches. Never from a document."""
    said = " ".join([state.spec.question, *(note.text for _, note in state.get(Sent).notes)])
    written = _ADDRESS.findall(said)
    return {
        *written,
        *(address.rstrip(".,;:!?)") for address in written),
        *(source.url for source in sources(state).values() if source.url),
        *(link for other in state.turns[use.turn].uses for link in other.links),
    }
