"""What a wiki page is where groups cannot read each other.

A revision's parent is the revision that its text began from, so whoever cannot see some words
cannot see a later revision that carries them. Revisions therefore form a tree, and a page is the
latest one that its reader may see. Nothing here looks at any other.
"""

import unicodedata
from functools import cached_property
from itertools import pairwise

from django.db.models import QuerySet

from moderator.networks.describe import entry_object
from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer
from moderator.networks.visibility import group_sees, visible, visible_entry
from moot.core.errors import Conflict
from moot.manuscripts.changes import applied, changes_between, word_diff

NAME = "wiki"


def key_of(title: str) -> str:
    return unicodedata.normalize("NFC", title.casefold())


def revisions(member: Member) -> QuerySet[Entry]:
    return visible(member).filter(plugin=NAME)


def latest_of(member: Member, key: str) -> Entry | None:
    return revisions(member).filter(key=key).last()


def numbered(member: Member, seq: int, **having: object) -> Entry:
    return visible_entry(member, seq, plugin=NAME, **having)


def follows(member: Member, later: Entry, base: Entry | None) -> bool:
    """If it does not, each of the two may have readers who must not see the other's words."""
    if not base:
        return True
    between = revisions(member).filter(root=base.root, seq__gt=base.seq)
    parents = dict(between.values_list("seq", "parent"))
    seq: int | None = later.seq
    while seq in parents:
        seq = parents[seq]
    return seq == base.seq


def revision_object(revision: Entry, *, text: bool = True) -> Answer:
    entry = entry_object(revision)
    about = {key: entry[key] for key in ("id", "author", "at")} | {"base": revision.parent}
    return about | dict(revision.data) | ({"text": revision.text} if text else {})


def groups_that_see(member: Member, revision: Entry) -> list[str]:
    groups = member.network.groups.all()
    return [group.name for group in groups if group_sees(group, revision)]


def differences(old: str, new: str) -> list[Answer]:
    return [{"change": change, "text": text} for change, text in word_diff(old, new)]


def three_way(base: str, ours: str, theirs: str) -> str | None:
    """Both sets of changes, unless they touch."""
    changes = sorted({*changes_between(base, ours), *changes_between(base, theirs)})
    if any(first.end >= second.start for first, second in pairwise(changes)):
        return None
    return applied(base, changes)


class Stale(Conflict):
    """The page has a later revision than the one that the member knew of."""

    def __init__(
        self,
        member: Member,
        latest: Entry,
        base: Entry | None,
        text: str | None,
        *,
        merging: bool = False,
    ) -> None:
        """`text` is None for a restoring. With `merging`, raise it only if nothing is `merged`."""
        self._latest, self._began, self._text = latest, base.text if base else "", text
        self._retry, advice = {"base": latest.seq}, "Read it, then try again."
        if base and text is not None and not follows(member, latest, base):
            self._retry, self._text = {"base": base.seq, "over": latest.seq}, None
            advice = "It did not begin from your base, so keep that base, and save over it."
        who = latest.author.name if latest.author else "Moot"
        cause = "The two sets of changes cannot be merged. " if merging else ""
        super().__init__(
            f"{cause}Nothing was saved, because {who} has written revision {latest.seq} of this "
            f"page, and this would undo it. {advice}"
        )

    @cached_property
    def merged(self) -> str | None:
        return self._text and three_way(self._began, self._text, self._latest.text)

    def details(self) -> Answer:
        """Comparing long texts takes time, so ask once the network's lock is let go."""
        return {
            "retry": self._retry,
            "merged": self.merged,
            "latest": revision_object(self._latest),
            "changes": differences(self._began, self._latest.text),
        }
