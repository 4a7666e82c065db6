"""The measures of a round, taken from the seats' beliefs. They are derived, and never stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import log2

from moot.core.spec import Thresholds
from moot.core.state import State, Turn
from moot.features.instruments import beliefs, measures
from moot.features.instruments.answers import answer_for, belief_of
from moot.features.instruments.measures import Belief


@dataclass(frozen=True)
class Reading:
    round: int
    beliefs: Mapping[str, Belief]  # by seat; there are at least two
    missing: tuple[str, ...] = ()  # the seats that spoke, and whose belief is unknown

    @cached_property
    def mean(self) -> Belief:
        return measures.mixture(list(self.beliefs.values()))

    @cached_property
    def entropy(self) -> float:
        return measures.entropy(self.mean)

    @cached_property
    def jsd(self) -> float:
        return measures.mutual_information(list(self.beliefs.values()))

    @property
    def divergence(self) -> float:
        """From 0 to 1, however many seats there are."""
        return min(self.jsd / log2(len(self.beliefs)), 1.0)

    @property
    def unanimous(self) -> bool:
        return len({measures.leader(belief) for belief in self.beliefs.values()}) == 1

    def is_agreed(self, lines: Thresholds) -> bool:
        return self.divergence < lines.consensus and self.unanimous

    def is_apart(self, lines: Thresholds) -> bool:
        """Scaling by the seats hides a large table's even split, so a narrow lead counts too."""
        first, second, *_ = [*sorted(self.mean.values(), reverse=True), 0.0]
        return (self.jsd if first - second < lines.moved else self.divergence) > lines.apart

    def weighted(self, weights: Mapping[str, float]) -> tuple[list[Belief], list[float]]:
        return list(self.beliefs.values()), [weights[seat] for seat in self.beliefs]

    def wasserstein(self, state: State) -> float:
        options = state.spec.options if state.spec.ordered else ()
        scale = list(dict.fromkeys(answer_for(state, option) for option in options))
        return measures.mean_distance(list(self.beliefs.values()), scale)


def said_in(state: State, round_: int) -> list[Turn]:
    return [turn for turn in state.spoken(round_) if turn.status == "done"]


def rounds_over(state: State) -> int:
    """The last round in which no seat has its own turn still to come."""
    if not state.round or state.round_starts[-1] < state.closed_at:
        return state.round
    own = [turn for turn in state.spoken(state.round) if turn.scheduled]
    heard = {turn.seat for turn in own}
    called = state.stages[-1].seats if state.stages else state.seats
    due = any(not seat.muted and n in called and n not in heard for n, seat in state.seats.items())
    return state.round - (due or any(turn.under_way for turn in own))


def is_read(state: State, round_: int) -> bool:
    """The round is over, and every belief that it will have is in."""
    waiting = any(turn.round == round_ and turn.scheduled for turn in beliefs.awaited(state))
    return 0 < round_ <= rounds_over(state) and not waiting


def beliefs_in(state: State, round_: int, *, extras: bool = True) -> dict[str, tuple[Turn, Belief]]:
    """Each seat's last in the round, with the turn that it came from."""
    turns = (turn for turn in state.spoken(round_) if extras or turn.scheduled)
    held = ((turn, belief_of(state, turn)) for turn in turns)
    last = {turn.seat: (turn, belief) for turn, belief in held if belief}
    return {seat: last[seat] for seat in state.seats if seat in last}


def reading(state: State, round_: int) -> Reading | None:
    if not is_read(state, round_):
        return None
    held = {seat: belief for seat, (_, belief) in beliefs_in(state, round_).items()}
    spoke = dict.fromkeys(turn.seat for turn in state.spoken(round_))
    missing = tuple(seat for seat in spoke if seat not in held)
    return Reading(round_, held, missing) if len(held) > 1 else None


def readings(state: State) -> list[Reading]:
    return [found for n in range(1, state.round + 1) if (found := reading(state, n))]


def latest(state: State) -> Reading | None:
    return next((found for n in range(state.round, 0, -1) if (found := reading(state, n))), None)


def last_beliefs(state: State) -> dict[str, tuple[Turn, Belief]]:
    """Each seat's latest, from whichever round."""
    found: dict[str, tuple[Turn, Belief]] = {}
    for round_ in range(state.round, 0, -1):
        if len(found := beliefs_in(state, round_) | found) == len(state.seats):
            break
    return {seat: found[seat] for seat in state.seats if seat in found}


def silenced(state: State, now: Reading) -> list[str]:
    """Seats that disagreed a round ago and have no belief now. Their absence is no agreement."""
    answer, before = measures.leader(now.mean), beliefs_in(state, now.round - 1).items()
    return [
        s for s, (_, held) in before if s not in now.beliefs and measures.leader(held) != answer
    ]


def previous(state: State, turn: Turn) -> tuple[Turn, Belief] | None:
    """The seat's belief before this turn, from this round or the last."""
    earlier = [*state.spoken(turn.round - 1), *state.spoken(turn.round)]
    for other in reversed(earlier):
        before = other.round < turn.round or other.started < turn.started
        if other.seat == turn.seat and before and (belief := belief_of(state, other)):
            return other, belief
    return None


def is_flat(state: State, round_: int) -> bool:
    """Nothing was learnt. Seats that swap places change neither measure, hence `moved`."""
    before, after = reading(state, round_ - 1), reading(state, round_)
    if not (before and after) or before.beliefs.keys() != after.beliefs.keys():
        return False
    lines = state.spec.thresholds
    moves = (measures.distance(before.beliefs[seat], now) for seat, now in after.beliefs.items())
    return (
        abs(after.entropy - before.entropy) < lines.flat_gain
        and abs(after.divergence - before.divergence) < lines.flat_change
        and max(moves) < lines.moved
    )
