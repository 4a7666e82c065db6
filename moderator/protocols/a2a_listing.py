"""A page of a caller's tasks, the last changed first."""

from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from a2a import types
from a2a.utils.errors import TaskNotFoundError
from django.core import signing
from django.db.models import F, Q, QuerySet

from moderator.protocols import a2a_tasks
from moderator.protocols.a2a_reports import OVER
from moderator.protocols.meetings import GONE, Caller
from moderator.protocols.models import Task
from moot.core.errors import Invalid
from moot.plugins import NotInstalled

_PAGE, _LARGEST_PAGE = 50, 100
_SALT = "a2a tasks"


def page(caller: Caller, asked: types.ListTasksRequest) -> types.ListTasksResponse:
    size = asked.page_size if asked.HasField("page_size") else _PAGE
    if not 0 < size <= _LARGEST_PAGE:
        raise Invalid(f"a page holds 1 to {_LARGEST_PAGE} tasks", ("pageSize",))
    later = _after(asked.page_token) if asked.page_token else Q()
    tasks = _filtered(caller, asked).order_by("-session__updated_at", "pk")
    places = list(tasks.filter(later).values_list("session__updated_at", "pk")[: size + 1])
    token = ""
    if len(places) > size:
        token = signing.dumps([str(value) for value in places[size - 1]], salt=_SALT)
    return types.ListTasksResponse(
        tasks=_read(caller, [pk for _, pk in places[:size]]),
        next_page_token=token,
        page_size=size,
        total_size=tasks.count(),
    )


def _read(caller: Caller, ids: Iterable[UUID]) -> list[types.Task]:
    """Less any that has just been deleted, or whose format is no longer installed."""
    tasks = []
    for pk in ids:
        with suppress(TaskNotFoundError, NotInstalled, *GONE):
            tasks.append(a2a_tasks.read(caller, str(pk)))
    return tasks


def _filtered(caller: Caller, asked: types.ListTasksRequest) -> QuerySet[Task]:
    tasks = a2a_tasks.own(caller)
    if asked.context_id:
        tasks = tasks.filter(context=a2a_tasks.identifier(asked.context_id, "contextId"))
    if asked.HasField("status_timestamp_after"):
        tasks = tasks.filter(session__updated_at__gte=asked.status_timestamp_after.ToJsonString())
    if asked.status:
        behind = tasks.exclude(state__in=OVER).filter(seq__lt=F("session__head"))
        _read(caller, behind.values_list("pk", flat=True))
        tasks = tasks.filter(state=asked.status)
    return tasks


def _after(token: str) -> Q:
    """A place in the order, and not a count, so that a new task shifts no page."""
    try:
        changed, pk = signing.loads(token, salt=_SALT)
    except signing.BadSignature:
        raise Invalid("this is not a token that Moot gave", ("pageToken",)) from None
    return Q(session__updated_at__lt=changed) | Q(session__updated_at=changed, pk__gt=pk)
