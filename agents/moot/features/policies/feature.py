"""Review by rule: one seat rules, another contests, and a person breaks a deadlock."""

from collections.abc import Iterator
from typing import Any

from moot.core.drafts import Draft
from moot.core.feature import Move, Need
from moot.core.log import Event
from moot.core.probes import Instrument
from moot.core.retrospect import Claim, Passage
from moot.core.state import State, Turn
from moot.core.transcript import Row
from moot.features.decisions import Docket
from moot.features.policies import hearing, telling
from moot.features.policies.cases import (
    STAGES,
    CaseHeard,
    CaseRuled,
    CasesClosed,
    CasesReopened,
    CheckAsked,
    cases,
    checks,
)
from moot.features.policies.commands import AnswerCase, RetryCheck, RuleOn, StopCheck
from moot.features.policies.hearing import case_in, hearings
from moot.features.policies.opening import CheckPolicies, outcome_of

_AT_ONCE = 3  # in one check


def _outdated(state: State) -> Iterator[str]:
    """The cases whose text was retracted, withdrawn or edited."""
    docket = state.get(Docket).decisions
    for check in checks(state):
        for case in check.cases.values():
            if decision := docket.get(case.charge.source):
                stands = decision.standing and not (
                    decision.edits and decision.approved > check.seq
                )
            else:
                stands = state.turns[case.charge.source].status == "done"
            if not stands and case.closure != "outdated":
                yield case.id


class Policies(Instrument):
    optional = False
    kinds = STAGES
    events = (CheckAsked, CaseHeard, CaseRuled, CasesClosed, CasesReopened)
    commands = (CheckPolicies, RuleOn, AnswerCase, StopCheck, RetryCheck)
    templates = {
        "head": "features/policies/head.html",
        "menu": "features/policies/menu.html",
        "panel": "features/policies/panel.html",
        "turn_last": "features/policies/turn.html",
        "dialog:rule": "features/policies/rule.html",
    }

    def plan(self, state: State) -> Move | None:
        if outdated := tuple(_outdated(state)):
            return CasesClosed(cases=outdated, closure="outdated")
        return super().plan(state)

    def meanwhile(self, state: State) -> Draft | None:
        busy = hearings(state).keys()
        for check in checks(state):
            if len(busy & check.cases.keys()) < _AT_ONCE:
                for case in check.cases.values():
                    if case.id not in busy and (stage := case.due):
                        return hearing.draft_for(state, case, stage)
        return None

    def wanted(self, state: State, probe: Turn) -> bool:
        handed_over = probe.status == "open" and state.seat(probe.seat).model != probe.call.model
        return case_in(state, probe).due == probe.cue.kind and not handed_over

    def read(self, state: State, probe: Turn) -> list[Event]:
        case = case_in(state, probe)
        read = probe.error or hearing.read_opinion(probe.text, case)
        if isinstance(read, str):
            problem = f"{probe.seat} gave no {probe.cue.kind}. {read}"
            return [CaseHeard(probe=probe.id, case=case.id, problem=problem)]
        return [CaseHeard(probe=probe.id, case=case.id, opinion=read)]

    def disown(self, state: State) -> list[Event]:
        running = tuple(case.id for case in cases(state) if case.due)
        stopped = [CasesClosed(cases=running, closure="stopped")] if running else []
        return [*super().disown(state), *stopped]

    def rows(self, state: State) -> list[Row]:
        rows = []
        for check in checks(state):
            shown, text = telling.shown(state, check), telling.as_markdown(state, check)
            changed = state.seq if shown.running else check.changed
            rows.append(
                Row(check.id, check.seq, changed, "features/policies/row.html", shown, text)
            )
        return rows

    def needs(self, state: State) -> list[Need]:
        needs = []
        for check in checks(state):
            for status, title in [
                ("deadlock", "Rule on a policy: the seats disagree"),
                ("unreadable", "A policy check gave no ruling"),
            ]:
                if waiting := [case for case in check.cases.values() if case.status == status]:
                    first = min(waiting, key=lambda case: case.changed)
                    more = f", and {len(waiting) - 1} more" * (len(waiting) > 1)
                    detail = f"Under “{first.policy.name}”: {first.label}{more}"
                    needs.append(Need(check.id, title, first.changed_at, detail))
        for probe in hearings(state).values():
            if probe.status == "open" and not probe.by_agent:
                case, title = case_in(state, probe), f"Paste {probe.seat}’s {probe.cue.kind}"
                needs.append(Need(case.check, title, probe.started_at, f"On {case.label}"))
        return needs

    def view(self, state: State) -> dict[str, Any]:
        return {
            "policy_checks": [(check, telling.summary(check)) for check in checks(state)],
            "policy_outcome": outcome_of(state),
            "policy_sayings": telling.SAYINGS,
        }

    def passages(self, state: State) -> list[Passage]:
        """A precedent's words are left out: they belong to another session."""
        return [
            Passage(check.id, "note", "Policy check", telling.as_text(state, check))
            for check in checks(state)
        ]

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        return telling.traced(state, decision, claims)

    def describe(self, state: State) -> dict[str, Any]:
        waiting = {case: p.id for case, p in hearings(state).items() if p.status == "open"}
        return {"checks": [telling.as_json(check, waiting) for check in checks(state)]}
