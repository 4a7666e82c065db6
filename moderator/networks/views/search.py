"""Searching a network, and taking it away as a file."""

from collections.abc import Iterable
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from moderator.networks import exports
from moderator.networks.calling import call
from moderator.networks.models import Member
from moderator.networks.plugin import Answer
from moderator.networks.plugins.signals.actions import ACK
from moderator.networks.views.forms import query_of
from moderator.networks.views.shell import member_of, shell, tabs_of, waiting
from moderator.sessions.forms import query_number
from moot.core.words import plain
from moot.search import Query

_A_PAGE = 50
_MOST_PASSES = 5  # One search reads only so many entries.


@require_GET
def page(request: HttpRequest, network_id: str) -> HttpResponse:
    member = member_of(request, network_id)
    if not member.admitted:
        return waiting(request, member)
    words = " ".join(query_of(request).get("q", "").split())[:200]
    entries: list[Answer] = []
    after = query_number(request, "after") if words else None
    for _ in range(_MOST_PASSES):
        if after is not None and (wanted := _A_PAGE - len(entries)):
            answer = call(member, "search.find", {"q": words, "after": after, "limit": wanted})
            entries, after = entries + answer["items"], answer["next"]
    context = {"words": words, "found": found_rows(member, entries, words), "after": after}
    return shell(request, member, "networks/search.html", context, title="Search")


@require_GET
def export(request: HttpRequest, network_id: str, kind: str) -> HttpResponse:
    return exports.as_a_file(member_of(request, network_id), kind, query_number(request, "after"))


def found_rows(member: Member, entries: Iterable[Answer], words: str = "") -> list[Answer]:
    tabs, query = {tab.plugin: tab.url for tab in tabs_of(member)}, Query(words)
    return [
        entry | {"url": _link(entry, tabs), "excerpt": query.excerpt(plain(entry["text"]))}
        for entry in entries
    ]


def _link(entry: Answer, tabs: dict[str, str]) -> str | None:
    """A plugin's tab finds an entry by its thread or by its key, whichever it goes by."""
    if entry["plugin"] not in tabs or entry["kind"] == ACK:  # An ack may be in any tab's thread.
        return None
    place = urlencode({"thread": entry["thread"], "key": entry["key"], "at": entry["id"]})
    return f"{tabs[entry['plugin']]}?{place}#e{entry['id']}"
