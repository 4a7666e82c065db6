"""A session in A2A's terms."""

from a2a import types
from a2a.helpers import new_data_part
from a2a.types import TaskState

from moderator.protocols import reports
from moderator.protocols.meetings import Meeting
from moderator.protocols.models import Task

_CANCELLED = "The task was cancelled, which paused its session."
_REOPENED = "The person has since taken the session up again. See its page for how it stands."
OVER = (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_CANCELED)

# A client cannot approve, so one that waited for that might wait for ever. The task is to hold the
# meeting, and its result says that it is only a proposal.
_STATES: dict[reports.Status, TaskState] = {
    "running": TaskState.TASK_STATE_WORKING,
    "your_turn": TaskState.TASK_STATE_INPUT_REQUIRED,
    "needs_person": TaskState.TASK_STATE_INPUT_REQUIRED,
    "awaiting_approval": TaskState.TASK_STATE_COMPLETED,
    "approved": TaskState.TASK_STATE_COMPLETED,
    "failed": TaskState.TASK_STATE_FAILED,
}


def state_of(row: Task, meeting: Meeting) -> TaskState:
    """As the session stands. A task that was once over stays so, whatever this says."""
    if row.cancelled:
        return TaskState.TASK_STATE_CANCELED
    return _STATES[reports.status_of(meeting.state)]


def task(row: Task, meeting: Meeting) -> types.Task:
    result = meeting.result()
    reopened = row.state != state_of(row, meeting)
    # A review's edits wait for the person before it concludes, and its objections are in by then.
    settled = not (row.cancelled or reopened or meeting.running)
    has_result = result.answer or result.summary or result.details
    parts = [types.Part(text=f"{_REOPENED}\n{result.url}")] if reopened else _news(row, meeting)
    message = _message(row, f"s{meeting.state.seq}", parts)
    status = types.TaskStatus(state=TaskState.Name(row.state), message=message)
    status.timestamp.FromDatetime(meeting.state.at)
    return types.Task(
        id=result.session,
        context_id=row.context,
        status=status,
        artifacts=[_artifact(result)] if settled and has_result else [],
        metadata={"url": result.url},
    )


def _news(row: Task, meeting: Meeting) -> list[types.Part]:
    standing = meeting.standing
    if row.cancelled:
        return [types.Part(text=_CANCELLED)]
    if standing.status == "your_turn":
        turn = meeting.progress().your_turns[0]
        return [types.Part(text=turn.prompt), new_data_part(turn.model_dump(exclude={"prompt"}))]
    return [types.Part(text="\n".join([standing.note, *standing.failures, standing.url]))]


def said(row: Task, turn: reports.Said) -> types.TaskStatus:
    part = types.Part(text=f"{turn.seat}, round {turn.round}:\n{turn.text}")
    message = _message(row, turn.turn, [part])
    message.metadata.update(turn.model_dump(exclude={"text"}))
    return types.TaskStatus(state=TaskState.TASK_STATE_WORKING, message=message)


def _message(row: Task, name: str, parts: list[types.Part]) -> types.Message:
    return types.Message(
        message_id=f"{row.pk}-{name}",
        task_id=str(row.pk),
        context_id=row.context,
        role=types.Role.ROLE_AGENT,
        parts=parts,
    )


def _artifact(result: reports.Result) -> types.Artifact:
    objections = result.details.get("objections", ())
    sections = {
        "Answer": result.answer,
        "Reasons": result.summary,
        "Dissent": result.dissent,
        "Caveats": " ".join([*result.caveats, *result.failures]),
        "Objections": "".join(f"\n- ({each['status']}) {each['text']}" for each in objections),
    }
    lines = [f"{heading}: {text}" for heading, text in sections.items() if text]
    text = "\n\n".join([*lines, f"{result.note} {result.url}"])
    parts = [types.Part(text=text), new_data_part(result.model_dump(mode="json"))]
    return types.Artifact(artifact_id="result", name="result", parts=parts)
