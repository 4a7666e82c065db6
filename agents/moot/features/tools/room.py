"""Keeping a turn inside its model's context as its tools' results come in."""

from itertools import takewhile

from moot.core.cues import Call
from moot.core.drafts import TOKENS_A_SEARCH
from moot.core.models import estimate_tokens
from moot.core.prompts import quoted, told_of
from moot.core.state import State, Turn
from moot.core.tooling import ToolUse

LEAST_FOR_A_RESULT = 100
_MOST_FOR_A_RESULT = 4_000
_TOKENS_A_CALL = 40  # its id, its label and the protocol's own


def latest(turn: Turn) -> list[ToolUse]:
    return [use for use in turn.uses if use.id in turn.exchanges[-1].uses]


def _grown(turn: Turn) -> int:
    """The tokens of its next request, with the results that have come so far."""
    told = sum(estimate_tokens(told_of(use)) + _TOKENS_A_CALL for use in latest(turn))
    in_words = turn.call.tooling and turn.call.tooling.in_words
    reminder = _TOKENS_A_CALL + (estimate_tokens(turn.cue.task) if in_words else 0)
    return turn.call.input_estimate + turn.exchanges[-1].tokens + told + reminder


def _room(state: State, turn: Turn) -> int:
    return state.profiles[turn.call.model].context - _grown(turn) - turn.call.max_tokens


def room_for_result(state: State, turn: Turn) -> int:
    open_ = sum(not use.settled for use in latest(turn))
    return min((_room(state, turn) - _TOKENS_A_CALL) // max(open_, 1), _MOST_FOR_A_RESULT)


def longest_start(text: str, tokens: int) -> str:
    """As much of it as takes no more than this, once it is quoted."""
    text = text[: 3 * max(tokens, 0)]
    while text and estimate_tokens(quoted("", text)) > tokens:
        text = text[: len(text) * 19 // 20]
    return text


def fitted(text: str, tokens: int) -> str:
    if longest_start(text, tokens) == text:
        return text
    start = longest_start(text, tokens - _TOKENS_A_CALL)
    return f"{start}\n[Cut here: {len(text) - len(start):,} more characters did not fit.]"


def next_call(state: State, turn: Turn, *, last: bool) -> Call:
    """How it is put to its model with the results. It is the last if there is no room for more."""
    call, uses = turn.call, latest(turn)
    assert call.tooling
    full = _room(state, turn) < call.max_tokens + 2 * LEAST_FOR_A_RESULT
    left = 0 if last or full else max(call.tooling.left - len(uses), 0)
    # A provider's searches are counted afresh in each request, and none takes a limit of zero.
    before = turn.uses[: turn.uses.index(uses[0])]
    searched = len(list(takewhile(lambda use: use.call_id is None, reversed(before))))
    searches = call.searches and max(call.searches - searched, 1)
    changes = {
        "input_estimate": _grown(turn) + (searched + searches - call.searches) * TOKENS_A_SEARCH,
        "searches": searches,
        "tooling": call.tooling.model_copy(update={"left": left}),
    }
    return call.model_copy(update=changes)
