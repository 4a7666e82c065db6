"""The map of disputes, put together from each round's list."""

from dataclasses import dataclass, field

from moot.core.state import State, Turn
from moot.core.visibility import with_names
from moot.core.words import label_key, likeness
from moot.features.instruments.ratings import Scorebook

_SAME_CLAIM = 0.75
_ROUNDS_MAPPED = 30


@dataclass(frozen=True)
class Position:
    turn: Turn
    holds: bool
    why: str


@dataclass
class Contested:
    claim: str
    settled_by: str = ""
    positions: dict[str, Position] = field(default_factory=dict)  # each seat's latest
    open: bool = True


def dispute_map(state: State) -> list[Contested]:
    """The open ones first, in the judge's order; then those that it no longer lists."""
    mapped: list[Contested] = []
    for sitting in [s for s in state.get(Scorebook).maps[-_ROUNDS_MAPPED:] if s.stands(state)]:
        listed = []
        for dispute in sitting.disputes or ():
            claim = with_names(state, dispute.claim)
            entry = next((e for e in mapped if _same(e.claim, claim)), None) or Contested(claim)
            mapped = [other for other in mapped if other is not entry]
            if (
                entry.claim != claim
            ):  # "It pays" and "it never pays" are alike, with sides reversed.
                entry.claim, entry.positions = claim, {}
            entry.settled_by, entry.open = with_names(state, dispute.settled_by), True
            for side in dispute.sides:
                turn = state.turns[side.turn]
                entry.positions[turn.seat] = Position(turn, side.holds, with_names(state, side.why))
            listed.append(entry)
        for entry in mapped:
            entry.open = False
        mapped = listed + mapped
    return mapped


def _same(one: str, other: str) -> bool:
    return label_key(one) == label_key(other) or likeness(one, other) >= _SAME_CLAIM
