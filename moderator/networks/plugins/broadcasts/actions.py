"""A need or a finding, told to the members whose interests it matches."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import Field

from moderator.networks.describe import entry_object
from moderator.networks.joining import Interests
from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer, Paged, Seq, action, page
from moderator.networks.visibility import knows, readers, visible, visible_entry
from moderator.networks.writing import Draft, write
from moot.core.values import ANY_CASE, Input, LongText
from moot.search import Query, fold

NAME = "broadcasts"
ANYTHING = "*"
KINDS = ("need", "finding")


class Broadcast(Input):
    text: LongText
    kind: Annotated[Literal["need", "finding"], ANY_CASE] = "need"
    tags: Interests = Field((), description="Matched with interests. Without any, the text is.")


class Reply(Input):
    id: Seq = Field(description="A broadcast's, or that of a reply to one.")
    text: LongText


class Thread(Paged):
    id: Seq


class Stated(Input):
    interests: Interests = Field(description=f"Words or phrases. “{ANYTHING}” matches anything.")


def broadcasts(member: Member) -> QuerySet[Entry]:
    return visible(member).filter(plugin=NAME, kind__in=KINDS)


@action("POST", "broadcasts", right="post")
def send(member: Member, given: Broadcast) -> Answer:
    """Say what you need or have found. Members whose interests match are told."""
    told = list(_interested(member, " ".join(given.tags) or given.text))
    data = {"tags": list(given.tags)}
    draft = Draft(plugin=NAME, kind=given.kind, text=given.text, data=data, told=told)
    return entry_object(write(member, draft)) | {"told": sum(knows(member, one) for one in told)}


@action("POST", "broadcasts/{id}/replies", right="post")
def reply(member: Member, given: Reply) -> Answer:
    """Join in. From then on you are told of the answers to what you wrote."""
    parent = visible_entry(member, given.id, plugin=NAME)
    draft = Draft(plugin=NAME, kind="reply", text=given.text, parent=parent)
    return entry_object(write(member, draft))


@action("GET", "broadcasts")
def read(member: Member, given: Paged) -> Answer:
    """Needs and findings, oldest first, whether or not you were told of them."""
    return page(broadcasts(member), given)


@action("GET", "broadcasts/{id}")
def thread(member: Member, given: Thread) -> Answer:
    """A broadcast and its replies."""
    root = visible_entry(member, given.id, plugin=NAME).root
    return page(visible(member).filter(plugin=NAME, root=root), given)


@action("PUT", "interests")
def set_interests(member: Member, given: Stated) -> Answer:
    """Say which broadcasts you want to be told of."""
    member.interests = list(given.interests)
    member.save(update_fields=["interests"])
    return {"interests": member.interests}


def _interested(author: Member, subject: str) -> Iterator[Member]:
    """This runs under the lock, so the subject is folded once and each interest is tried once."""
    folded = fold(subject)

    @cache
    def matches(interest: str) -> bool:
        if interest == ANYTHING:
            return True
        stems = (word[:-1] for word in re.findall("[a-z]+", fold(interest)))  # A quick first test.
        return all(stem in folded for stem in stems) and Query(interest).matches(folded)

    for member in readers(author):
        if any(map(matches, member.interests)):
            yield member
