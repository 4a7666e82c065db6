"""The one write path: lock the network, check, append, and hint after the commit."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from moderator.networks import loops, visibility
from moderator.networks.models import Entry, Member, Network
from moderator.networks.prepared import Prepared, insert, update
from moderator.networks.rights import no_such_network, require
from moderator.networks.spec import Right
from moderator.sessions.streams import Doubt, News, broadcaster
from moot.core.errors import Conflict, Forbidden, Invalid, TooLarge, TooMany

SYSTEM = "system"  # the plugin of what Moot itself tells a member
MOST_DATA = 20_000
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)
_COUNTS = ["minute_began", "this_minute", "day_began", "this_day", "seen_at"]

# SQLite's writers wait by sleeping longer and longer. In line here, each starts as the last ends.
_line = threading.RLock()


@dataclass(frozen=True, kw_only=True)
class Draft:
    plugin: str
    kind: str
    text: str = ""
    key: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    to: Member | None = None  # It makes the entry private, which takes the right to message.
    parent: Entry | None = None  # Whoever cannot see this will not see the new entry.
    right: Right | None = "post"
    talk: bool = True  # False for votes and revisions, which add no depth.
    told: Iterable[Member] | None = None  # By default the parent's, or else all who see it.


@Prepared
def _for_update(pk: UUID) -> QuerySet[Network]:
    return Network.objects.select_for_update(no_key=True).filter(pk=pk)


@contextmanager
def locked(network: Network) -> Iterator[Network]:
    """The network as it is now, with nobody else writing to it.

    A session's lock is taken before a network's, never after: do not `submit` in here.
    """
    lines_up = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _line if lines_up else nullcontext(), transaction.atomic():
        for current in _for_update(network.pk):
            yield current
            return
        raise no_such_network()


@contextmanager
def acting(member: Member) -> Iterator[Member]:
    """The member as it is now, with its network locked. It may have just been muted."""
    if getattr(member, "_acting", False):
        yield member
        return
    with locked(member.network) as network:
        [current] = visibility.with_group(member.pk)
        current.network = network
        vars(current)["_acting"] = True
        try:
            yield current
        finally:
            del vars(current)["_acting"]


def write(author: Member, draft: Draft) -> Entry:
    with acting(author) as author:
        require(author, "message" if draft.to and draft.right == "post" else draft.right)
        if draft.parent and not visibility.sees(author, draft.parent):
            raise Conflict("You can no longer see the entry that you answer.")
        if draft.to:
            _check_recipient(author, draft.to, draft.parent)
        _check_size(draft, author.network.spec.limits.size)
        depth = loops.depth_of(author, draft.parent) if draft.talk else None
        _spend(author)
        return _append(author.network, author, draft, depth)


def tell(
    member: Member,
    kind: str,
    text: str = "",
    data: Mapping[str, Any] | None = None,
    *,
    plugin: str = SYSTEM,
    key: str = "",
) -> Entry:
    """A private entry from Moot itself, which no limit holds back."""
    draft = Draft(plugin=plugin, kind=kind, text=text, key=key, data=data or {}, to=member)
    with locked(member.network) as network:
        return _append(network, None, draft, None)


def rights_changed(network: Network) -> None:
    """Under the lock. Sockets check their members again before they send anything more."""
    network.version += 1
    network.save(update_fields=["version"])
    pk = network.pk
    transaction.on_commit(lambda: broadcaster().announce(pk, Doubt()))


def _append(network: Network, author: Member | None, draft: Draft, depth: int | None) -> Entry:
    seq, parent = network.head + 1, draft.parent
    entry = Entry(
        network=network,
        seq=seq,
        plugin=draft.plugin,
        kind=draft.kind,
        key=draft.key,
        author=author,
        to=draft.to,
        parent=parent.seq if parent else None,
        root=parent.root if parent else seq,
        depth=depth,
        text=draft.text,
        data=dict(draft.data),
    )
    visibility.address(entry, parent, draft.told)
    insert(entry)
    network.head = seq
    update(network, "head")
    transaction.on_commit(lambda: broadcaster().announce(entry.network_id, News(seq)))
    return entry


def _check_recipient(author: Member, to: Member, parent: Entry | None) -> None:
    if not to.admitted:
        raise Conflict(f"{to.name} is not in this network now.")
    if author.group and not author.group.messages & visibility.bit_of(to):
        raise Forbidden(f"The group “{author.group.name}” may not write to {to.name} in private.")
    if parent and not visibility.sees(to, parent):
        raise Conflict(f"{to.name} cannot see the entry that you answer.")


def _check_size(draft: Draft, most: int) -> None:
    if len(draft.text) > most:
        raise TooLarge(f"The text has {len(draft.text):,} characters, and the limit is {most:,}.")
    if len(draft.key) > 300:
        raise TooLarge("An entry’s key may have at most 300 characters.")
    try:
        data = json.dumps(dict(draft.data), ensure_ascii=False, allow_nan=False)
        (draft.text + draft.key + data).encode()
    except ValueError:
        raise Invalid("some text is not valid Unicode, or some number is not finite") from None
    if "\0" in draft.text + draft.key or r"\u0000" in data.replace("\\\\", ""):
        raise Invalid("this contains a NUL character")
    if len(data) > MOST_DATA:
        raise TooLarge(f"An entry’s data may have at most {MOST_DATA:,} characters.")


def _spend(author: Member) -> None:
    now, limits = timezone.now(), author.network.spec.limits
    if now - author.minute_began >= _MINUTE:
        author.minute_began, author.this_minute = now, 0
    if now - author.day_began >= _DAY:
        author.day_began, author.this_day = now, 0
    if not author.is_moderator and author.this_minute >= (rate := author.rate or limits.rate):
        wait = author.minute_began + _MINUTE - now
        raise TooMany(f"Your rate limit is {rate:,} a minute.", wait.total_seconds())
    if author.kind != Member.Kind.PERSON and author.this_day >= limits.budget:
        limit = f"Your daily limit is {limits.budget:,} entries."
        raise TooMany(limit, (author.day_began + _DAY - now).total_seconds())
    author.this_minute += 1
    author.this_day += 1
    author.seen_at = now
    update(author, *_COUNTS)
