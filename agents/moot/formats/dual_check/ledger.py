"""A table, and how far the check of each row has got."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.log import Event
from moot.core.probes import Finding
from moot.core.state import Action, State
from moot.features.checkpoints import marked_by_the_format
from moot.formats.dual_check.answers import STEPS, Said, Step, Verdict

Result = Step | Literal["ruled", "open", "unchecked"]

_RECENT = 5


class Check(NamedTuple):
    said: tuple[Said, ...] = ()
    awaited: tuple[str, ...] = ()  # seats
    verdict: Verdict | None = None
    compared: bool = False  # its first answers are all in


class Ask(NamedTuple):
    at: int  # the row's place in the table, from 0
    seat: str


@dataclass(frozen=True)
class Ledger:
    """What a rollback takes back."""

    checks: tuple[Check, ...] = ()
    round: int = 0
    due: tuple[Ask, ...] = ()
    asking: Mapping[str, Ask] = field(default_factory=dict)  # by probe
    misses: Mapping[str, tuple[Said, ...]] = field(default_factory=dict)  # by seat, in a row


class Sweep(NamedTuple):
    """One step, taken for every row that needs it."""

    seq: int
    changed: int
    round: int
    step: Step
    rows: int
    done: int = 0
    settled: int = 0
    recent: tuple[int, ...] = ()  # the places of the last few that were done
    tenths: tuple[tuple[int, int], ...] = ()  # the seq and the rows done, as each tenth was reached


@dataclass(frozen=True)
class Run:
    table: "TableGiven | None" = None
    sweeps: tuple[Sweep, ...] = ()
    before: Mapping[int, Ledger] = field(default_factory=dict)  # as each round began
    tallies: tuple[int, ...] = ()  # seqs
    rulings: Mapping[int, str] = field(default_factory=dict)  # by place
    # By seat, the probe whose prompt is stored whole. Its later ones share that.
    whole: Mapping[str, str] = field(default_factory=dict)
    changed: int = 0


def table_of(state: State) -> "TableGiven":
    if not (table := state.get(Run).table):
        raise ValueError("there is no table")
    return table


def result_of(state: State, at: int) -> Result:
    check = state.get(Ledger).checks[at]
    if at in state.get(Run).rulings:
        return "ruled"
    return check.verdict.step if check.verdict else "open" if check.compared else "unchecked"


def results(state: State) -> list[Result]:
    return [result_of(state, at) for at in range(len(state.get(Ledger).checks))]


def _with(state: State, **changes: Any) -> State:
    return state.put(replace(state.get(Run), changed=state.seq, **changes))


class TableGiven(Event):
    type: Literal["table_given"] = "table_given"
    name: str
    header: tuple[str, ...]
    shown: tuple[int, ...]  # the columns that the seats are sent
    numbers: tuple[int, ...]  # each row's, in its file
    rows: tuple[tuple[str, ...], ...]
    warnings: tuple[str, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        width = len(self.header)
        ragged = any(len(row) != width for row in self.rows) or len(self.rows) != len(self.numbers)
        if ragged or not all(0 <= column < width for column in self.shown):
            raise ValueError("its rows do not fit its header")
        state = marked_by_the_format(state).put(Ledger((Check(),) * len(self.rows)))
        return state.put(Run(self))

    @property
    def columns(self) -> list[str]:
        return [self.header[column] for column in self.shown]

    def cells(self, at: int) -> list[tuple[str, str]]:
        return [(self.header[column], self.rows[at][column]) for column in self.shown]


class RowsCalled(Event):
    """What these rows had from this step on, in an earlier pass, no longer counts."""

    type: Literal["rows_called"] = "rows_called"
    step: Step
    places: tuple[int, ...]
    seats: tuple[str, ...]

    def apply(self, state: State, at: datetime) -> State:
        checks, earlier = list(state.get(Ledger).checks), STEPS[: STEPS.index(self.step)]
        for place in self.places:
            kept = tuple(each for each in checks[place].said if each.step in earlier)
            checks[place] = Check(kept, self.seats, compared=bool(kept))
        due = tuple(Ask(place, state.seats[s].name) for place in self.places for s in self.seats)
        sweep = Sweep(state.seq, state.seq, state.round, self.step, len(self.places))
        state = _with(state, sweeps=(*state.get(Run).sweeps, sweep))
        return state.put(Ledger(tuple(checks), state.round, due))


class RowAnswered(Finding):
    """The verdict comes with the last answer that the row was waiting for."""

    type: Literal["row_answered"] = "row_answered"
    said: Said
    verdict: Verdict | None = None

    def note(self, state: State) -> State:
        ledger, said = state.get(Ledger), self.said
        asking = dict(ledger.asking)
        at, seat = asking.pop(said.call)
        check = answered(state, ledger.checks[at], said)._replace(verdict=self.verdict)
        misses = {
            **ledger.misses,
            seat: () if said.answer else (*ledger.misses.get(seat, ()), said),
        }
        checks = (*ledger.checks[:at], check, *ledger.checks[at + 1 :])
        state = state.put(replace(ledger, checks=checks, asking=asking, misses=misses))
        if check.awaited:
            return _swept(state, 0)
        sweep = current(state)
        recent = (*sweep.recent[-_RECENT + 1 :], at)
        done, settled = sweep.done + 1, sweep.settled + bool(self.verdict)
        tenth = done < sweep.rows and not done % max(sweep.rows // 10, _RECENT)
        tenths = (*sweep.tenths, (state.seq, done)) if tenth else sweep.tenths
        return _swept(state, 1, settled=settled, recent=recent, tenths=tenths)


def answered(state: State, check: Check, said: Said) -> Check:
    """In the order of the steps and the seats, however the replies arrived."""
    every = sorted(
        (*check.said, said), key=lambda s: (STEPS.index(s.step), state.seats[s.seat].index)
    )
    awaited = tuple(seat for seat in check.awaited if seat != said.seat)
    return Check(tuple(every), awaited, compared=check.compared or not awaited)


def current(state: State) -> Sweep:
    """The sweep that the ledger is at. Any after it were rolled back."""
    for sweep in reversed(state.get(Run).sweeps):
        if state.stands(sweep.seq):
            return sweep
    raise ValueError("no rows have been called")


def _swept(state: State, more: int, **changes: Any) -> State:
    old = current(state)
    new = old._replace(changed=state.seq, done=old.done + more, **changes)
    return _with(state, sweeps=tuple(new if s is old else s for s in state.get(Run).sweeps))


class RowsResumed(Event):
    """After a run of misses. With `again`, this step's missing answers are asked for again."""

    type: Literal["rows_resumed"] = "rows_resumed"
    again: bool

    def apply(self, state: State, at: datetime) -> State:
        ledger, step = state.get(Ledger), current(state).step
        checks, due, undone = list(ledger.checks), [*ledger.due], 0
        for place, check in enumerate(checks if self.again else ()):
            missed = [each for each in check.said if each.step == step and not each.answer]
            if missed and not check.verdict:
                kept = tuple(each for each in check.said if each not in missed)
                seats = [each.seat for each in missed]
                checks[place] = Check(kept, (*check.awaited, *seats), compared=step != "agreed")
                due += [Ask(place, seat) for seat in seats]
                undone += not check.awaited
        state = state.put(replace(ledger, checks=tuple(checks), due=tuple(sorted(due)), misses={}))
        return _swept(state, -undone)

    def action(self, state: State) -> Action:
        return Action(
            "asked again for the missing answers" if self.again else "went on without them"
        )


class RowsTallied(Event):
    """The seats have done what they can. It gives the result its place in the transcript."""

    type: Literal["rows_tallied"] = "rows_tallied"

    def apply(self, state: State, at: datetime) -> State:
        table_of(state)
        return _with(state, tallies=(*state.get(Run).tallies, state.seq))


class RowRuled(Event):
    type: Literal["row_ruled"] = "row_ruled"
    place: int
    answer: str | None  # None takes the ruling back

    def apply(self, state: State, at: datetime) -> State:
        if not 0 <= self.place < len(table_of(state).rows):
            raise ValueError("there is no such row")
        rulings = {**state.get(Run).rulings, self.place: self.answer}
        return _with(state, rulings={at: answer for at, answer in rulings.items() if answer})
