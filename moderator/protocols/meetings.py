"""Convening, following and answering, whatever the protocol. Nothing here approves or steers."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from channels.db import DatabaseSyncToAsync
from django.db import transaction
from django.http import Http404

from moderator.accounts.models import User
from moderator.accounts.tokens import user_with_token
from moderator.protocols import reports
from moderator.sessions import log
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.lookout import keep_watch
from moderator.sessions.models import Session
from moderator.sessions.streams import Doubt, Hint, News, on_this_loop
from moderator.sessions.submit import Lineup, line_up, open_session, submit
from moot.catalog import ENGINE
from moot.core.errors import Conflict, NoToken
from moot.core.models import MANUAL
from moot.core.state import State
from moot.features.turn_controls import Answer

GONE = (Http404, Session.DoesNotExist)
REVOKED = "The token was revoked."

P = ParamSpec("P")
T = TypeVar("T")

# Not the sockets' one thread, since looking a model up can be slow. Nor the loop's own pool: Django
# needs that to end a request, and so to give back the connection that these may be waiting for.
_threads = ThreadPoolExecutor(8, thread_name_prefix="moot-protocols")


@dataclass(frozen=True)
class Caller:
    user: User
    origin: str  # for links to the page
    token: str | None = field(default=None, repr=False)
    # With no server, this process runs the turns of the sessions that the caller deals with.
    adopt: Callable[[Any], None] = lambda session_id: None


@dataclass(frozen=True)
class Meeting:
    """A session at one moment."""

    session: Session
    state: State
    origin: str

    @property
    def standing(self) -> reports.Standing:
        url = self.origin + self.session.get_absolute_url()
        return reports.standing(str(self.session.pk), url, self.state)

    @property
    def running(self) -> bool:
        return reports.status_of(self.state) == "running"

    def progress(self, after: int = 0) -> reports.Progress:
        return reports.progress(self.standing, self.state, after)

    def result(self) -> reports.Result:
        return reports.result(self.standing, self.state)


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    threaded = DatabaseSyncToAsync(work, thread_sensitive=False, executor=_threads)
    done: T = await threaded(*args, **kwargs)
    return done


def prepare(keys: dict[str, Any], my_seat: str | None = None) -> Lineup:
    """From a session file's keys. `my_seat` is made manual, and added if it is not there."""
    spec = ENGINE.parse_spec(keys)
    if my_seat:
        seats = {seat.name.casefold(): seat.model_dump(exclude_none=True) for seat in spec.seats}
        seats.setdefault(my_seat.casefold(), {"name": my_seat})["model"] = MANUAL
        spec = ENGINE.parse_spec(keys | {"seats": list(seats.values())})
    return line_up(spec)


@transaction.atomic
def convene(caller: Caller, lineup: Lineup) -> Meeting:
    """In a transaction, so that the session is adopted before a thread looks for its jobs."""
    return look(caller, str(open_session(lineup, actor=caller.user).pk))


def look(caller: Caller, session_id: str) -> Meeting:
    # A stream outlasts its request's check.
    if caller.token and not user_with_token(caller.token, assistants_too=True):
        raise NoToken(REVOKED)
    session = visible_session_or_404(caller.user, session_id)
    caller.adopt(session.pk)
    return Meeting(session, log.current_state(session), caller.origin)


def answer(caller: Caller, session_id: str, reply: Answer) -> Meeting:
    meeting = look(caller, session_id)
    turn = meeting.state.find_turn(reply.turn)
    if turn.call.model != MANUAL:
        raise Conflict(f"Turn {turn.id} is for {turn.call.model}. Only a manual seat is yours.")
    state = submit(meeting.session.pk, reply, actor=caller.user)
    return Meeting(meeting.session, state, caller.origin)


async def follow(
    caller: Caller, session_id: str, seconds: float | None
) -> AsyncGenerator[Meeting, None]:
    """The meeting now and after each change, until it is not running or the time is up."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    deadline = None if seconds is None else loop.time() + seconds
    meeting = await in_thread(look, caller, session_id)

    def is_news(hint: Hint) -> bool:
        return isinstance(hint, Doubt) or (isinstance(hint, News) and hint.head > meeting.state.seq)

    keep_watch()
    with on_this_loop(meeting.session.pk, lambda _: changed.set(), wanted=is_news):
        yield meeting
        changed.set()  # For a change that came before the subscription.
        while meeting.running and (deadline is None or loop.time() < deadline):
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await changed.wait()
            changed.clear()
            seen, meeting = meeting.state.seq, await in_thread(look, caller, session_id)
            if meeting.state.seq > seen:
                yield meeting
