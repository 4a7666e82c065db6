"""The automatic dial's rule (after dual-dial MACI). It sees signals, and knows nothing else."""

from typing import NamedTuple

from moot.features.dial import FIRST, STEP, cooled
from moot.features.tones import Tone

LOWEST = 0.1
_SMALLEST_STEP = 0.05
_WEAK = 0.3


class Signal(NamedTuple):
    """What a round showed."""

    flat: bool = False
    agreed: bool = False
    hasty: str = ""  # how the seats came to agree too easily, if they just did


def steer(value: float, signal: Signal, *, rises: int, cooling: float) -> tuple[float, str]:
    """The next round's value, and why.

    Each rise is half the one before, and all else is a fall towards a floor. The total movement
    is therefore bounded, and the dial cannot go on oscillating.
    """
    if signal.hasty:
        step = STEP / 2**rises
        raised = min(value + step, FIRST) if step >= _SMALLEST_STEP else value
        return round(raised, 2), f"the seats agreed {signal.hasty}, so the agreement needs testing"
    if signal.flat:
        why = "the seats still agree" if signal.agreed else "nobody moved, and heat is not helping"
        return round(max(value - max(STEP, cooling), LOWEST), 2), why
    return cooled(value, cooling), "it cools each round, as planned"


def tone_for(conduct: float | None, certainty: float | None, score: float | None) -> Tone | None:
    """From a turn's ratings (after BEAM). Most turns need no change of tone."""
    if conduct is not None and not 2 < conduct < 6:
        return "capitulating" if conduct <= 2 else "stonewalling"
    if certainty is not None and certainty >= 6 and score is not None and score < _WEAK:
        return "overconfident"
    return "evasive" if certainty is not None and certainty <= 2 else None
