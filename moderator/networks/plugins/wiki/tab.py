"""The wiki on the page: the list, a page, its `history`, a `revision`, or the form to `edit`."""

from typing import Any

from moderator.networks.models import Member
from moderator.networks.plugins.wiki import actions
from moderator.networks.plugins.wiki.actions import Compare, History, Pages, Read
from moderator.networks.plugins.wiki.revisions import (
    differences,
    follows,
    groups_that_see,
    key_of,
    latest_of,
    numbered,
)
from moderator.sessions.forms import number
from moot.core.values import parse

_A_PAGE = 100


def context(member: Member, query: dict[str, str]) -> dict[str, Any]:
    paged = {"after": number(query, "after"), "limit": _A_PAGE}
    if seq := number(query, "revision") or number(query, "at"):
        shown = actions.compare.run(member, Compare(revision=seq))
        latest = latest_of(member, key_of(shown["title"]))
        return {"view": "revision", "title": shown["title"], "shown": shown, "latest": latest}
    if "edit" in query:
        return _editor(member, number(query, "edit"), query.get("key", ""))
    if "key" not in query:
        return {"view": "pages", **paged, **actions.pages.run(member, parse(Pages, paged))}
    shown = actions.read.run(member, parse(Read, {"title": query["key"]}))
    about = {"title": shown["title"], "shown": shown}
    if "history" in query:
        asked = parse(History, paged | {"title": query["key"]})
        return {"view": "history", **about, **paged, **actions.history.run(member, asked)}
    return {"view": "page", **about}


def _editor(member: Member, seq: int, title: str) -> dict[str, Any]:
    """The address names the base, so that the page's live updates cannot move it."""
    base = numbered(member, seq) if seq else None
    title = base.data["title"] if base else parse(Read, {"title": title}).title
    editor = {"view": "edit", "title": title, "base": base}
    heir_of, latest = base, latest_of(member, key_of(title))
    if latest and latest != base:
        in_line = follows(member, latest, base)
        changes = differences(base.text if base else "", latest.text)
        editor |= {"later": latest, "changes": changes, "may_merge": base and in_line}
        heir_of = latest if in_line else base
    return editor | {"readers": groups_that_see(member, heir_of) if heir_of else None}
