"""What code found when it checked a turn against the evidence, and what follows from that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.drafts import Draft, Entry
from moot.core.feature import Due, Feature
from moot.core.log import Command, Event
from moot.core.prompts import quoted
from moot.core.retrospect import Claim, Mark
from moot.core.session import RoundsClosed, RoundStarted
from moot.core.state import Hold, State, Turn
from moot.core.steps import Step
from moot.core.transcript import Row
from moot.core.turns import TurnFinished
from moot.core.values import Frozen
from moot.core.visibility import alias
from moot.core.words import clipped, likeness
from moot.features.decisions import DecisionOpened
from moot.features.evidence.errands import IN_A_COPY, Errand, errand
from moot.features.evidence.sources import evidence, is_a_speaker, sources
from moot.features.instruments.reliability import lowered
from moot.features.provenance import ALIKE, QUOTED

Verdict = Literal["found", "elsewhere", "cited", "missing", "no passage", "untraced"]

_SAYINGS: dict[Verdict, str] = {
    "found": "The quotation is in {place}.",
    "elsewhere": "The quotation is real, but it is in {place}, and not in {cited}.",
    "cited": "It cites {place}, with no quotation to check.",
    "missing": "This quotation is not in the evidence, though it cites {cited}.",
    "no passage": "It cites {cited}, and there is no such passage.",
    "untraced": "This quotation cites nothing, and is not in the evidence or the discussion.",
}
_FLAGS_HEARD = 3


class Citation(Frozen):
    verdict: Verdict
    cited: str = ""  # the label as the seat gave it
    quote: str = ""
    passage: str | None = None  # the one to open
    place: str = ""

    @property
    def flagged(self) -> bool:
        return self.verdict in ("missing", "no passage", "untraced")

    @property
    def saying(self) -> str:
        return _SAYINGS[self.verdict].format(place=self.place, cited=self.cited)

    def repeats(self, other: "Citation") -> bool:
        if not self.quote:
            return self.cited == other.cited
        return self.quote.casefold().strip(".,;:!?") in other.quote.casefold()


class Statement(Frozen):
    text: str
    mark: Literal["sourced", "computed", "unsupported"]
    citations: tuple[Citation, ...] = ()
    loose: tuple[str, ...] = ()  # its figures that are in no passage it cites, and no calculation


class TurnChecked(Event):
    type: Literal["turn_checked"] = "turn_checked"
    turn: str
    statements: tuple[Statement, ...] = ()
    given: int = 0  # how many passages its seat had, out of `among`
    among: int = 0
    error: str = ""

    def apply(self, state: State, at: datetime) -> State:
        turn, record = state.turns[self.turn], state.get(Checks)
        if turn.seat in state.seats and self._invents(state, turn):
            state = lowered(state, turn.seat)
        due = tuple(other for other in record.due if other != turn.id)
        checks = Checks(due, {**record.done, turn.id: self}, {**record.at, turn.id: state.seq})
        return state.with_turn(turn.id).put(checks)

    def _invents(self, state: State, turn: Turn) -> bool:
        """It is no invention to repeat a peer's false citation, or to cite what was withdrawn."""
        withdrawn = {source.id for source in sources(state).values() if source.status == "removed"}
        flags = [f for f in self.flags if f.cited and f.cited.partition(".")[0] not in withdrawn]
        heard = [
            flag
            for check in state.get(Checks).done.values()
            if (peer := state.turns[check.turn]).seat != turn.seat and peer.ended < turn.started
            for flag in check.flags
        ]
        return not all(any(flag.repeats(other) for other in heard) for flag in flags)

    @property
    def flags(self) -> list[Citation]:
        return [c for statement in self.statements for c in statement.citations if c.flagged]

    @property
    def counts(self) -> dict[str, int]:
        marks = [statement.mark for statement in self.statements]
        return {m: marks.count(m) for m in ("sourced", "computed", "unsupported") if m in marks}


@dataclass(frozen=True)
class Checks:
    due: tuple[str, ...] = ()
    done: Mapping[str, TurnChecked] = field(default_factory=dict)
    at: Mapping[str, int] = field(default_factory=dict)  # the seq of each


class CheckReport(Command):
    type: Literal["check_report"] = "check_report"
    checked: TurnChecked
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [self.checked] if self.checked.turn in state.get(Checks).due else []


@dataclass(frozen=True)
class Check(Errand):
    turn: str

    def crashed(self, cause: str) -> Command:
        return CheckReport(checked=TurnChecked(turn=self.turn, error=cause))


def _flagged(state: State) -> Iterator[tuple[Turn, TurnChecked]]:
    for check in state.get(Checks).done.values():
        if check.flags and state.turns[check.turn].status == "done":
            yield state.turns[check.turn], check


def _warning(state: State, turn: Turn, check: TurnChecked) -> str:
    opening = f"Code checked what {alias(state, turn.seat)} cited in round {turn.round}."
    flags = (
        quoted(f.saying.removesuffix("."), clipped(f.quote, QUOTED)) if f.quote else f.saying
        for f in check.flags[:_FLAGS_HEARD]
    )
    return "\n".join([opening, *flags, "Give it no weight."])


def _told(flag: Citation) -> str:
    return f"{flag.saying} “{clipped(flag.quote, QUOTED)}”" if flag.quote else flag.saying


def flags_in(state: State, turn: Turn) -> list[str]:
    check = state.get(Checks).done.get(turn.id)
    return [_told(flag) for flag in check.flags] if check else []


def _row(state: State, check: TurnChecked) -> Row:
    seq, seat = state.get(Checks).at[check.turn], state.turns[check.turn].seat
    text = "\n".join(f"**Flagged in {seat}’s turn.** {_told(flag)}" for flag in check.flags)
    return Row(f"c{check.turn}", seq, seq, "features/evidence/flag_row.html", check, text)


class Citations(Feature):
    events = (TurnChecked,)
    commands = (CheckReport,)
    templates = {"findings": "features/evidence/findings.html"}

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, TurnFinished) or not evidence(state):
            return state
        record, cue = state.get(Checks), state.turns[event.turn].cue
        return state if cue.aside else state.put(replace(record, due=(*record.due, event.turn)))

    def hold(self, state: State, due: Due) -> Hold | None:
        """The next speaker and the result must know of a false quotation."""
        waits = is_a_speaker(due) or isinstance(due, RoundStarted | RoundsClosed | DecisionOpened)
        return Hold("running") if waits and state.get(Checks).due else None

    def brief(self, state: State, draft: Draft) -> Draft:
        if not (at := state.get(Checks).at):
            return draft
        heard = {entry.part.turn for entry in draft.history}
        flagged = [(turn, check) for turn, check in _flagged(state) if turn.id in heard]
        recent = ((turn, check) for turn, check in flagged if turn.round >= state.round - 2)
        warnings = (Entry.of_text(at[t.id], _warning(state, t, check)) for t, check in recent)
        return replace(draft, history=(*draft.history, *warnings))

    def steps(self, state: State) -> list[Step]:
        return [
            Check(turn=turn, **errand(state, f"check {turn}")) for turn in state.get(Checks).due
        ]

    def rows(self, state: State) -> list[Row]:
        """For the terminal and Markdown. On a page the flags are in their turn."""
        return [_row(state, check) for check in state.get(Checks).done.values() if check.flags]

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        return [claim.marked(*_marks(state, claim)) for claim in claims]

    def view(self, state: State) -> dict[str, Any]:
        seats = [turn.seat for turn, _ in _flagged(state)]
        return {"checks": state.get(Checks).done, "misquoted": seats}

    def describe(self, state: State) -> dict[str, Any]:
        checks = state.get(Checks).done.values()
        return {"sourcing": [check.model_dump(mode="json", exclude={"type"}) for check in checks]}

    def disown(self, state: State) -> list[Event]:
        return [TurnChecked(turn=turn, error=IN_A_COPY) for turn in state.get(Checks).due]


def _marks(state: State, claim: Claim) -> Iterator[Mark]:
    """From the statements like it, in the turns that made it."""
    checks, rows = state.get(Checks).done, {mark.row for mark in claim.by_verb["claimed"]}
    for turn in (turn for turn in checks if turn in rows):
        for statement in checks[turn].statements:
            if likeness(statement.text, claim.text) >= ALIKE:
                for each in (c for c in statement.citations if c.quote or c.flagged):
                    verb: Literal["disputed", "checked"] = "disputed" if each.flagged else "checked"
                    yield Mark(verb, "The quotation check", _told(each), turn, inferred=True)
