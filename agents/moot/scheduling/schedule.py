"""What the solver answers."""

from datetime import datetime

from moot.core.values import Frozen


class Slot(Frozen):
    """A task, or with no task someone driving alone to their next one.

    The doer comes first in `who`. A task that stays put has its place, if any, as both
    `origin` and `destination`. `via` holds the places passed between the two.
    """

    task: str | None
    who: tuple[str, ...] = ()
    start: datetime
    end: datetime
    origin: str | None = None
    destination: str | None = None
    via: tuple[str, ...] = ()


Schedule = tuple[Slot, ...]


class Option(Frozen):
    label: str
    schedule: Schedule


class Impasse(Frozen):
    """`proven` is false where the search stopped at its limit, so a schedule may yet exist."""

    reason: str
    remedy: str
    proven: bool = True
