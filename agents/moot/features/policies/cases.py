"""A check and its cases. A case is one text, or one piece of a long text, under one policy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from moot.core.log import Event
from moot.core.probes import Finding
from moot.core.state import Action, State
from moot.core.values import Frozen
from moot.core.words import listed
from moot.features.policies.policy import Policy, Precedent

Stage = Literal["ruling", "contest", "second ruling"]
STAGES: tuple[Stage, ...] = ("ruling", "contest", "second ruling")
Closure = Literal["stopped", "outdated"]
CaseStatus = Literal["checking", "complies", "breach", "deadlock", "unreadable"] | Closure


class Breach(Frozen):
    rule: int  # from 1
    quote: str = ""
    found: bool = False  # Code found the quotation in the text.


class Opinion(Frozen):
    breaches: tuple[Breach, ...]
    reason: str

    @property
    def rules(self) -> list[int]:
        return sorted({breach.rule for breach in self.breaches})

    @property
    def in_words(self) -> str:
        if not (rules := [str(rule) for rule in self.rules]):
            return "complies"
        return f"breaks rule{'s' * (len(rules) > 1)} {listed(rules)}"


class Charge(Frozen):
    """What a case is about, and who hears it. Numbers are places in the check's own lists."""

    source: str  # a turn or a decision
    start: int
    end: int
    piece: tuple[int, int] = (1, 1)  # which, of how many
    policy: int
    precedents: tuple[int, ...] = ()
    judge: str
    challenger: str

    def seat_for(self, stage: Stage) -> str:
        return self.challenger if stage == "contest" else self.judge


@dataclass(frozen=True)
class Heard:
    stage: Stage
    seat: str
    probe: str | None
    opinion: Opinion


@dataclass(frozen=True)
class Case:
    id: str
    check: str
    charge: Charge
    label: str
    text: str
    policy: Policy
    precedents: tuple[Precedent, ...]
    changed: int
    changed_at: datetime
    heard: tuple[Heard, ...] = ()
    failure: "CaseHeard | None" = None
    ruled: Opinion | None = None  # by a person
    ruled_at: int = 0
    closure: Closure | None = None

    @property
    def agreed(self) -> bool:
        """The last to speak finds the same rules broken as the other did."""
        return len(self.heard) > 1 and self.heard[-1].opinion.rules == self.heard[-2].opinion.rules

    @property
    def result(self) -> Opinion | None:
        """Of two that agree, the judge's."""
        judged = [each.opinion for each in self.heard if each.stage != "contest"]
        return self.ruled or (judged[-1] if self.agreed else None)

    @property
    def status(self) -> CaseStatus:
        if self.closure:
            return self.closure
        if result := self.result:
            return "breach" if result.breaches else "complies"
        if self.failure:
            return "unreadable"
        return "deadlock" if len(self.heard) == len(STAGES) else "checking"

    @property
    def due(self) -> Stage | None:
        return STAGES[len(self.heard)] if self.status == "checking" else None

    @property
    def needs_a_person(self) -> bool:
        return self.status in ("deadlock", "unreadable")


@dataclass(frozen=True)
class Check:
    id: str
    seq: int
    asked: "CheckAsked"
    cases: Mapping[str, Case]

    @property
    def changed(self) -> int:
        return max(case.changed for case in self.cases.values())

    def having(self, *statuses: CaseStatus) -> list[Case]:
        return [case for case in self.cases.values() if case.status in statuses]


@dataclass(frozen=True)
class Checks:
    by_id: Mapping[str, Check] = field(default_factory=dict)


def checks(state: State) -> list[Check]:
    return list(state.get(Checks).by_id.values())


def cases(state: State) -> list[Case]:
    return [case for check in checks(state) for case in check.cases.values()]


def case_of(state: State, case: str) -> Case:
    return state.get(Checks).by_id[case.partition(".")[0]].cases[case]


def _filed(state: State, check: Check) -> State:
    return state.put(Checks({**state.get(Checks).by_id, check.id: check}))


def _updated(state: State, changed: Iterable[Case]) -> State:
    for case in changed:
        check = state.get(Checks).by_id[case.check]
        case = replace(case, changed=state.seq, changed_at=state.at)
        state = _filed(state, replace(check, cases={**check.cases, case.id: case}))
    return state


def _within(case: Case, opinion: Opinion) -> Opinion:
    if not all(1 <= rule <= len(case.policy.rules) for rule in opinion.rules):
        raise ValueError("it names a rule that the policy does not have")
    return opinion


class CheckAsked(Event):
    """It holds all that the seats are shown, so the library may change without changing it."""

    type: Literal["check_asked"] = "check_asked"
    subject: str  # in words
    policies: tuple[Policy, ...]
    precedents: tuple[Precedent, ...] = ()
    context: str = ""
    outcome: str = ""  # its text, where that is what is checked
    charges: tuple[Charge, ...]

    def apply(self, state: State, at: datetime) -> State:
        if not self.charges:
            raise ValueError("a check has nothing to check")
        check = f"k{len(checks(state)) + 1}"
        opened = (
            self._case(state, check, number, charge)
            for number, charge in enumerate(self.charges, 1)
        )
        return _filed(state, Check(check, state.seq, self, {case.id: case for case in opened}))

    def _case(self, state: State, check: str, number: int, charge: Charge) -> Case:
        state.seat(charge.judge), state.seat(charge.challenger)
        if self.outcome:
            label, text = "the outcome", self.outcome
        else:
            turn = state.turns[charge.source]
            label, text = f"{turn.seat}’s turn in round {turn.round}", turn.text
        if charge.piece[1] > 1:
            label += f" (part {charge.piece[0]} of {charge.piece[1]})"
        return Case(
            id=f"{check}.{number}",
            check=check,
            charge=charge,
            label=label,
            text=text[charge.start : charge.end],
            policy=self.policies[charge.policy],
            precedents=tuple(self.precedents[n] for n in charge.precedents),
            changed=state.seq,
            changed_at=state.at,
        )


class CaseHeard(Finding):
    """With no opinion, `problem` says why."""

    type: Literal["case_heard"] = "case_heard"
    case: str
    opinion: Opinion | None = None
    problem: str = ""

    def note(self, state: State) -> State:
        case = case_of(state, self.case)
        if not (stage := case.due):
            raise ValueError("the case was not being heard")
        if self.opinion is None:
            return _updated(state, [replace(case, failure=self)])
        heard = Heard(stage, case.charge.seat_for(stage), self.probe, _within(case, self.opinion))
        return _updated(state, [replace(case, heard=(*case.heard, heard))])


class CaseRuled(Event):
    type: Literal["case_ruled"] = "case_ruled"
    case: str
    opinion: Opinion

    def apply(self, state: State, at: datetime) -> State:
        case = case_of(state, self.case)
        ruled = _within(case, self.opinion)
        return _updated(state, [replace(case, ruled=ruled, ruled_at=state.seq, closure=None)])

    def action(self, state: State) -> Action:
        case = case_of(state, self.case)
        summary = f"ruled, under “{case.policy.name}”, that {case.label} {self.opinion.in_words}"
        return Action(summary, self.opinion.reason)


class CasesClosed(Event):
    type: Literal["cases_closed"] = "cases_closed"
    cases: tuple[str, ...]
    closure: Closure

    def apply(self, state: State, at: datetime) -> State:
        closed = (replace(case_of(state, case), closure=self.closure) for case in self.cases)
        return _updated(state, closed)


class CasesReopened(Event):
    """What was already heard is kept."""

    type: Literal["cases_reopened"] = "cases_reopened"
    cases: tuple[str, ...]

    def apply(self, state: State, at: datetime) -> State:
        reopened = (replace(case_of(state, c), closure=None, failure=None) for c in self.cases)
        return _updated(state, reopened)
