"""Entries as a page shows them: a window of a long list, and who can see each."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from moderator.networks.models import Entry, Member
from moderator.networks.visibility import group_sees, known_members, sees, visible
from moderator.sessions.forms import number

_MOST_NAMED = 5


@dataclass(frozen=True)
class Window:
    entries: list[Entry]  # oldest first
    earlier: int | None  # the `before` that gives the window before this one
    latest: bool


@dataclass(frozen=True)
class Row:
    entry: Entry
    parent: Entry | None
    audience: list[str] | None  # besides the moderator. None is everyone.
    acknowledged: list[str]
    stopped: bool


def window(entries: QuerySet[Entry], query: dict[str, str], size: int = 50) -> Window:
    """The last entries, or those `before` one that the query names, or those around one `at`."""
    before = number(query, "before")
    if not before and (at := number(query, "at")):
        later = list(entries.filter(seq__gt=at).values_list("seq", flat=True)[:size])
        before = later[size // 2] if len(later) == size else 0
    found = list((entries.filter(seq__lt=before) if before else entries).reverse()[: size + 1])
    shown = found[:size][::-1]
    latest = not before or not entries.filter(seq__gte=before).exists()
    return Window(shown, shown[0].seq if len(found) > size else None, latest)


def rows_of(member: Member, entries: list[Entry]) -> list[Row]:
    seen, network = visible(member), member.network
    parents = {each.seq: each for each in seen.filter(seq__in={e.parent for e in entries})}
    acknowledged = defaultdict(list)
    acks = seen.filter(root__in={each.root for each in entries}, plugin="signals", kind="ack")
    of_these = acks.filter(parent__in=[each.seq for each in entries]).order_by()
    for parent, name in of_these.values_list("parent", "author__name"):
        acknowledged[parent].append(name)
    audiences = _audiences(member, entries)
    # Depth also counts entries that a member who reads only some groups must not learn of.
    deepest = network.spec.limits.depth if reads_all(member) else math.inf
    return [
        Row(
            entry,
            parents.get(entry.parent or 0),
            audiences.get(entry.seq),
            acknowledged[entry.seq],
            (entry.depth or 0) >= deepest,
        )
        for entry in entries
    ]


def reads_all(member: Member) -> bool:
    return not member.group or member.network.spec.groups[member.group.name].read is True


def some_of(names: Iterable[str]) -> list[str]:
    every = list(names)
    rest = len(every) - _MOST_NAMED
    return every if rest <= 1 else [*every[:_MOST_NAMED], f"{rest:,} others"]


def _audiences(member: Member, entries: list[Entry]) -> dict[int, list[str]]:
    """The groups that see each entry, and those in its thread who do though their group does not.

    An entry that every group sees is left out.
    """
    groups = list(member.network.groups.all())
    readers = {entry.seq: [g for g in groups if group_sees(g, entry)] for entry in entries}
    confined = [entry for entry in entries if len(readers[entry.seq]) < len(groups)]
    talk = visible(member).filter(root__in={each.root for each in confined}, depth__isnull=False)
    parties = defaultdict[int, set[int | None]](set)
    for root, author, to in talk.order_by().values_list("root", "author", "to").distinct():
        parties[root] |= {author, to}
    known = known_members(member).in_bulk(set().union(*parties.values()) - {None})

    def audience(entry: Entry) -> list[str]:
        others = (each for pk, each in known.items() if pk in parties[entry.root] and each.group)
        insiders = (o for o in others if o.group not in readers[entry.seq] and sees(o, entry))
        named = some_of("you" if each == member else each.name for each in insiders)
        return [*(group.name for group in readers[entry.seq]), *named]

    return {entry.seq: audience(entry) for entry in confined}
