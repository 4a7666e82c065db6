"""Who is behind the request or the socket in hand, by id, for the server's log."""

from contextvars import ContextVar
from typing import Literal

# The dictionary is shared, since a view runs in a copy of its request's context.
_actor: ContextVar[dict[str, int]] = ContextVar("actor")


def begin() -> None:
    _actor.set({})


def note(kind: Literal["user", "agent"], pk: int) -> None:
    _actor.get({})[kind] = pk


def noted() -> dict[str, int]:
    return _actor.get({})
