"""The one rule for who sees what.

A member sees an entry if it sees the entry's parent, and wrote the entry, was sent it, or reads
its author's group. The moderator sees everything. So that no query walks up a thread, an entry
holds the groups that wrote it and its ancestors (`sources`), all of which a reader must read, and
the members who see it without that (`insiders`). `visible` and `sees` are the same test, in SQL
and in Python.

Of those who see an entry, only some may be `told` of it: a feed does not wake an agent for a
broadcast outside its interests, or for other members' ballots.
"""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import Exact

from moderator.networks.models import Entry, Group, Member
from moderator.networks.prepared import Prepared
from moot.core.errors import Absent
from moot.search import fold

MODERATOR = 1
PRIVATE = 1 << 62  # a source that no group reads
EVERYONE = PRIVATE - 1
LAST_SEQ = 2**31 - 1


def visible(member: Member) -> QuerySet[Entry]:
    """Oldest first."""
    entries = Entry.objects.filter(network=member.network_id)
    if not member.is_moderator:
        by_group = Exact(F("sources").bitand(_unread(member)), 0)
        entries = entries.filter(Q(by_group) | Q(insiders__contains=_mark(member)))
    return entries.select_related("author", "to").order_by("seq")


def sees(member: Member, entry: Entry) -> bool:
    return _reads(member, entry.sources) or _mark(member) in entry.insiders


def group_sees(group: Group, entry: Entry) -> bool:
    """Whether one who joined it now would."""
    return sees(Member(group=group), entry)


def feed(member: Member) -> QuerySet[Entry]:
    if member.kind == Member.Kind.PERSON:
        return visible(member)
    return visible(member).filter(Q(told="") | Q(told__contains=_mark(member)))


def in_feed(member: Member, entry: Entry) -> bool:
    told = not entry.told or member.kind == Member.Kind.PERSON or _mark(member) in entry.told
    return told and sees(member, entry)


def few_told(entry: Entry) -> set[int] | None:
    """Unless it is None, no agent but these has the entry in its feed."""
    marks = entry.told or (entry.insiders if entry.sources & PRIVATE else None)
    return None if marks is None else _ids(marks)


@Prepared
def _entry(network: UUID, seq: int) -> QuerySet[Entry]:
    return Entry.objects.filter(network=network, seq=seq)


@Prepared
def with_group(pk: int) -> QuerySet[Member]:
    return Member.objects.filter(pk=pk).select_related("group")


def visible_entry(member: Member, seq: int, **having: Any) -> Entry:
    """`having` narrows it down, as in `plugin="forum"` or `kind__in=("post", "reply")`."""
    for entry in _entry(member.network_id, seq) if 0 < seq <= LAST_SEQ else ():
        if sees(member, entry) and all(_has(entry, *each) for each in having.items()):
            return entry
    raise Absent("There is no such entry.")


def known_members(member: Member) -> QuerySet[Member]:
    """Itself, the moderator, and those whom it reads or may write to."""
    members = Member.objects.filter(network=member.network_id)
    if member.group:
        reach = member.group.reads | member.group.messages if member.admitted else 0
        members = members.alias(reached=F("group__bit").bitand(reach)).filter(
            Q(reached__gt=0, status__in=[Member.Status.ACTIVE, Member.Status.MUTED])
            | Q(pk=member.pk)
            | Q(group=None)
        )
    return members.select_related("group", "network").order_by("pk")


def knows(member: Member, other: Member) -> bool:
    """Whether one who has been admitted is among its `known_members`."""
    return not member.group or bool((member.group.reads | member.group.messages) & bit_of(other))


def readers(author: Member) -> list[Member]:
    """The others who would see a new thread of its."""
    members = Member.objects.filter(network=author.network_id).select_related("group")
    others = members.exclude(pk=author.pk).only("status", "interests", "group")
    return [member for member in others if _reads(member, bit_of(author))]


def known_member(member: Member, name: str) -> Member:
    for found in known_members(member).filter(folded=fold(name.strip()[:200])):
        return found
    raise Absent("There is no such member.")


def bit_of(member: Member) -> int:
    return member.group.bit if member.group else MODERATOR


def address(entry: Entry, parent: Entry | None, told: Iterable[Member] | None) -> None:
    """Work out who sees a new entry. Its author and its recipient are known to see its parent."""
    own = PRIVATE if entry.to else bit_of(entry.author) if entry.author else MODERATOR
    parties = {member.pk for member in (entry.author, entry.to) if member}
    entry.sources = own | (parent.sources if parent else 0)
    insiders = set(parties)
    if parent and not entry.to and entry.sources | MODERATOR != own | MODERATOR:
        for pk in _ids(parent.insiders) - parties:
            [earlier] = with_group(pk)
            if _reads(earlier, own) and not _reads(earlier, entry.sources):
                insiders.add(pk)
    entry.insiders = _marks(insiders)
    if told is not None:
        entry.told = _marks(parties | {member.pk for member in told}) or ","
    elif parent and parent.told:
        entry.told = _marks(parties | _ids(parent.told))


def _has(entry: Entry, field: str, wanted: Any) -> bool:
    name = field.removesuffix("__in")
    return getattr(entry, name) in ([wanted] if name == field else wanted)


def _unread(member: Member) -> int:
    return ~member.group.reads if member.group and member.admitted else -1


def _reads(member: Member, sources: int) -> bool:
    return member.is_moderator or not sources & _unread(member)


def _mark(member: Member) -> str:
    return f",{member.pk},"


def _marks(ids: set[int]) -> str:
    return f",{','.join(map(str, sorted(ids)))}," if ids else ""


def _ids(marks: str) -> set[int]:
    return {int(pk) for pk in marks.split(",") if pk}
