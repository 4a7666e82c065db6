"""Keeping a long session inside each model's context.

The clerk summarises the oldest turns, and a seat reads a summary only if it
needs one. The question and the moderator's words are never summarised.
"""

from dataclasses import replace

from moot.core.cues import Cue, Part
from moot.core.drafts import Draft, Entry, first_draft
from moot.core.feature import Due, Feature, Forfeit
from moot.core.models import MANUAL, estimate_tokens
from moot.core.prompts import quoted
from moot.core.spec import CLERK
from moot.core.state import Hold, State, Turn
from moot.core.turns import awaited
from moot.core.visibility import alias

SUMMARY = "summary"
_SMALLEST_PIECE = 200

_TASK = (
    "Summarise the discussion above for speakers who will no longer see it. Give each speaker's "
    "position, best reasons and concessions, and what is still disputed. Keep figures exact, "
    "and add nothing of your own."
)


def _covers(summary: Turn) -> int:
    """A summary stands for every turn that had ended by this seq."""
    return summary.cue.cause or 0


def _summaries(state: State) -> list[Turn]:
    """Oldest first, less those that tell of a turn which was retracted afterwards."""
    turns = state.turns.values()
    retracted = [turn for turn in turns if turn.status == "retracted" and not turn.cue.aside]
    return [
        turn
        for turn in turns
        if turn.cue.kind == SUMMARY
        and turn.status == "done"
        and not any(
            r.ended <= _covers(turn) + bool(turn.cue.piece) and r.changed > turn.started
            for r in retracted
        )
    ]


def _shortened(state: State, draft: Draft, summary: Turn) -> Draft:
    part = Part("user", "The clerk summed up the earlier rounds", summary.id)
    kept = [
        entry
        for entry in draft.history
        if not entry.part.turn or state.turns[entry.part.turn].ended > _covers(summary)
    ]
    return replace(draft, history=(Entry.of_turn((0, 0), part, summary), *kept))


def _turns_in(state: State, draft: Draft) -> list[tuple[Turn, int]]:
    """The discussion in a draft, oldest first, with the tokens that each turn takes."""
    sized = [(state.turns[e.part.turn], e.tokens) for e in draft.history if e.part.turn]
    return sorted((pair for pair in sized if not pair[0].cue.aside), key=lambda p: p[0].ended)


def _summary_draft(state: State, draft: Draft) -> Draft:
    """The previous summary, and the turns from there up to what this one covers."""
    covers = draft.cue.cause or 0
    history = [
        e for e in draft.history if not e.part.turn or state.turns[e.part.turn].ended <= covers
    ]
    if piece := draft.cue.piece:
        turn = state.turns[piece[0]]
        label = f"Part of what {alias(state, turn.seat)} said in round {turn.round}"
        history = [entry for entry in history if entry.part.turn != turn.id]
        history.append(Entry.of_text(turn.ended, quoted(label, turn.text[piece[1] : piece[2]])))
    draft = replace(draft, history=tuple(history))
    earlier = _summaries(state)
    return _shortened(state, draft, earlier[-1]) if earlier else draft


def _summary_cue(state: State, draft: Draft) -> Cue | None:
    """Free about half the room, so that the next several turns need no new summary."""
    turns = _turns_in(state, draft)
    if not turns or draft.cue.sealed:
        return None
    room = draft.spare_tokens + sum(tokens for _, tokens in turns)
    cue = Cue(
        seat=CLERK,
        round=state.round,
        kind=SUMMARY,
        task=_TASK,
        aside=True,
        cause=0,
        words=max(40, min(600, draft.profile.context // 32)),
    )
    clerk_room = _summary_draft(state, first_draft(state, cue)).spare_tokens
    first, earlier = turns[0][0], _summaries(state)
    begun = earlier[-1].cue.piece if earlier else None
    start = begun[2] if begun and begun[0] == first.id else 0
    if start or turns[0][1] + 16 > clerk_room:
        return _piece_cue(cue, first, start, clerk_room - 50)
    left, covers = sum(tokens for _, tokens in turns), turns[0][0].ended
    for turn, tokens in turns:
        clerk_room -= tokens + 16  # a seat's own turns gain a label
        if clerk_room < 0 or left <= room // 2:
            break
        left, covers = left - tokens, turn.ended
    return cue.model_copy(update={"cause": covers})


def _piece_cue(cue: Cue, turn: Turn, start: int, room: int) -> Cue | None:
    text = turn.text[start : start + 3 * max(room, 0)]
    while text and estimate_tokens(quoted("", text)) > room:
        text = text[: len(text) * 9 // 10]
    end = start + len(text)
    if end < len(turn.text) and len(text) < _SMALLEST_PIECE:
        return None
    covers = turn.ended if end == len(turn.text) else turn.ended - 1
    return cue.model_copy(update={"cause": covers, "piece": (turn.id, start, end)})


class Memory(Feature):
    def brief(self, state: State, draft: Draft) -> Draft:
        if draft.cue.kind == SUMMARY:
            return _summary_draft(state, draft)
        if draft.spare_tokens >= 0 or draft.cue.sealed:
            return draft
        # The oldest summary that fits keeps the most detail, and keeps the prompt cache warm.
        best = None
        for summary in reversed(_summaries(state)):
            shorter = _shortened(state, draft, summary)
            if best and shorter.spare_tokens < 0:
                break
            best = shorter
        return best or draft

    def hold(self, state: State, due: Due) -> Hold | Cue | Forfeit | None:
        if not isinstance(due, Draft) or due.seat.model == MANUAL or due.spare_tokens >= 0:
            return None
        too_long = (
            f"This turn needs about {due.profile.context - due.spare_tokens:,} tokens, and "
            f"{due.seat.model} holds {due.profile.context:,}."
        )
        if due.cue.form:
            return Forfeit(too_long)
        if due.cue.kind == SUMMARY:
            return Forfeit(f"{too_long} Give the {CLERK} a model with a longer context.")
        if any(turn.seat == CLERK for turn in state.under_way):
            return awaited(state)
        last = next(reversed(list(state.turns.values())), None)
        if last and last.cue.kind == SUMMARY and last.status in ("failed", "stopped"):
            return Forfeit(f"{too_long} The summary that would shorten it was not written.")
        return _summary_cue(state, due) or Forfeit(
            f"{too_long} The question and your instructions are never shortened, "
            "so choose a model with a longer context."
        )
