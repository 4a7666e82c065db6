"""The map of disputes, put together from each round's list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from moot.core.state import State, Turn
from moot.core.visibility import with_names
from moot.core.words import label_key, likeness
from moot.features.instruments.judging import Dispute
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

    @property
    def described(self) -> dict[str, Any]:
        positions = [
            {"seat": seat, "turn": each.turn.id, "holds": each.holds, "why": each.why}
            for seat, each in self.positions.items()
        ]
        return {
            "claim": self.claim,
            "open": self.open,
            "settled_by": self.settled_by,
            "positions": positions,
        }


def dispute_map(state: State) -> list[Contested]:
    sittings = state.get(Scorebook).maps[-_ROUNDS_MAPPED:]
    return merged(state, (each.disputes or () for each in sittings if each.stands(state)))


def merged(state: State, lists: Iterable[Sequence[Dispute]]) -> list[Contested]:
    """The open ones first, in the last list's order; then those that it no longer has."""
    mapped: list[Contested] = []
    for disputes in lists:
        listed = []
        for dispute in disputes:
            claim = with_names(state, dispute.claim)
            entry = next((e for e in mapped if _same(e.claim, claim)), None) or Contested(claim)
            mapped = [other for other in mapped if other is not entry]
            # "It pays" and "it never pays" are alike, with sides reversed.
            if entry.claim != claim:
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
