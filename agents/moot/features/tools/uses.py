"""The tools that each turn called."""

from moot.core.state import State
from moot.core.tooling import ToolUse


def uses_in(state: State, turn_id: str) -> list[ToolUse]:
    return list(state.turns[turn_id].uses)
