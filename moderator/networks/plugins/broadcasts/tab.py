"""The Broadcasts tab: needs and findings, with who was told and who joined in."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from moderator.networks.models import Entry, Member
from moderator.networks.plugins.broadcasts.actions import NAME, broadcasts
from moderator.networks.rows import Row, rows_of, window
from moderator.networks.visibility import in_feed, known_members, visible, visible_entry
from moderator.sessions.forms import number

_A_PAGE = 20
_MOST_INTERESTS = 12


class Reach(NamedTuple):
    row: Row
    told: list[str]
    joined: list[str]


def context(member: Member, query: dict[str, str]) -> dict[str, Any]:
    if seq := number(query, "thread"):
        thread = visible_entry(member, seq, plugin=NAME)
        shown = window(visible(member).filter(plugin=NAME, root=thread.root), query)
    else:
        thread, shown = None, window(broadcasts(member), query, _A_PAGE)
    roots = [entry.seq for entry in shown.entries if not entry.parent]
    replies = visible(member).filter(root__in=roots, plugin=NAME, kind="reply")
    joined = defaultdict[int, dict[str, None]](dict)
    for root, name in replies.values_list("root", "author__name"):
        joined[root][name] = None
    # A person's feed holds every broadcast, whatever their interests.
    agents = list(known_members(member).exclude(kind=Member.Kind.PERSON))
    reached = [
        Reach(row, _told(agents, row.entry), list(joined[row.entry.seq]))
        for row in rows_of(member, shown.entries)
    ]
    interests = Counter(each for agent in agents if agent.admitted for each in agent.interests)
    common = [interest for interest, _ in interests.most_common(_MOST_INTERESTS)]
    answered = thread and rows_of(member, [thread])[0]
    return {
        "thread": thread,
        "answered": answered,
        "window": shown,
        "reached": reached,
        "interests": common,
    }


def _told(agents: list[Member], entry: Entry) -> list[str]:
    others = (each for each in agents if not entry.parent and each.pk != entry.author_id)
    return [each.name for each in others if in_feed(each, entry)]
