"""Channels, threads and private messages. A channel exists once somebody has written in it."""

from typing import Annotated

from django.db.models import Count, Max, Q, QuerySet
from pydantic import AfterValidator, Field

from moderator.networks.describe import entry_object
from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer, Nothing, Paged, Seq, action, page
from moderator.networks.visibility import known_member, visible, visible_entry
from moderator.networks.writing import Draft, write
from moot.core.errors import Invalid
from moot.core.values import Input, LongText, Name

NAME = "messaging"
GENERAL = "general"
_MOST_CHANNELS = 500

Channel = Annotated[Name, AfterValidator(lambda name: name.lower().lstrip("# ") or GENERAL)]


class Send(Input):
    text: LongText
    channel: Channel | None = Field(None, description=f"By default, “{GENERAL}”.")
    to: Name | None = Field(None, description="A member's name. It makes the message private.")
    parent: Seq | None = Field(None, description="The id of the message that this answers.")


class Read(Paged):
    channel: Channel | None = None
    thread: Seq | None = Field(None, description="The id of a thread's first message.")
    private_with: Name | None = Field(None, description="A member's name.")


def messages(member: Member) -> QuerySet[Entry]:
    return visible(member).filter(plugin=NAME)


def between(one: Member, other: Member) -> Q:
    return Q(author=one, to=other) | Q(author=other, to=one)


def message_object(entry: Entry) -> Answer:
    return entry_object(entry) | {"channel": entry.key or None}


@action("POST", "messages")
def send(member: Member, given: Send) -> Answer:
    """Post in a channel, answer a message, or write to one member in private."""
    parent = visible_entry(member, given.parent, plugin=NAME) if given.parent else None
    to = known_member(member, given.to) if given.to else None
    if parent and parent.to and not to:
        to = parent.to if parent.author == member else parent.author
    if given.channel and to:
        raise Invalid("a private message is in no channel", ("channel",))
    if parent and given.channel not in (None, parent.key):
        raise Invalid("an answer stays in its thread’s channel", ("channel",))
    channel = "" if to else parent.key if parent else given.channel or GENERAL
    draft = Draft(plugin=NAME, kind="message", text=given.text, key=channel, to=to, parent=parent)
    return message_object(write(member, draft))


@action("GET", "messages")
def read(member: Member, given: Read) -> Answer:
    """The messages that you may see, oldest first."""
    found = messages(member)
    if given.channel:
        found = found.filter(key=given.channel)
    if given.thread:
        found = found.filter(root=given.thread)
    if given.private_with:
        found = found.filter(between(member, known_member(member, given.private_with)))
    return page(found, given, message_object)


@action("GET", "channels")
def channels(member: Member, given: Nothing) -> Answer:
    """The channels in which you can see a message, with the latest first."""
    used = messages(member).exclude(key="").values_list("key")
    counted = used.annotate(count=Count("pk"), last=Max("seq")).order_by("-last")[:_MOST_CHANNELS]
    items = [{"name": name, "messages": count, "last": last} for name, count, last in counted]
    return {"items": items, "next": None}
