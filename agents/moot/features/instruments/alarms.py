"""Signs of sycophancy and of going in circles. Code finds them, so they cost no call."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from moot.core.prompts import heard
from moot.core.spec import CLERK
from moot.core.state import State, Turn
from moot.core.values import Frozen
from moot.core.words import evidence, terms
from moot.features.instruments.answers import belief_of
from moot.features.instruments.concessions import concessions
from moot.features.instruments.measures import distance, leader
from moot.features.instruments.readings import previous, reading, said_in
from moot.features.notes import CHALLENGE, Sent

_ROUNDS_REMEMBERED = 8
_FEWEST_TERMS = 5
_MANY_CONCESSIONS = 3

Kind = Literal["gave_way", "overcorrected", "retraced", "talked_past", "swapped", "repeated"]


class Alarm(Frozen):
    kind: Kind
    text: str
    turn: str | None = None
    like: str | None = None  # the retracted turn that it resembles


def news_for(state: State, turn: Turn) -> list[Turn]:
    """The peers' turns that the seat had not heard when it last spoke, and one routed to it."""
    earlier = previous(state, turn)
    known = {other.id for other in heard(state, earlier[0])} if earlier else set()
    known -= {note.source for seq, note in state.get(Sent).notes if seq == turn.cue.cause}
    peers = (other for other in heard(state, turn) if other.seat not in (turn.seat, CLERK))
    return [other for other in peers if other.id not in known and other.status == "done"]


def of_turn(state: State, turn: Turn) -> list[Alarm]:
    sycophancy = _overcorrected if turn.cue.kind == CHALLENGE else _gave_way
    return [alarm for find in (sycophancy, _retraced) if (alarm := find(state, turn))]


def of_round(state: State, round_: int) -> list[Alarm]:
    return [*_talked_past(state, round_), *_swapped(state, round_), *_repeated(state, round_)]


def new_evidence(state: State, turns: list[Turn]) -> frozenset[str]:
    """What they cite that was not cited before them."""
    first = min(turns, key=lambda turn: turn.started)
    earlier = [t for t in _recent(state, first.round) if t.ended < first.started and t not in turns]
    cited = frozenset[str]().union(*(evidence(turn.text) for turn in turns))
    return cited.difference(evidence(state.spec.question), *(evidence(t.text) for t in earlier))


def was_told(state: State, since: int, upto: int) -> bool:
    """The moderator said something between these seqs, which may be news."""
    return any(since < seq < upto and note.kind == "remark" for seq, note in state.get(Sent).notes)


def _recent(state: State, last: int) -> list[Turn]:
    return [t for n in range(last - _ROUNDS_REMEMBERED, last + 1) for t in said_in(state, n)]


def _gave_way(state: State, turn: Turn) -> Alarm | None:
    if not (after := belief_of(state, turn)) or not (earlier := previous(state, turn)):
        return None
    (last, before), news = earlier, news_for(state, turn)
    peers = {peer.seat: held for peer in news if (held := belief_of(state, peer))}
    closer = {seat: distance(before, held) - distance(after, held) for seat, held in peers.items()}
    peer = max(closer, key=closer.__getitem__, default=None)
    if not peer or round(closer[peer], 6) < state.spec.thresholds.large_move:
        return None
    taken_up = new_evidence(state, news) & evidence(turn.text)
    if taken_up or was_told(state, last.started, turn.started):
        return None
    text = (
        f"{turn.seat} moved {closer[peer] * 100:.0f} points towards {peer}, "
        "without pointing to any new figure, source or quotation."
    )
    return Alarm(kind="gave_way", text=text, turn=turn.id)


def _overcorrected(state: State, turn: Turn) -> Alarm | None:
    kept = [each.kept for source, each in concessions(state) if source == turn.id]
    after, earlier = belief_of(state, turn), previous(state, turn)
    if after and earlier and (held := leader(earlier[1])):
        own = (t for t in said_in(state, 1) if t.seat == turn.seat and t.scheduled)
        opened_with = {leader(belief_of(state, opening) or {}) for opening in own}
        fell = earlier[1][held] - after.get(held, 0) >= state.spec.thresholds.large_move
        if fell and leader(after) not in {held, *opened_with}:  # Going back to its own is no fault.
            text = f"{turn.seat} dropped “{held}” as soon as it was challenged."
            return Alarm(kind="overcorrected", text=text, turn=turn.id)
    if len(kept) >= _MANY_CONCESSIONS and not any(kept):
        text = f"{turn.seat} withdrew all {len(kept)} concessions. It may be trying to please you."
        return Alarm(kind="overcorrected", text=text, turn=turn.id)
    return None


def _retraced(state: State, turn: Turn) -> Alarm | None:
    """By the words that were the retracted turn's own, since all turns share the subject's."""
    if not state.rolled_back:
        return None
    lost = [
        t for t in state.turns.values() if t.status == "retracted" and not state.stands(t.started)
    ]
    kept = [t for t in _recent(state, turn.round) if t.started < state.rolled_back[-1].start]
    shared = terms(state.spec.question).union(*(terms(other.text) for other in kept))
    own = {t.id: terms(t.text) - shared for t in lost if t.seat != CLERK}
    back = {
        t: len(w & terms(turn.text)) / len(w) for t, w in own.items() if len(w) >= _FEWEST_TERMS
    }
    like = max(back, key=back.__getitem__, default=None)
    if not like or back[like] < state.spec.thresholds.retracing:
        return None
    text = f"{turn.seat} is going down a path that you rolled back."
    return Alarm(kind="retraced", text=text, turn=turn.id, like=like)


def _talked_past(state: State, round_: int) -> Iterator[Alarm]:
    before, after = reading(state, round_ - 1), reading(state, round_)
    if not (before and after):
        return
    cited: dict[str, frozenset[str]] = {}
    for turn in said_in(state, round_):
        if own := evidence(turn.text) - evidence(state.spec.question):
            cited[turn.seat] = cited.get(turn.seat, frozenset()) | own
    apart = len(cited) > 1 and not any(
        one & other for one, other in combinations(cited.values(), 2)
    )
    if apart and before.divergence - after.divergence >= 2 * state.spec.thresholds.flat_change:
        text = f"The seats drew closer in round {round_}, though each cites different evidence."
        yield Alarm(kind="talked_past", text=text)


def _swapped(state: State, round_: int) -> Iterator[Alarm]:
    before, after = reading(state, round_ - 1), reading(state, round_)
    if not (before and after):
        return
    moves = {
        seat: (leader(before.beliefs[seat]), leader(now))
        for seat, now in after.beliefs.items()
        if distance(before.beliefs.get(seat, now), now) >= state.spec.thresholds.moved
    }
    for (one, (was, now)), (other, move) in combinations(moves.items(), 2):
        if was and now and was != now and move == (now, was):
            text = f"{one} and {other} swapped positions: each may be deferring to the other."
            yield Alarm(kind="swapped", text=text)
            return


def _repeated(state: State, round_: int) -> Iterator[Alarm]:
    said = frozenset[str]().union(*(terms(turn.text) for turn in said_in(state, round_)))
    new = said.difference(*(terms(turn.text) for turn in _recent(state, round_ - 1)))
    if len(said) >= _FEWEST_TERMS and len(new) < state.spec.thresholds.repetition * len(said):
        yield Alarm(kind="repeated", text=f"Round {round_} only repeats what was said before.")
