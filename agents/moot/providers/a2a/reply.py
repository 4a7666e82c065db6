"""Putting an agent's messages, artifacts and changes of state together as one turn."""

import json
from collections.abc import Iterable

from a2a.types import Artifact, Message, Part, Role, StreamResponse, Task, TaskState, TaskStatus
from google.protobuf.json_format import MessageToDict

from moot.providers.base import Connection, End, Piece, ProviderError, Thought, Words
from moot.providers.faults import quotation

LONGEST = 50_000  # characters. A2A has no way to give an agent a limit.

_UNFINISHED = {
    TaskState.TASK_STATE_FAILED: "failed at the task.",
    TaskState.TASK_STATE_REJECTED: "rejected the task.",
    TaskState.TASK_STATE_CANCELED: "cancelled the task.",
    TaskState.TASK_STATE_AUTH_REQUIRED: "needs a sign-in that Moot cannot give.",
    TaskState.TASK_STATE_INPUT_REQUIRED: "wants more input. Tell the seat, and redo the turn.",
}
_WAITING = (TaskState.TASK_STATE_AUTH_REQUIRED, TaskState.TASK_STATE_INPUT_REQUIRED)


def _text(parts: Iterable[Part]) -> str:
    def read(part: Part) -> str:
        if part.HasField("data"):
            return f"\n{json.dumps(MessageToDict(part.data), ensure_ascii=False)}\n"
        is_file = part.HasField("raw") or part.HasField("url")
        return "\n[A file is left out: only text is passed on.]\n" if is_file else part.text

    return "".join(map(read, parts))


class Reply:
    """Its text is its artifacts or, where it has none, the agent's last message."""

    def __init__(self, agent: Connection) -> None:
        self._agent = agent
        self._status = TaskStatus()
        self._artifacts: dict[str, str] = {}
        self._message = self._sent = ""
        self.task_id = ""

    @property
    def over(self) -> bool:
        ended = self._status.state in (TaskState.TASK_STATE_COMPLETED, *_UNFINISHED)
        return ended or sum(map(len, self._artifacts.values())) > LONGEST

    @property
    def left_open(self) -> bool:
        """The agent still has the task, and should be told that nobody will come back to it."""
        state = self._status.state
        closed = state in (TaskState.TASK_STATE_COMPLETED, *_UNFINISHED) and state not in _WAITING
        return bool(self.task_id) and not closed

    def hear(self, event: StreamResponse) -> Piece:
        """Only appended text is passed on at once. A whole artifact may yet be replaced."""
        match event.WhichOneof("payload"):
            case "message":
                self._note(TaskStatus(state=TaskState.TASK_STATE_COMPLETED, message=event.message))
            case "task":
                self.see(event.task)
            case "status_update":
                self.task_id = self.task_id or event.status_update.task_id
                self._note(event.status_update.status)
            case "artifact_update":
                update = event.artifact_update
                self.task_id = self.task_id or update.task_id
                self._keep(update.artifact, append=update.append)
                if update.append and self._whole.startswith(self._sent):
                    return self._unsent()
        return Thought()

    def see(self, task: Task) -> None:
        self.task_id = self.task_id or task.id
        for message in task.history:
            if message.role == Role.ROLE_AGENT:
                self._remember(message)
        for artifact in task.artifacts:
            self._keep(artifact, append=False)
        self._note(task.status)

    def end(self) -> list[Piece]:
        if problem := _UNFINISHED.get(self._status.state):
            detail = quotation(self._agent, _text(self._status.message.parts))
            raise ProviderError(f"{self._agent.name} {problem}{detail}", billed=True)
        return [self._unsent(), End(cut_off=len(self._whole) > LONGEST)]

    @property
    def _whole(self) -> str:
        return "\n\n".join(filter(None, self._artifacts.values())) or self._message

    def _unsent(self) -> Words:
        """What was shown cannot be taken back, so a rewriting of it comes after it."""
        sent, self._sent = self._sent, self._whole[:LONGEST]
        goes_on = self._sent.startswith(sent)
        return Words(self._sent[len(sent) :] if goes_on else f"\n\n{self._sent}")

    def _keep(self, artifact: Artifact, *, append: bool) -> None:
        earlier = self._artifacts.get(artifact.artifact_id, "") if append else ""
        self._artifacts[artifact.artifact_id] = earlier + _text(artifact.parts)

    def _note(self, status: TaskStatus) -> None:
        self._status = status
        self._remember(status.message)

    def _remember(self, message: Message) -> None:
        self._message = _text(message.parts) or self._message
