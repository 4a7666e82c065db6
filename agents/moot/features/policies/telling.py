"""A check in words: for its row, the exports, the API and the trace."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from moot.core.retrospect import Claim, Mark
from moot.core.state import State, Turn
from moot.core.visibility import with_names
from moot.features.policies.cases import Case, CaseStatus, Check, Opinion, cases
from moot.features.policies.hearing import hearings
from moot.manuscripts.quotes import find_quote

_FEW = 3  # cases, none of which is folded away

SAYINGS: dict[CaseStatus, str] = {
    "breach": "in breach",
    "deadlock": "disputed",
    "unreadable": "unreadable",
    "checking": "being checked",
    "stopped": "undecided",
    "outdated": "out of date",
    "complies": "compliant",
}


def summary(check: Check) -> str:
    counts = Counter(case.status for case in check.cases.values())
    if len(check.cases) == 1:
        return SAYINGS[next(iter(counts))].capitalize()
    return ", ".join(f"{counts[key]} {saying}" for key, saying in SAYINGS.items() if counts[key])


@dataclass(frozen=True)
class Shown:
    """A check as its row shows it."""

    check: Check
    summary: str
    notable: list[Case]
    routine: list[Case]  # folded away
    probes: dict[str, Turn]
    running: bool
    needed: bool
    can_retry: bool


def shown(state: State, check: Check) -> Shown:
    probes = {case: probe for case, probe in hearings(state).items() if case in check.cases}
    notable, routine = list[Case](), list[Case]()
    for case in check.cases.values():
        stands_out = case.needs_a_person or case.status == "breach" or case.id in probes
        (notable if stands_out or len(check.cases) <= _FEW else routine).append(case)
    return Shown(
        check,
        summary(check),
        notable,
        routine,
        probes,
        running=bool(check.having("checking")),
        needed=bool(check.having("deadlock", "unreadable")),
        can_retry=bool(check.having("unreadable", "stopped")),
    )


def _opinion(case: Case, who: str, opinion: Opinion) -> str:
    breaches = (
        f" Rule {each.rule} ({case.policy.rules[each.rule - 1]})"
        + f": “{each.quote}”" * bool(each.quote)
        + (" (not in the text)." if each.quote and not each.found else ".")
        for each in opinion.breaches
    )
    return " ".join(f"{who}: it {opinion.in_words}.{''.join(breaches)} {opinion.reason}".split())


def as_markdown(state: State, check: Check) -> str:
    lines = [f"**Policy check of {check.asked.subject}:** {summary(check)}.", ""]
    for case in check.cases.values():
        lines.append(f"- Under {case.policy.title}, {case.label}: **{SAYINGS[case.status]}**")
        said = [
            *(f"Precedent given: {' '.join(each.reason.split())}" for each in case.precedents),
            *(_opinion(case, f"{each.seat}’s {each.stage}", each.opinion) for each in case.heard),
            case.failure and " ".join(case.failure.problem.split()),
            case.ruled and _opinion(case, "The moderator’s ruling", case.ruled),
        ]
        lines += [f"  - {line}" for line in said if line]
    return with_names(state, "\n".join(f"> {line}".rstrip() for line in lines))


def as_text(state: State, check: Check) -> str:
    said = [check.asked.context]
    for case in check.cases.values():
        said.append(f"{case.policy.name}: {SAYINGS[case.status]}.")
        said += [_opinion(case, each.seat, each.opinion) for each in case.heard]
    return with_names(state, " ".join(filter(None, said)))


def as_json(check: Check, waiting: dict[str, str]) -> dict[str, Any]:
    """`waiting` has the probe of each case that waits for a pasted reply."""
    return {
        "id": check.id,
        "context": check.asked.context or None,
        "policies": [policy.model_dump() for policy in check.asked.policies],
        "cases": [
            {
                "id": case.id,
                **case.charge.model_dump(include={"source", "start", "end", "judge", "challenger"}),
                "policy": case.policy.name,
                "version": case.policy.version,
                "status": case.status,
                "rules": case.result and case.result.rules,
                "opinions": [
                    {"stage": h.stage, "seat": h.seat, "probe": h.probe, **h.opinion.model_dump()}
                    for h in case.heard
                ],
                "ruled": case.ruled and case.ruled.model_dump(),
                "problem": case.failure and case.failure.problem,
                "precedents": [precedent.model_dump() for precedent in case.precedents],
                "open_probe": waiting.get(case.id),
            }
            for case in check.cases.values()
        ],
    }


def traced(state: State, decision: str, claims: list[Claim]) -> list[Claim]:
    """A ruling marks the part that it quotes, or else the first. A turn's marks what it claimed."""
    claims = list(claims)
    for case in cases(state):
        if not claims or case.status in ("checking", "stopped", "outdated"):
            continue
        if case.charge.source == decision:
            quotes = [each.quote for each in case.result.breaches] if case.result else []
            places = [
                n
                for n, claim in enumerate(claims)
                if any(find_quote(q, claim.text) for q in quotes)
            ] or [0]
        else:
            rows = ({mark.row for mark in claim.by_verb["claimed"]} for claim in claims)
            places = [n for n, claimed in enumerate(rows) if case.charge.source in claimed]
        for n in places:
            claims[n] = claims[n].marked(_mark(state, case))
    return claims


def _mark(state: State, case: Case) -> Mark:
    found = case.result.in_words if case.result else f"has no ruling ({SAYINGS[case.status]})"
    note = f"Under {case.policy.title}, {case.label} {found}."
    seats = f"{case.charge.judge} and {case.charge.challenger}"
    mark = Mark("checked" if case.status == "complies" else "disputed", seats, note, case.check)
    if click := next((action for action in state.actions if action.seq == case.ruled_at), None):
        return mark._replace(by=click.actor, at=click.at, note=f"{note} {click.text}")
    return mark
