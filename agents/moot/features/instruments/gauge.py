"""One plain sentence on how the debate is going, and the control that would help."""

from typing import Any, Literal, NamedTuple

from moot.core.feature import Feature
from moot.core.state import State
from moot.core.words import listed
from moot.features.instruments import beliefs, charts, measures, ratings, readings
from moot.features.instruments.disputes import dispute_map
from moot.features.instruments.readings import Reading
from moot.features.instruments.reliability import by_round
from moot.features.instruments.steering import signal
from moot.features.instruments.watch import live_alarms
from moot.features.notes import CHALLENGE

Trend = Literal[
    "unknown",
    "opening",
    "converging",
    "diverging",
    "moving",
    "stuck",
    "circling",
    "hasty",
    "agreed",
]


class Diagnosis(NamedTuple):
    trend: Trend
    sentence: str
    help: Literal["challenge", "replay", "critic", "settle", "rollback", "conclude"] | None = None
    seat: str | None = None  # to challenge
    question: str = ""  # to settle
    turn: str = ""  # to replay


def diagnosis(state: State) -> Diagnosis:
    last = next((n for n in range(state.round, 0, -1) if readings.is_read(state, n)), 0)
    if not (now := readings.reading(state, last)) or not (seen := signal(state, last)):
        return Diagnosis("unknown", _why_unknown(state, last))
    before, lines = readings.reading(state, last - 1), state.spec.thresholds
    answer = measures.leader(now.mean)
    on = f"on “{answer}”" if answer else "that it is a toss-up"
    if seen.hasty and not before:
        return Diagnosis("agreed", f"Agreed {on} from the start. It is untested.", "critic")
    if seen.hasty and before:
        sentence = f"Agreed suspiciously fast {on}, {seen.hasty}."
        seat = _moved_most(before, now)
        own = [turn for turn in readings.said_in(state, last) if turn.seat == seat]
        if own[-1].cue.kind != CHALLENGE:
            return Diagnosis("hasty", sentence, "challenge", seat)
        return Diagnosis("hasty", sentence, None if own[0].outside else "replay", turn=own[0].id)
    if seen.agreed:
        return Diagnosis("agreed", f"Agreed {on}.", "conclude")
    if any(r.round == last and r.alarm.kind == "repeated" for r in live_alarms(state)):
        crux, _ = crux_of(state, now)
        return Diagnosis("circling", f"Stuck on {crux}, and repeating.", "rollback")
    if seen.flat:
        crux, question = crux_of(state, now)
        return Diagnosis("stuck", f"Stuck on {crux}.", "settle", question=question)
    if not before:
        how = "Far apart" if now.is_apart(lines) else "Somewhat apart"
        return Diagnosis("opening", f"{how}: {_rivals(now)}.")
    if before.divergence - now.divergence >= lines.flat_change:
        if now.is_apart(lines):
            return Diagnosis("converging", f"Converging, but still far apart: {_rivals(now)}.")
        return Diagnosis("converging", f"Converging {on}." if answer else "Converging.")
    if now.divergence - before.divergence >= lines.flat_change:
        crux, question = crux_of(state, now)
        return Diagnosis("diverging", f"Moving apart over {crux}.", "settle", question=question)
    return Diagnosis("moving", f"Moving, but no closer: {_rivals(now)}.")


def _why_unknown(state: State, last: int) -> str:
    if state.spec.instruments == "off" and not readings.beliefs_in(state, last):
        return "The instruments are off. Only beliefs that manual seats give are read."
    if not last:
        return "The first reading comes after the openings."
    unknown = [seat for seat in state.seats if seat not in readings.beliefs_in(state, last)]
    return f"No reading for round {last}: there is no belief from {listed(unknown, 'or')}."


def _moved_most(before: Reading, now: Reading) -> str:
    def move(seat: str) -> float:
        return measures.distance(before.beliefs.get(seat, now.beliefs[seat]), now.beliefs[seat])

    return max(now.beliefs, key=move)


def _rivals(reading: Reading) -> str:
    return " against ".join(f"“{answer}”" for answer, _ in measures.ranked(reading.mean)[:2])


def crux_of(state: State, reading: Reading) -> tuple[str, str]:
    """What they differ over, and the question that would settle it if one is known."""
    for dispute in dispute_map(state):
        if dispute.open:
            return f"“{dispute.claim.rstrip('.')}”", dispute.settled_by
    return _rivals(reading), ""


def _measured(state: State) -> list[dict[str, Any]]:
    taken = readings.readings(state)
    weights = list(by_round(state)) if taken else []
    return [
        {
            "round": each.round,
            "jsd": each.jsd,
            "entropy": each.entropy,
            "wasserstein": each.wasserstein(state),
            "mutual_information": measures.mutual_information(
                *each.weighted(weights[each.round - 1])
            ),
            "divergence": each.divergence,
            "beliefs": each.beliefs,
            "missing": each.missing,
        }
        for each in taken
    ]


class Gauge(Feature):
    optional = True
    templates = {
        "panel": "features/instruments/panel.html",
        "report": "features/instruments/report.html",
        "footer": "features/instruments/gist.html",
        "changes": "features/instruments/gist.html",
        "findings": "features/instruments/findings.html",
        "dialog:readings": "features/instruments/readings.html",
        "dialog:disputes": "features/instruments/disputes.html",
        "dialog:score": "features/instruments/score.html",
        "dialog:settle": "features/instruments/settle.html",
    }

    def view(self, state: State) -> dict[str, Any]:
        return {
            "diagnosis": diagnosis(state),
            "measuring": bool(beliefs.awaited(state)) or ratings.at_work(state),
            "charts": charts.Charts(state),
            "tiny": any(
                seat.model.startswith("local:") for seat in [state.clerk, *state.seats.values()]
            ),
            "judge_failed": ratings.last_problem(state),
        }

    def describe(self, state: State) -> dict[str, Any]:
        trend, sentence, *_ = diagnosis(state)
        return {
            "readings": _measured(state),
            "progress": {"trend": trend, "sentence": sentence},
            "disputes": [each.described for each in dispute_map(state)],
        }
