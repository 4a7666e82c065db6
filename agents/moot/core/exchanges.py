"""A turn that breaks off to call tools, and goes on with their results."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from moot.core.cues import Call
from moot.core.log import Event
from moot.core.state import State, Turn
from moot.core.tooling import WEB_SEARCH, Exchange, Search, ToolCall, ToolUse
from moot.core.values import Tokens


def _next_id(turn: Turn, offset: int) -> str:
    return f"{turn.id}-{len(turn.uses) + offset}"


def find_use(state: State, use_id: str) -> ToolUse:
    return {use.id: use for use in state.turns[use_id.partition("-")[0]].uses}[use_id]


def with_use(state: State, use_id: str, **changes: Any) -> State:
    turn = state.turns[find_use(state, use_id).turn]
    uses = tuple(replace(use, **changes) if use.id == use_id else use for use in turn.uses)
    return state.with_turn(turn.id, uses=uses)


class ToolsCalled(Event):
    type: Literal["tools_called"] = "tools_called"
    turn: str
    calls: tuple[ToolCall, ...]
    text: str = ""  # what it wrote first, which no other seat hears
    thinking: str = ""  # all of the turn's so far
    echo: str = ""
    tokens: Tokens = 0  # what the reply adds to the next request

    def apply(self, state: State, at: datetime) -> State:
        turn = state.turns[self.turn]
        if not (turn.call.tooling and self.calls) or turn.at_its_tools:
            raise ValueError("the turn had no tools to call")
        uses = [
            ToolUse(id=_next_id(turn, number), turn=turn.id, **call.model_dump())
            for number, call in enumerate(self.calls, 1)
        ]
        ids = tuple(use.id for use in uses)
        exchange = Exchange(turn.attempt, self.text, ids, self.echo, self.tokens)
        return state.with_turn(
            turn.id,
            uses=(*turn.uses, *uses),
            exchanges=(*turn.exchanges, exchange),
            thinking=self.thinking,
            lost=0,
            delay=None,
            not_before=None,
        )


class TurnResumed(Event):
    """Its calls are settled. The model is asked again, as `call` says, once the budget allows."""

    type: Literal["turn_resumed"] = "turn_resumed"
    turn: str
    call: Call

    def apply(self, state: State, at: datetime) -> State:
        turn = state.turns[self.turn]
        if not all(use.settled for use in turn.uses):
            raise ValueError("a call is still open")
        exchanges = (*turn.exchanges[:-1], replace(turn.exchanges[-1], answered=True))
        return state.with_turn(turn.id, call=self.call, exchanges=exchanges)


class ToolsReworded(Event):
    """Its server turned away a request with tools, so they are offered in words."""

    type: Literal["tools_reworded"] = "tools_reworded"
    turn: str
    reason: str

    def apply(self, state: State, at: datetime) -> State:
        call = state.turns[self.turn].call
        tooling = call.tooling and call.tooling.model_copy(update={"in_words": True})
        return state.with_turn(self.turn, call=call.model_copy(update={"tooling": tooling}))


class ProviderSearched(Event):
    type: Literal["provider_searched"] = "provider_searched"
    turn: str
    searches: tuple[Search, ...]

    def apply(self, state: State, at: datetime) -> State:
        turn = state.turns[self.turn]
        uses = [
            ToolUse(
                id=_next_id(turn, number),
                turn=turn.id,
                call_id=None,
                tool=WEB_SEARCH,
                arguments={"query": search.query},
                status="failed" if search.error else "done",
                output=search.error or "\n".join(search.links),
                links=search.links,
            )
            for number, search in enumerate(self.searches, 1)
        ]
        return state.with_turn(turn.id, uses=(*turn.uses, *uses))
