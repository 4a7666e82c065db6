"""One reader for all of this process's sockets on a network. The database is the truth."""

import asyncio
import json
import logging
from collections import deque
from contextlib import suppress
from contextvars import Context
from datetime import datetime
from functools import partial
from typing import Protocol
from uuid import UUID

from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from moderator.networks import gate
from moderator.networks.describe import entry_object
from moderator.networks.models import Entry, Member, Network
from moderator.networks.prepared import Prepared
from moderator.networks.rights import current_members
from moderator.networks.sockets import presence, threads
from moderator.networks.sockets.batches import Batches
from moderator.networks.sockets.passes import Pass
from moderator.networks.visibility import few_told, in_feed
from moderator.sessions.handshake import GONE, REVOKED, TRY_AGAIN
from moderator.sessions.streams import on_this_loop

AT_ONCE = 200
_POLL_SECONDS = 1.0  # for hints that were lost, and for writes by other embedded processes
_REST_SECONDS = 0.01  # so that a burst of entries is read together
_PEOPLE_A_POLL = 25
_FRAMES_AT_A_STRETCH = 200

logger = logging.getLogger(__name__)


class Socket(Protocol):
    pass_: Pass
    cursor: int
    live: bool  # It has caught up with the hub, which sends it the rest.

    async def send(self, text: str) -> None: ...
    async def close(self, code: int) -> None: ...


@Prepared
def _news(network: UUID, after: int) -> QuerySet[Entry]:
    new = Entry.objects.filter(network=network, seq__gt=after).order_by("seq")
    return new.select_related("author", "to")[:AT_ONCE]


@Prepared
def _network(pk: UUID) -> QuerySet[Network]:
    return Network.objects.filter(pk=pk)


def entry_frame(entry: Entry) -> str:
    return json.dumps({"type": "entry", "seq": entry.seq, "entry": entry_object(entry)})


def _read_again(network: Network, members: set[int]) -> dict[int, Member]:
    found = current_members().select_related(None).select_related("group").in_bulk(members)
    for member in found.values():
        member.network = network
    return found


class Hub:
    _running: dict[UUID, "Hub"] = {}

    def __init__(self, network: Network) -> None:
        self.cursor, self.version = network.head, network.version
        self.sockets: dict[int, list[Socket]] = {}  # by member
        self.batches = Batches(network)
        self._pk = network.pk
        self._people: set[int] = set()
        self._doubtful = False  # whether a socket holds rights from before `version`
        self._gone: set[int] = set()  # since the last poll
        self._away: dict[int, datetime] = {}  # since when, until they are given up for lost
        self._unchecked = deque[Socket]()
        self._hinted = asyncio.Event()
        self._task = asyncio.create_task(self._run(), context=Context())

    @classmethod
    def of(cls, network: Network) -> "Hub":
        if network.pk not in cls._running:
            cls._running[network.pk] = cls(network)
        return cls._running[network.pk]

    def add(self, socket: Socket) -> None:
        member = socket.pass_.member
        self.sockets.setdefault(member.pk, []).append(socket)
        self._gone.discard(member.pk)
        self._away.pop(member.pk, None)
        if member.kind == Member.Kind.PERSON:
            self._people.add(member.pk)
        if member.network.version < self.version:
            self._doubtful = True
            self._hinted.set()

    def remove(self, socket: Socket) -> None:
        if socket in (own := self.sockets.get(pk := socket.pass_.member.pk, [])):
            own.remove(socket)
            if not own:
                del self.sockets[pk]
                self._gone.add(pk)
                self._away[pk] = timezone.now()

    def _everyone(self) -> list[Socket]:
        return [socket for own in self.sockets.values() for socket in own]

    async def _run(self) -> None:
        hinted, following = self._hinted, asyncio.create_task(self._follow())
        try:
            with on_this_loop(
                self._pk, lambda _: hinted.set(), wanted=lambda _: not hinted.is_set()
            ):
                hinted.set()
                while self.sockets or self._away:
                    await asyncio.sleep(_POLL_SECONDS)
                    hinted.set()
                    with suppress(Error):
                        await self._note_presence()
                        await self._check_people()
        finally:
            following.cancel()
            del self._running[self._pk]

    async def _follow(self) -> None:
        while await self._hinted.wait():
            self._hinted.clear()
            try:
                await self._fan_out()
            except Exception as error:
                if not isinstance(error, Error):  # The keeper reports an outage.
                    logger.exception("Closing a network’s sockets, which can reconnect.")
                for socket in self._everyone():
                    await socket.close(TRY_AGAIN)
            await asyncio.sleep(_REST_SECONDS)

    async def _fan_out(self) -> None:
        entries, network = await threads.fanning_out(self._look)
        if not network:
            for socket in self._everyone():
                await socket.close(GONE)
            return
        self._doubtful |= network.version > self.version
        self.version = network.version
        while self._doubtful:  # More may arrive while these are read.
            self._doubtful = False
            stale = [s for s in self._everyone() if s.pass_.member.network.version < self.version]
            wanted = {socket.pass_.member.pk for socket in stale}
            members = await threads.fanning_out(partial(_read_again, network, wanted))
            for socket in stale:
                await self._renew(socket, members.get(socket.pass_.member.pk))
        if entries:
            self.cursor = entries[-1].seq
            await self._deliver(entries)
        if self.cursor < network.head:
            self._hinted.set()

    def _look(self) -> tuple[list[Entry], Network | None]:
        """Rights are read after the entries, so nothing goes out on rights older than itself."""
        return _news(self._pk, self.cursor), next(iter(_network(self._pk)), None)

    async def _deliver(self, entries: list[Entry]) -> None:
        """Socket by socket, so that each gets its frames in one write."""
        due: dict[Socket, list[str]] = {}
        for entry in entries:
            few, frame, reached = few_told(entry), entry_frame(entry), 0
            for pk in self.sockets if few is None else few | self._people:
                for socket in self.sockets.get(pk, ()):
                    is_new = socket.live and entry.seq > socket.cursor
                    if is_new and in_feed(socket.pass_.member, entry):
                        due.setdefault(socket, []).append(frame)
                        reached += 1
            if entry.author and entry.author.digest:
                gate.allowance_of(entry.author.digest).owe(reached * gate.FRAME_COSTS)
        unbroken = 0
        for socket, frames in due.items():
            for frame in frames:
                await socket.send(frame)
            if (unbroken := unbroken + len(frames)) > _FRAMES_AT_A_STRETCH:
                unbroken = 0
                await asyncio.sleep(0)

    async def _renew(self, socket: Socket, member: Member | None) -> None:
        if member and member.digest == socket.pass_.member.digest:
            socket.pass_.member = member
            if member.kind == Member.Kind.PERSON:
                await socket.send('{"type": "changed"}')
        else:
            await socket.close(REVOKED)

    async def _note_presence(self) -> None:
        gone, self._gone = self._gone, set()
        await threads.arriving(partial(presence.keep_up, self._pk, set(self.sockets), gone))
        too_long = timezone.now() - presence.GRACE
        if lost := {pk: since for pk, since in self._away.items() if since < too_long}:
            self._away = {pk: since for pk, since in self._away.items() if pk not in lost}
            await threads.acting(partial(presence.lost.send_robust, Member, members=lost))

    async def _check_people(self) -> None:
        """A person's sign-in or token can end with no change to the network."""
        if not self._unchecked:
            self._unchecked.extend(each for each in self._everyone() if each.pass_.grounds)
        for _ in range(min(len(self._unchecked), _PEOPLE_A_POLL)):
            if not await threads.arriving((socket := self._unchecked.popleft()).pass_.holds):
                await socket.close(REVOKED)
