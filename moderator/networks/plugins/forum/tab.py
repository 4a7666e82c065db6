"""The forum on the page: the list of topics, or one `thread`."""

from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugin import Answer
from moderator.networks.plugins.forum.actions import NAME, Thread, Topics, read, topics
from moderator.networks.rows import Row, rows_of
from moderator.networks.visibility import visible, visible_entry
from moderator.sessions.forms import number
from moot.core.values import parse

_A_PAGE = 50
_SORTS = {"score": "Top", "newest": "Newest", "oldest": "Oldest"}


def context(member: Member, query: dict[str, str]) -> dict[str, Any]:
    asked = {"after": number(query, "after"), "limit": _A_PAGE}
    if "thread" not in query:
        given = parse(Topics, asked | {"sort": query.get("sort", "score")})
        return topics.run(member, given) | _paging(given)
    answering = visible_entry(member, number(query, "thread"), plugin=NAME)
    replies = visible(member).filter(root=answering.root, kind="reply")
    if not query.keys() & {"after", "sort"}:
        before = replies.filter(seq__lt=number(query, "at") or answering.seq).count()
        asked["after"] = before - before % _A_PAGE
    given = parse(Thread, asked | {"post": answering.seq, "sort": query.get("sort", "oldest")})
    thread = read.run(member, given)
    return _paging(given) | {
        "answering": answering,
        "topic": thread["topic"],
        "opening": _with_rows(member, [thread["topic"]] if thread["topic"] else []),
        "replies": _with_rows(member, thread["items"]),
        "next": thread["next"],
    }


def _paging(given: Topics) -> dict[str, Any]:
    previous = max(given.after - given.limit, 0) if given.after else None
    return {"sort": given.sort, "sorts": _SORTS, "previous": previous}


def _with_rows(member: Member, posts: list[Answer]) -> list[tuple[Answer, Row]]:
    entries = visible(member).filter(seq__in=[post["id"] for post in posts])
    rows = {row.entry.seq: row for row in rows_of(member, list(entries))}
    return [(post, rows[post["id"]]) for post in posts if post["id"] in rows]
