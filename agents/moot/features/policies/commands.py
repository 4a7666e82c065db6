"""What a person does during a check: rule, paste a manual seat's reply, stop, and try again."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.probes import ProbeEnded
from moot.core.state import State
from moot.core.values import NUMERIC, LongText, Name
from moot.core.words import clipped, storable
from moot.features.policies.cases import (
    Breach,
    Case,
    CaseRuled,
    CasesClosed,
    CasesReopened,
    Check,
    Checks,
    Opinion,
    case_of,
)
from moot.features.policies.hearing import hearings, read_opinion
from moot.features.policies.policy import MAX_RULES, Precedent, Reason

_EXCERPT = 400


def precedent_from(case: Case) -> Precedent:
    assert case.ruled
    alleged = [breach for each in case.heard for breach in each.opinion.breaches]
    kept = sorted({breach.rule for breach in alleged} - set(case.ruled.rules))
    quotes = dict.fromkeys(breach.quote for breach in alleged if breach.found)
    return Precedent(
        policy=case.policy.name,
        broken=tuple(case.policy.rules[rule - 1] for rule in case.ruled.rules),
        kept=tuple(case.policy.rules[rule - 1] for rule in kept),
        words=clipped(storable(" … ".join(quotes) or case.text), _EXCERPT) or "…",
        reason=case.ruled.reason,
    )


def _find_case(state: State, case: str) -> Case:
    try:
        return case_of(state, case)
    except KeyError:
        raise Invalid(f"there is no case “{case}” in this session", ("case",)) from None


def _find_check(state: State, check: str) -> Check:
    if found := state.get(Checks).by_id.get(check):
        return found
    raise Invalid(f"there is no check “{check}” in this session", ("check",))


class RuleOn(Command):
    """At any point, and over what the seats agreed."""

    type: Literal["rule_on"] = "rule_on"
    case: Name
    verdict: Literal["complies", "breach"]
    rules: tuple[Annotated[int, Field(ge=1), NUMERIC], ...] = Field((), max_length=MAX_RULES)
    reason: Reason
    permission = "approve"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        case = _find_case(state, self.case)
        if self.verdict == "breach" and not self.rules:
            raise Invalid("choose the rules that it breaks", ("rules",))
        if self.verdict == "complies" and self.rules:
            raise Invalid("a text that complies breaks none", ("rules",))
        if max(self.rules, default=0) > len(case.policy.rules):
            raise Invalid(f"the last is rule {len(case.policy.rules)}", ("rules",))
        if case.status == "outdated":
            raise Conflict("That text no longer stands. Check the one that replaced it.")
        alleged = {b.rule: b for each in case.heard for b in each.opinion.breaches if b.found}
        breaches = (alleged.get(rule, Breach(rule=rule)) for rule in sorted(set(self.rules)))
        opinion = Opinion(breaches=tuple(breaches), reason=self.reason)
        return [] if opinion == case.ruled else [CaseRuled(case=case.id, opinion=opinion)]


class AnswerCase(Command):
    type: Literal["answer_case"] = "answer_case"
    probe: Name
    text: LongText
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        waiting = {p.id: case for case, p in hearings(state).items() if p.status == "open"}
        if self.probe not in waiting or state.probes[self.probe].by_agent:
            raise Conflict("No seat is waiting for that reply.")
        if isinstance(problem := read_opinion(self.text, case_of(state, waiting[self.probe])), str):
            raise Invalid(problem)
        return [ProbeEnded(probe=self.probe, text=self.text)]


class StopCheck(Command):
    type: Literal["stop_check"] = "stop_check"
    check: Name
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        unsettled = _find_check(state, self.check).having("checking", "deadlock", "unreadable")
        ids = tuple(case.id for case in unsettled)
        return [CasesClosed(cases=ids, closure="stopped")] if ids else []


class RetryCheck(Command):
    type: Literal["retry_check"] = "retry_check"
    check: Name
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        unfinished = _find_check(state, self.check).having("unreadable", "stopped")
        ids = tuple(case.id for case in unfinished)
        return [CasesReopened(cases=ids)] if ids else []
