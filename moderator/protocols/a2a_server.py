"""A2A's JSON-RPC methods. The tasks are Moot's sessions."""

import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, NoReturn

from a2a import types
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.utils import errors
from a2a.utils.proto_utils import validate_proto_required_fields
from a2a.utils.task import validate_history_length

from moderator.protocols import a2a_listing, a2a_reports, a2a_tasks, meetings
from moderator.protocols.a2a_reports import OVER
from moderator.protocols.meetings import GONE, Caller, in_thread
from moderator.protocols.models import Task
from moot.core.errors import Invalid, Refusal

logger = logging.getLogger(__name__)
logging.getLogger("a2a").setLevel(logging.CRITICAL)  # It would log what it could not parse.


@contextmanager
def _answering(params: Any) -> Iterator[None]:
    """Checks what any request must hold, and turns whatever goes wrong into an A2A error."""
    try:
        validate_proto_required_fields(params)
        if hasattr(limited := getattr(params, "configuration", params), "history_length"):
            validate_history_length(limited)
        yield
    except errors.A2AError:
        raise
    except Invalid as refusal:
        raise errors.InvalidParamsError(str(refusal)) from None
    except Refusal as refusal:
        raise errors.UnsupportedOperationError(str(refusal)) from None
    except GONE:
        raise errors.TaskNotFoundError from None
    except Exception as error:  # The SDK would send its text, which may quote anything.
        logger.exception("An A2A call failed.")
        problem = f"Moot hit an error ({type(error).__name__}). See the server’s log."
        raise errors.InternalError(problem) from None


class Handler(RequestHandler):
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def on_message_send(self, params: types.SendMessageRequest, context: Any) -> types.Task:
        with _answering(params):
            task_id = str((await self._receive(params)).pk)
            task = await in_thread(a2a_tasks.read, self._caller, task_id)
            if params.configuration.return_immediately or task.status.state in OVER:
                return task
            async for meeting in meetings.follow(self._caller, task_id, None):
                last = meeting
            return await in_thread(a2a_tasks.as_of, self._caller, last)

    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: Any
    ) -> AsyncGenerator[Event]:
        with _answering(params):
            async with aclosing(self._events(await self._receive(params))) as events:
                async for event in events:
                    yield event

    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: Any
    ) -> AsyncGenerator[Event]:
        with _answering(params):
            if (await self.on_get_task(params, context)).status.state in OVER:
                raise errors.UnsupportedOperationError("The task is over. Read it with GetTask.")
            row = await in_thread(a2a_tasks.find, self._caller, params.id)
            async with aclosing(self._events(row)) as events:
                async for event in events:
                    yield event

    async def on_get_task(
        self, params: types.GetTaskRequest | types.SubscribeToTaskRequest, context: Any
    ) -> types.Task:
        with _answering(params):
            return await in_thread(a2a_tasks.read, self._caller, params.id)

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: Any
    ) -> types.ListTasksResponse:
        with _answering(params):
            return await in_thread(a2a_listing.page, self._caller, params)

    async def on_cancel_task(self, params: types.CancelTaskRequest, context: Any) -> types.Task:
        with _answering(params):
            return await in_thread(a2a_tasks.cancel, self._caller, params.id)

    async def on_get_extended_agent_card(self, params: Any, context: Any) -> NoReturn:
        raise errors.UnsupportedOperationError("The public card is the only one.")

    async def _no_push(self, params: Any, context: Any) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push

    async def _receive(self, params: types.SendMessageRequest) -> Task:
        if params.configuration.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        return await in_thread(a2a_tasks.receive, self._caller, params.message)

    async def _events(self, row: Task) -> AsyncGenerator[Event]:
        """The task, each finished turn from the first, the result, and how it ended."""
        caller, task_id, cursor = self._caller, str(row.pk), 0
        names: dict[str, Any] = {"task_id": task_id, "context_id": row.context}
        yield (task := await in_thread(a2a_tasks.read, caller, task_id))
        if task.status.state in OVER:  # Its message was sent again.
            return
        async with aclosing(meetings.follow(caller, task_id, None)) as moments:
            async for meeting in moments:
                while (progress := meeting.progress(cursor)).turns:
                    cursor = progress.cursor
                    for turn in progress.turns:
                        status = a2a_reports.said(row, turn)
                        yield types.TaskStatusUpdateEvent(**names, status=status)
        task = await in_thread(a2a_tasks.as_of, caller, meeting)
        for artifact in task.artifacts:
            yield types.TaskArtifactUpdateEvent(**names, artifact=artifact, last_chunk=True)
        yield types.TaskStatusUpdateEvent(**names, status=task.status)
