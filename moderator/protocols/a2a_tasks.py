"""What an A2A client may do: start a task, answer for a seat in it, read it and cancel it."""

import json
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any
from uuid import UUID

from a2a import types
from a2a.utils import errors
from django.db import transaction
from django.db.models import QuerySet
from google.protobuf.json_format import MessageToJson

from moderator.protocols import a2a_reports, meetings, reports
from moderator.protocols.a2a_reports import OVER
from moderator.protocols.meetings import Caller, Meeting
from moderator.protocols.models import Message, Task
from moderator.sessions.access import owned_by
from moderator.sessions.submit import submit
from moot.core.errors import Conflict, Invalid
from moot.core.values import parse
from moot.features.pacing import Pause
from moot.features.turn_controls import Answer, Stop


def own(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(owned_by(caller.user), user=caller.user)


def find(caller: Caller, task_id: str) -> Task:
    try:
        return own(caller).get(pk=UUID(task_id))
    except (Task.DoesNotExist, ValueError):
        raise errors.TaskNotFoundError from None


def read(caller: Caller, task_id: str) -> types.Task:
    return as_of(caller, meetings.look(caller, str(find(caller, task_id).pk)))


def as_of(caller: Caller, meeting: Meeting) -> types.Task:
    """Its state is kept, for lists, and because a task that is over may not start again."""
    row = find(caller, str(meeting.session.pk))
    if row.seq > meeting.state.seq:  # Another reader has been further.
        meeting = meetings.look(caller, str(row.pk))
    state, seq = a2a_reports.state_of(row, meeting), meeting.state.seq
    if row.state not in OVER and (row.state, row.seq) != (state, seq):
        if not own(caller).filter(pk=row.pk).exclude(state__in=OVER).update(state=state, seq=seq):
            return as_of(caller, meeting)
        row.state = state
    return a2a_reports.task(row, meeting)


def receive(caller: Caller, message: types.Message) -> Task:
    """A message with no task starts one. With one, it answers the turn that waits there."""
    if message.role != types.Role.ROLE_USER:
        raise Invalid("a client sends as the user", ("role",))
    text, data = _content(message)
    if message.task_id:
        task = find(caller, message.task_id)
        if message.context_id not in ("", task.context):
            raise Invalid("the task belongs to another context", ("contextId",))
        return _once(caller, message, lambda: _answer(caller, task, data | {"text": text}))
    if text and "question" in data:
        raise Invalid("give it as text or in the data, and not both", ("question",))
    context = message.context_id and identifier(message.context_id, "contextId")
    lineup = meetings.prepare({"format": "council", **data} | ({"question": text} if text else {}))

    def start() -> Task:
        session = meetings.convene(caller, lineup).session
        named = context or str(session.pk)
        return Task.objects.create(session=session, user=caller.user, context=named)

    return _once(caller, message, start)


def _content(message: types.Message) -> tuple[str, dict[str, Any]]:
    texts = []
    data: dict[str, Any] = {}
    for part in message.parts:
        if part.HasField("text"):
            texts.append(part.text)
        elif part.HasField("data") and part.data.HasField("struct_value"):
            data |= json.loads(MessageToJson(part.data.struct_value), parse_float=_number)
        else:
            raise errors.ContentTypeNotSupportedError(
                "A part is text, or data with keys. Send a file as `document` or `evidence` there."
            )
    return "\n\n".join(texts).strip(), data


def _number(text: str) -> float:
    """Protobuf has only floats, and the option 2027 must not become “2027.0”."""
    return int(number) if (number := float(text)).is_integer() else number


def identifier(given: str, name: str) -> str:
    if not (0 < len(given) <= 255 and given.isprintable()):
        raise Invalid("this takes 1 to 255 printable characters", (name,))
    return given


@transaction.atomic
def _once(caller: Caller, message: types.Message, act: Callable[[], Task]) -> Task:
    fingerprint = sha256(message.SerializeToString(deterministic=True)).hexdigest()
    kept, _ = Message.objects.get_or_create(
        user=caller.user,
        key=identifier(message.message_id, "messageId"),
        defaults={"fingerprint": fingerprint},
    )
    if kept.fingerprint != fingerprint:
        raise Invalid("this was already used for a different message", ("messageId",))
    if not kept.task:
        kept.task = act()
        kept.save()
    return find(caller, str(kept.task.pk))


def _answer(caller: Caller, task: Task, fields: dict[str, Any]) -> Task:
    meeting = meetings.look(caller, str(task.pk))
    if not (waiting := reports.open_turns(meeting.state)):
        raise Conflict(f"No seat is waiting for a message. {meeting.standing.note}")
    if task.cancelled or task.state in OVER:
        raise Conflict("The task is over, and takes no more messages.")
    meetings.answer(caller, str(task.pk), parse(Answer, {"turn": waiting[0].id} | fields))
    return task


def cancel(caller: Caller, task_id: str) -> types.Task:
    """The session is paused and its calls are ended. It stays in the person's history."""
    row = find(caller, task_id)
    if not row.cancelled:
        if read(caller, task_id).status.state in OVER:
            raise errors.TaskNotCancelableError("The meeting is already over.")
        with transaction.atomic():
            for turn in submit(row.pk, Pause(), actor=caller.user).under_way:
                with suppress(Conflict):  # Stopping one turn may end another.
                    submit(row.pk, Stop(turn=turn.id), actor=caller.user)
            Task.objects.filter(pk=row.pk).update(cancelled=True)
    return read(caller, task_id)
