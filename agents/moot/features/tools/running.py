"""Taking each call from being asked for, through its approval if it needs one, to its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from moot.core.exchanges import TurnResumed, find_use, with_use
from moot.core.feature import Due, Feature, Move
from moot.core.log import Command, Event
from moot.core.state import Hold, State, Turn
from moot.core.steps import Step
from moot.core.tooling import Tool, ToolUse, exact_json
from moot.core.turns import TurnRetracted
from moot.features.decisions import DecisionOpened, DecisionWithdrawn, Docket, next_decision_id
from moot.features.pacing import Paused, Tempo
from moot.features.tools import uses
from moot.features.tools.offers import switched_on
from moot.features.tools.room import fitted, next_call, room_for_result

TOOL_CALL = "tool call"

Ending = Literal["done", "failed", "refused", "unknown"]

_UNKNOWN = "Whether it took effect is unknown, so it must not be repeated unchecked."
_CHANGES = "This tool may change something outside Moot. It runs once, exactly as shown."
_SHARES = "The network’s members may see this, and it cannot be taken back. It runs once, as shown."
_LEAKS = "The model chose this address. Its owner will see all of it, so look for private details."
_AGAIN = "The very same call came up earlier in this session, and may have run."


def _unsettled(state: State, use_id: str) -> ToolUse:
    """A copy calls off only its open exchanges, so an import must not revive an earlier call."""
    if (use := find_use(state, use_id)).settled:
        raise ValueError("the call had already ended")
    return use


class ToolHeld(Event):
    type: Literal["tool_held"] = "tool_held"
    use: str
    decision: str

    def apply(self, state: State, at: datetime) -> State:
        use, decision = _unsettled(state, self.use), state.get(Docket).decisions[self.decision]
        return with_use(state, use.id, status="waiting", decision=decision.id)


class ToolStarted(Event):
    type: Literal["tool_started"] = "tool_started"
    use: str

    def apply(self, state: State, at: datetime) -> State:
        if not uses.tool_of(state, _unsettled(state, self.use)):
            raise ValueError("the turn has no such tool")
        return with_use(state, self.use, status="running")


class ToolEnded(Event):
    type: Literal["tool_ended"] = "tool_ended"
    use: str
    status: Ending
    output: str
    links: tuple[str, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        return with_use(state, self.use, status=self.status, output=self.output, links=self.links)


class ToolReport(Command):
    type: Literal["tool_report"] = "tool_report"
    use: str
    status: Ending
    output: str
    links: tuple[str, ...] = ()
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if (use := find_use(state, self.use)).status != "running":
            return []
        output = fitted(self.output, room_for_result(state, state.turns[use.turn]))
        return [ToolEnded(use=use.id, status=self.status, output=output, links=self.links)]


@dataclass(frozen=True)
class RunTool(Step):
    """It is never tried again, since nothing can tell whether the first try took effect."""

    use: ToolUse
    tool: Tool
    room: int  # in tokens, for its result

    def lost(self) -> Command:
        return self.broken_off("Moot was interrupted during the call.")

    def crashed(self, cause: str) -> Command:
        return self.broken_off(cause)

    def broken_off(self, cause: str) -> ToolReport:
        """`cause` may reach the model unquoted, so it must be Moot's own words."""
        if self.tool.read_only:
            return self.report("failed", cause)
        return self.report("unknown", f"{cause} {_UNKNOWN}")

    def report(self, status: Ending, output: str, links: tuple[str, ...] = ()) -> ToolReport:
        return ToolReport(use=self.use.id, status=status, output=output, links=links)


def _open(state: State) -> Iterator[tuple[Turn, ToolUse]]:
    for turn in state.turns.values():
        if turn.exchanges and not turn.exchanges[-1].answered:
            yield from ((turn, use) for use in turn.uses if not use.settled)


def _called_off(state: State, use: ToolUse, reason: str) -> list[Event]:
    refused = ToolEnded(use=use.id, status="refused", output=f"It was not run. {reason}")
    if use.decision and state.get(Docket).decisions[use.decision].standing:
        return [DecisionWithdrawn(decision=use.decision, reason=reason), refused]
    return [refused]


def _put_to_the_moderator(state: State, use: ToolUse, tool: Tool) -> list[Event]:
    seat, decision = state.turns[use.turn].seat, next_decision_id(state)
    everything = (other for turn in state.turns.values() for other in turn.uses)
    again = [_AGAIN] if any(u.status != "refused" for u in uses.twins(everything, use)) else []
    opened = DecisionOpened(
        decision=decision,
        subject=TOOL_CALL,
        title=f"{seat} asks to run {tool.title}",
        by=seat,
        source=use.turn,
        proposal={"tool": tool.title, "arguments": exact_json(use.arguments, indent=2)},
        caveats=(_SHARES if tool.in_a_network else _LEAKS if tool.read_only else _CHANGES, *again),
        editable=False,
        final=True,
    )
    return [opened, ToolHeld(use=use.id, decision=decision)]


def _next_for(state: State, use: ToolUse) -> Move | None:
    if use.status == "asked" and (refusal := uses.refusal(state, use)):
        return ToolEnded(use=use.id, status="refused", output=refusal)
    tool = uses.tool_of(state, use)
    if not tool or (tool.server or tool.name) not in switched_on(state):
        return _called_off(state, use, "The moderator switched the tool off.")
    if use.decision:
        decision = state.get(Docket).decisions[use.decision]
        if decision.status == "pending":
            return None
        if decision.status != "approved":
            reason = fitted(decision.reason, room_for_result(state, state.turns[use.turn]))
            return _called_off(state, use, f"The moderator rejected it: {reason}")
    elif uses.needs_approval(state, use, tool):
        return _put_to_the_moderator(state, use, tool)
    return None if state.get(Tempo).paused else ToolStarted(use=use.id)


def _awaits_approval(state: State, turn: Turn) -> bool:
    held = (use.decision for use in turn.uses if use.decision)
    return any(state.get(Docket).decisions[name].status == "pending" for name in held)


class Running(Feature):
    events = (ToolHeld, ToolStarted, ToolEnded)
    commands = (ToolReport,)
    templates = {f"card:{TOOL_CALL}": "features/tools/card.html"}

    def plan(self, state: State) -> Move | None:
        """A turn's calls run one at a time and in order, since one may rest on another."""
        for turn, use in _open(state):
            if not turn.under_way and use.status != "running":
                return _called_off(state, use, "Its turn ended first.")
        for turn in (turn for turn in state.under_way if turn.at_its_tools):
            if not (first := next((use for use in turn.uses if not use.settled), None)):
                call = next_call(state, turn, last=uses.going_in_circles(turn))
                return TurnResumed(turn=turn.id, call=call)
            if first.status != "running" and (move := _next_for(state, first)):
                return move
        return None

    def hold(self, state: State, due: Due) -> Hold | None:
        if not isinstance(due, Hold) or due.status != "running":
            return None
        writing = [turn for turn in state.under_way if turn.status == "streaming"]
        if not writing or not all(_awaits_approval(state, turn) for turn in writing):
            return None
        reason = f"{writing[0].seat} is waiting for a decision on a tool call."
        return Hold("waiting", "decision", reason)

    def steps(self, state: State) -> list[Step]:
        return [
            RunTool(use.id, None, not turn.under_way, use, tool, room_for_result(state, turn))
            for turn, use in _open(state)
            if use.status == "running" and (tool := uses.tool_of(state, use))
        ]

    def disown(self, state: State) -> list[Event]:
        """The copy asks the turn afresh, and so must ask for its own approvals."""
        why = "It was unfinished when this copy was made."
        if not (turns := [turn for turn in state.under_way if turn.at_its_tools]):
            return []
        pause = [] if state.get(Tempo).paused else [Paused()]
        calls = (event for _, use in _open(state) for event in _called_off(state, use, why))
        return [*pause, *calls, *(TurnRetracted(turn=turn.id, error=why) for turn in turns)]

    def describe(self, state: State) -> dict[str, Any]:
        fields = ("id", "turn", "tool", "arguments", "status", "output", "decision")
        every = (use for turn in state.turns.values() for use in turn.uses)
        return {"tool_calls": [{key: getattr(use, key) for key in fields} for use in every]}
