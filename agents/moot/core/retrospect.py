"""What a feature declares so that a session can be searched, replayed and traced."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple, get_args

Verb = Literal["claimed", "checked", "disputed", "approved"]


class Passage(NamedTuple):
    """Words that a search should find."""

    row: str  # the id of its place on the console, or "" for the session as a whole
    kind: Literal["question", "tags", "decision", "lesson", "note", "turn"]
    label: str
    text: str


class TurningPoint(NamedTuple):
    """`summary` follows the name of whoever did it: the seat, or else the event's actor."""

    kind: Literal["mind", "moderator", "decision"]
    summary: str
    row: str
    seat: str | None = None


class Mark(NamedTuple):
    """One hand in a part of an outcome."""

    verb: Verb
    by: str  # a seat, a model or a piece of code; or, where there is an `at`, a person
    note: str = ""
    row: str | None = None
    at: datetime | None = None
    inferred: bool = False  # from a likeness of wording, and not from the record


@dataclass(frozen=True)
class Claim:
    """One part of an outcome."""

    section: str
    heading: str
    text: str
    marks: tuple[Mark, ...] = ()

    def marked(self, *marks: Mark) -> "Claim":
        return replace(self, marks=tuple(dict.fromkeys([*self.marks, *marks])))

    def without(self, *marks: Mark) -> "Claim":
        return replace(self, marks=tuple(mark for mark in self.marks if mark not in marks))

    @property
    def by_verb(self) -> dict[Verb, list[Mark]]:
        return {verb: [mark for mark in self.marks if mark.verb == verb] for verb in get_args(Verb)}
