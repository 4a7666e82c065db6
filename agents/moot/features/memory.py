"""Keeping a long session inside each model's context.

The clerk summarises the oldest turns, and a seat reads a summary only if it
needs one. The question and the moderator's words are never summarised.
"""

from dataclasses import replace

from moot.core.drafts import Draft, Entry, first_draft
from moot.core.feature import Due, Feature, Forfeit
from moot.core.models import MANUAL
from moot.core.spec import CLERK
from moot.core.state import Cue, Hold, Part, State, Turn
from moot.core.turns import awaited

SUMMARY = "summary"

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
        and not any(r.ended <= _covers(turn) and r.changed > turn.started for r in retracted)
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
    left, covers = sum(tokens for _, tokens in turns), turns[0][0].ended
    for turn, tokens in turns:
        clerk_room -= tokens + 16  # a seat's own turns gain a label
        if clerk_room < 0 or left <= room // 2:
            break
        left, covers = left - tokens, turn.ended
    return cue.model_copy(update={"cause": covers})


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
