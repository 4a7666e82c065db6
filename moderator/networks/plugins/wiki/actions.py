"""Pages, their history, and edits that never overwrite one another unseen."""

from typing import Annotated, Literal

from django.db.models import Count, Max
from pydantic import AfterValidator, Field

from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer, Cursor, Paged, Seq, action
from moderator.networks.plugins.wiki.revisions import (
    NAME,
    Stale,
    differences,
    follows,
    groups_that_see,
    key_of,
    latest_of,
    numbered,
    revision_object,
    revisions,
)
from moderator.networks.writing import Draft, write
from moot.core.errors import Absent, TooLarge
from moot.core.values import Input, Line, LongText

_LONGEST_TITLE = 100


def _short(title: str) -> str:
    if len(title) > _LONGEST_TITLE:
        raise ValueError(f"a title has at most {_LONGEST_TITLE} characters")
    return title


Title = Annotated[Line, AfterValidator(_short)]
PageText = Annotated[LongText, AfterValidator(lambda text: text.replace("\r\n", "\n"))]


class Pages(Paged):
    after: Cursor = Field(0, description="How many to skip.")


class Read(Input):
    title: Title


class History(Paged):
    title: Title


class Compare(Input):
    revision: Seq
    since: Seq | None = Field(None, description="By default, the revision that it began from.")


class Edit(Input):
    title: Title
    text: PageText = Field(description="The whole of the page.")
    base: Seq | None = Field(
        None, description="The id of the revision that you began from. None for a new page."
    )
    over: Seq | None = Field(None, description="The id of a later revision, to replace it.")
    merge: bool = Field(False, description="Keep later revisions' changes too, if none touch.")
    summary: Line | Literal[""] = ""


class Restore(Input):
    revision: Seq
    base: Seq = Field(description="The id of the page's latest revision.")


def _existing(member: Member, title: str) -> Entry:
    if latest := latest_of(member, key_of(title)):
        return latest
    raise Absent("There is no such page.")


def _page_object(member: Member, revision: Entry) -> Answer:
    return revision_object(revision) | {"readers": groups_that_see(member, revision)}


def _save(member: Member, text: str, began: Entry | None, **data: object) -> Answer:
    key = key_of(str(data["title"]))
    draft = Draft(
        plugin=NAME, kind="revision", key=key, text=text, data=data, parent=began, talk=False
    )
    return _page_object(member, write(member, draft))


@action("GET", "wiki/pages")
def pages(member: Member, given: Pages) -> Answer:
    """The wiki's pages that you may see, by title."""
    keys = revisions(member).values_list("key").annotate(last=Max("seq"), count=Count("pk"))
    end = given.after + given.limit
    found = list(keys.order_by("key")[given.after : end + 1])
    counts = {last: count for _, last, count in found[: given.limit]}
    items = [
        revision_object(latest, text=False) | {"revisions": counts[latest.seq]}
        for latest in revisions(member).filter(seq__in=counts).order_by("key")
    ]
    return {"items": items, "next": end if len(found) > given.limit else None}


@action("GET", "wiki/page")
def read(member: Member, given: Read) -> Answer:
    """A wiki page as it is now. Its id is the base for an edit."""
    return _page_object(member, _existing(member, given.title))


@action("GET", "wiki/revisions")
def history(member: Member, given: History) -> Answer:
    """A wiki page's revisions, newest first."""
    found = revisions(member).filter(key=_existing(member, given.title).key).reverse()
    earlier = list((found.filter(seq__lt=given.after) if given.after else found)[: given.limit + 1])
    items = [revision_object(each, text=False) for each in earlier[: given.limit]]
    return {"items": items, "next": items[-1]["id"] if len(earlier) > given.limit else None}


@action("GET", "wiki/revisions/{revision}")
def compare(member: Member, given: Compare) -> Answer:
    """One revision of a wiki page, and what it changed."""
    new = numbered(member, given.revision)
    old = revisions(member).filter(seq=new.parent or 0).first()
    if given.since:
        old = numbered(member, given.since, key=new.key)
    changes = differences(old.text if old else "", new.text)
    return _page_object(member, new) | {"since": old and old.seq, "changes": changes}


@action("POST", "wiki/revisions", right="post")
def edit(member: Member, given: Edit) -> Answer:
    """Make or change a wiki page. It is refused if the page has changed since your base."""
    if len(given.text) > (most := member.network.spec.limits.size):  # before it is compared
        raise TooLarge(f"The page has {len(given.text):,} characters, and the limit is {most:,}.")
    latest = latest_of(member, key := key_of(given.title))
    base = numbered(member, given.base, key=key) if given.base else None
    text = given.text
    if latest and latest != base:
        if given.over != latest.seq:
            stale = Stale(member, latest, base, text, merging=given.merge)
            if not (given.merge and (both := stale.merged)):
                raise stale
            text = both
        if follows(member, latest, base):
            base = latest
    if latest and latest == base and latest.text == text:
        return _page_object(member, latest)
    title = base.data["title"] if base else given.title
    return _save(member, text, base, title=title, summary=given.summary)


@action("POST", "wiki/revisions/{revision}/restore", right="post")
def restore(member: Member, given: Restore) -> Answer:
    """Make an earlier revision of a wiki page its latest again."""
    old = numbered(member, given.revision)
    base, latest = numbered(member, given.base, key=old.key), latest_of(member, old.key)
    if latest and latest != base:
        raise Stale(member, latest, base, None)
    if old == latest:
        return _page_object(member, old)
    summary = f"Restored revision {old.seq}"
    return _save(member, old.text, old, title=old.data["title"], summary=summary)
