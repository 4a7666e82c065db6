"""Taking things back: one turn for a redo, or all since a checkpoint."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from moot.core.session import RolledBack
from moot.core.state import State, Turn
from moot.features.consultations import without_redo
from moot.features.decisions import Docket
from moot.formats.review.jobs import Upcoming, is_overtaken
from moot.formats.review.ledger import WORK, Edit, Ledger, Objection, queued, with_ledger
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.stretches import read_first


@dataclass(frozen=True)
class Saved:
    """By round: the ledger at its end, and how many versions there were."""

    rounds: Mapping[int, tuple[Ledger, int]] = field(default_factory=dict)


def saved(state: State, round_: int) -> State:
    now = state.get(Ledger), state.get(Manuscript).number
    return state.put(Saved({**state.get(Saved).rounds, round_: now}))


def rolled_back(state: State, event: RolledBack) -> State:
    """What came later stays readable as retracted, and its numbers are never used again."""
    then, number = state.get(Saved).rounds[event.round]
    now, manuscript = state.get(Ledger), state.get(Manuscript)

    def edit(later: Edit) -> Edit:
        if not (old := then.edits.get(later.id)):
            return replace(later, status="withdrawn", reason="It was rolled back.", version=None)
        decision = state.get(Docket).decisions.get(old.decision or "")
        return replace(old, decision=None) if decision and decision.changed >= event.since else old

    ledger = replace(
        then,
        objections={
            key: then.objections.get(key) or replace(each, status="retracted", span=None)
            for key, each in now.objections.items()
        },
        edits={key: edit(each) for key, each in now.edits.items()},
    )
    text, versions = manuscript.text_of(number), manuscript.versions[:number]
    state = state.put(replace(manuscript, text=text, versions=versions))
    earlier = {n: each for n, each in state.get(Saved).rounds.items() if n <= event.round}
    return state.put(ledger).put(Saved(earlier)).put(Upcoming())


def redone(state: State, turn: Turn) -> State:
    """Its work is due again. What the moderator has accepted or ruled on stays as it is."""
    ledger, cause = state.get(Ledger), turn.cue.cause or 0
    if not (job := ledger.jobs.get(cause)):
        return without_redo(state, turn) if turn.cue.kind in WORK else state
    undone = {each.id for each in state.turns.values() if each.cue.cause == cause}

    def edit(old: Edit) -> Edit:
        if old.live and old.turn in undone:
            return replace(old, status="withdrawn", reason="Its turn was redone.")
        if old.live and old.check and old.check.turn in undone:
            return replace(old, status="checking", check=None, decision=None)
        return old

    def objection(old: Objection) -> Objection:
        if old.ruled or old.status in ("fixed", "retracted"):
            return old
        thread = tuple(remark for remark in old.thread if remark.turn not in undone)
        if old.turn in undone:
            return replace(old, status="retracted")
        return old if thread == old.thread else replace(old, thread=thread, status="open")

    waiting = {item for item in job.plan.items if item in ledger.checks}
    state = with_ledger(
        without_redo(state, turn),
        jobs={key: each for key, each in ledger.jobs.items() if key != cause},
        objections={key: objection(each) for key, each in ledger.objections.items()},
        edits={key: edit(each) for key, each in ledger.edits.items()},
        checks={
            key: replace(check, status="waiting") if key in waiting else check
            for key, check in ledger.checks.items()
        },
    )
    if job.plan.stretch:
        return read_first(state, (job.plan.seat,), (job.plan.stretch,))
    return queued(state, (c for c in job.plan.chores if not is_overtaken(state, c)), first=True)
