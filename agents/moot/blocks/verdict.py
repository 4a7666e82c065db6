"""The clerk writes the conclusion, and the moderator rules on it."""

from collections.abc import Callable, Collection, Iterable, Mapping

from moot.core.feature import Move
from moot.core.session import RoundsClosed
from moot.core.state import Hold, State, Turn
from moot.core.turns import awaited
from moot.core.visibility import with_names
from moot.features.conclusion import CONCLUSION, concluding_turn
from moot.features.decisions import DecisionOpened, decisions, next_decision_id
from moot.features.evidence.citations import flags_in
from moot.features.instruments.concessions import withdrawn

HEADINGS = {"answer": "Answer", "summary": "Reasons", "dissent": "Dissent"}
APPROVE = "Approve the conclusion"


def concluded(
    state: State, asking: Callable[[State], Move], proposing: Callable[[State, Turn], Move]
) -> Move:
    """Close the rounds, have the clerk write, and put what it wrote to the moderator."""
    if not state.closed:
        return RoundsClosed()
    if hold := awaited(state):
        return hold
    if (turn := concluding_turn(state)) is None:
        return asking(state)
    if turn.status == "failed":
        return Hold("failed", "turns", "The conclusion could not be written.")
    if turn.status == "stopped":
        return Hold("waiting", "stopped", "The conclusion was stopped. Conclude when ready.")
    return _ruling(state, turn.id) or proposing(state, turn)


def computed(state: State, proposing: Callable[[State], Move]) -> Move:
    """Close the rounds, and put to the moderator a result that code works out, with no call."""
    if not state.closed:
        return RoundsClosed()
    return awaited(state) or _ruling(state, None) or proposing(state)


def proposal(
    state: State,
    texts: Mapping[str, str | None],
    *,
    source: Turn | None = None,
    caveats: Iterable[str] = (),
    title: str = APPROVE,
    headings: Mapping[str, str] = HEADINGS,
) -> DecisionOpened:
    """`texts` become the outcome, so they include `answer`, `summary` and `dissent`."""
    faults = faults_in(state, source) if source else []
    return DecisionOpened(
        decision=next_decision_id(state),
        subject=CONCLUSION,
        title=title,
        source=source.id if source else None,
        proposal=dict(texts),
        headings=dict(headings),
        caveats=(*caveats, *_withdrawals(state), *faults),
    )


def _ruling(state: State, source: str | None) -> Hold | None:
    since = (d for d in decisions(state, CONCLUSION) if d.opened > state.closed_at)
    status = {decision.source: decision.status for decision in since}.get(source)
    if status == "pending":
        return Hold("waiting", "decision", "The conclusion is waiting for a decision.")
    return Hold("finished") if status == "approved" else None


def unheard(called: Collection[str], heard: Collection[str]) -> list[str]:
    silent = [name for name in called if name not in heard]
    count = f"{len(called) - len(silent)} of {len(called)}"
    return [f"Based on {count} seats. Not heard: {', '.join(silent)}."] if silent else []


def _withdrawals(state: State) -> list[str]:
    return [
        f"{seat} withdrew a concession, which does not count: {with_names(state, point)}"
        for seat, points in withdrawn(state).items()
        for point in points
    ]


def faults_in(state: State, conclusion: Turn) -> list[str]:
    cut_off = ["The conclusion was cut off at its length limit."] * conclusion.cut_off
    return [*flags_in(state, conclusion), *cut_off]
