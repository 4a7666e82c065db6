"""The Messages tab: a channel, a thread or a private conversation, with the others beside it."""

from typing import Any

from django.db.models import Max, Q

from moderator.networks.models import Member
from moderator.networks.plugin import Nothing
from moderator.networks.plugins.messaging.actions import (
    GENERAL,
    NAME,
    Read,
    between,
    channels,
    messages,
)
from moderator.networks.rows import rows_of, window
from moderator.networks.visibility import known_member, visible_entry
from moderator.sessions.forms import number
from moot.core.values import parse

_MOST_LISTED = 30


def context(member: Member, query: dict[str, str]) -> dict[str, Any]:
    found = messages(member)
    place: dict[str, Any]
    if seq := number(query, "thread"):
        answered = visible_entry(member, seq, plugin=NAME)
        found = found.filter(root=answered.root)
        place = {"thread": answered, "answered": rows_of(member, [answered])[0]}
    elif name := query.get("with"):
        other = known_member(member, name)
        found = found.filter(between(member, other))
        place = {"other": other}
    elif "private" in query:
        found, place = found.filter(key=""), {"private": True}
    else:
        channel = parse(Read, {"channel": query.get("channel") or GENERAL}).channel
        found, place = found.filter(key=channel), {"channel": channel}
    shown = window(found, query)
    used = [each["name"] for each in channels.run(member, Nothing())["items"]]
    return place | {
        "window": shown,
        "rows": rows_of(member, shown.entries),
        "channels": sorted({GENERAL, place.get("channel", GENERAL), *used[:_MOST_LISTED]}),
        "more_channels": sorted(used[_MOST_LISTED:]),
        "partners": sorted({*_partners(member), *([other.name] if "other" in place else [])}),
    }


def _partners(member: Member) -> list[str]:
    """Those with whom it has most lately written in private."""
    private = messages(member).filter(Q(author=member) | Q(to=member), key="")
    pairs = private.values_list("author__name", "to__name").annotate(last=Max("seq"))
    return [
        to if author == member.name else author
        for author, to, _ in pairs.order_by("-last")[:_MOST_LISTED]
    ]
