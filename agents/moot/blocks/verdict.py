"""The clerk writes the conclusion, and the moderator rules on it."""

from moot.blocks.sections import read_conclusion
from moot.core.feature import Move
from moot.core.session import RoundsClosed
from moot.core.spec import CLERK, WORDS
from moot.core.state import Cue, Hold, State, Turn
from moot.core.turns import awaited, whole_text
from moot.core.visibility import with_names
from moot.features.conclusion import CONCLUSION, concluding_turn
from moot.features.decisions import DecisionOpened, decisions, next_decision_id

HEADINGS = {"answer": "Answer", "summary": "Reasons", "dissent": "Dissent"}


def verdict(state: State, task: str) -> Move:
    if not state.closed:
        return RoundsClosed()
    if hold := awaited(state):
        return hold
    if (turn := concluding_turn(state)) is None:
        return Cue(
            seat=CLERK,
            round=state.round,
            kind=CONCLUSION,
            task=task,
            words=WORDS[state.clerk.length] * 3 // 2,
            sections=tuple(HEADINGS.values()),
        )
    if turn.status == "failed":
        return Hold("failed", "turns", "The conclusion could not be written.")
    if turn.status == "stopped":
        return Hold("waiting", "stopped", "The conclusion was stopped. Conclude when ready.")
    status = {decision.source: decision.status for decision in decisions(state)}.get(turn.id)
    if status == "approved":
        return Hold("finished")
    if status == "pending":
        return Hold("waiting", "decision", "The conclusion is waiting for your decision.")
    return DecisionOpened(
        decision=next_decision_id(state),
        subject=CONCLUSION,
        title="Approve the conclusion",
        source=turn.id,
        proposal=read_conclusion(with_names(state, whole_text(state, turn))),
        headings=HEADINGS,
        caveats=tuple(_caveats(state, turn)),
    )


def _caveats(state: State, conclusion: Turn) -> list[str]:
    """What the reader must know whether or not the clerk says it."""
    turns = [turn for turn in state.turns.values() if turn.status != "retracted"]
    heard = {turn.seat for turn in turns if turn.status == "done"}
    latest = {turn.seat: turn for turn in turns}
    caveats = []
    if silent := [name for name in state.seats if name not in heard]:
        count = f"{len(state.seats) - len(silent)} of {len(state.seats)}"
        caveats.append(f"Based on {count} seats. Not heard: {', '.join(silent)}.")
    caveats += [
        f"{name}’s last turn failed, so that seat’s final position is unknown."
        for name in state.seats
        if name in heard and latest[name].status == "failed"
    ]
    if conclusion.cut_off:
        caveats.append("The conclusion was cut off at its length limit.")
    return caveats
