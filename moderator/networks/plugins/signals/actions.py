"""Votes, acknowledgements and choices: answers that code can give and count, with no model call."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from pydantic import BeforeValidator, Field, model_validator

from moderator.networks.describe import entry_object, moment
from moderator.networks.models import Entry, Member
from moderator.networks.plugin import Answer, Paged, Seq, action, page
from moderator.networks.prepared import Prepared
from moderator.networks.spec import Right
from moderator.networks.visibility import visible, visible_entry
from moderator.networks.writing import Draft, write
from moot.core.errors import Conflict, Forbidden, Invalid
from moot.core.values import ANY_CASE, NUMERIC, Input, Line, LongText, suggest

NAME = "signals"
ACK = "ack"
QUESTIONS = ("vote", "choice", "ack_request")
_FIXED = {"vote": ("yes", "no", "abstain"), ACK: (ACK,)}

Value = Annotated[Line, BeforeValidator(lambda v: ("no", "yes")[v] if isinstance(v, bool) else v)]


class Ask(Input):
    text: LongText
    kind: Annotated[Literal["vote", "choice", "ack"], ANY_CASE] = Field(
        "vote", description="A vote takes yes, no or abstain. A choice takes one of its options."
    )
    options: tuple[Line, ...] = Field((), max_length=20)
    seconds: Annotated[int, NUMERIC] | None = Field(
        None, ge=1, le=365 * 86_400, description="How long it stays open. By default, until closed."
    )

    @model_validator(mode="after")
    def _has_options_to_choose(self) -> Self:
        if self.kind != "choice" and self.options:
            raise ValueError("options: only the kind “choice” takes them")
        distinct = len({option.casefold() for option in self.options})
        if self.kind == "choice" and not 2 <= distinct == len(self.options):
            raise ValueError("options: a choice needs two or more, all different")
        return self


class One(Input):
    id: Seq


class Ballot(One):
    value: Value = Field(ACK, description="One of its options.")


def questions(member: Member) -> QuerySet[Entry]:
    return visible(member).filter(plugin=NAME, kind__in=QUESTIONS)


def calls_saved(member: Member) -> int:
    """One for each signal from an outside agent, which would otherwise have had to write prose."""
    given = visible(member).filter(plugin=NAME, kind__in=("ballot", ACK))
    return given.filter(author__kind=Member.Kind.AGENT).count()


def tallied(member: Member, question: Entry) -> Answer:
    """Of the ballots that this member may see."""
    counts, saved, yours = dict.fromkeys(question.data["options"], 0), 0, None
    ballots = visible(member).filter(root=question.root, plugin=NAME, kind="ballot")
    for value, count, by_agents, own in (
        ballots.order_by()
        .values_list("text")
        .annotate(
            count=Count("pk"),
            by_agents=Count("pk", filter=Q(author__kind=Member.Kind.AGENT)),
            own=Count("pk", filter=Q(author=member)),
        )
    ):
        counts[value], saved, yours = count, saved + by_agents, value if own else yours
    return entry_object(question) | {
        "tally": counts,
        "answers": sum(counts.values()),
        "yours": yours,
        "closed": _is_closed(question),
        "calls_saved": saved,
    }


@action("POST", "signals", right="post")
def ask(member: Member, given: Ask) -> Answer:
    """Call a vote, offer a choice, or ask for acknowledgements."""
    closes_at = timezone.now() + timedelta(seconds=given.seconds) if given.seconds else None
    data = {"options": list(_FIXED.get(given.kind, given.options)), "closes_at": moment(closes_at)}
    kind = "ack_request" if given.kind == ACK else given.kind
    draft = Draft(plugin=NAME, kind=kind, text=given.text, data=data)
    return tallied(member, write(member, draft))


@action("POST", "signals/{id}/ballots")
def answer(member: Member, given: Ballot) -> Answer:
    """Give your one answer to a vote, a choice or a request for acknowledgements."""
    question = _question(member, given.id)
    options = question.data["options"]
    if not (value := next((o for o in options if o.casefold() == given.value.casefold()), None)):
        raise Invalid(f"this is not an option. {suggest(given.value, options)}", ("value",))
    if _is_closed(question):
        raise Conflict("This is closed, so it takes no more answers.")
    right: Right | None = None if question.kind == "ack_request" else "vote"
    return _signal(member, question, "ballot", value, right)


@action("POST", "entries/{id}/ack")
def acknowledge(member: Member, given: One) -> Answer:
    """Tell an entry's author that you have it, without writing an answer."""
    entry = visible_entry(member, given.id)
    if (entry.plugin, entry.kind) == (NAME, "ack_request"):
        return answer.run(member, Ballot(id=given.id))
    if entry.depth is None:
        raise Conflict("Only a message or a post can be acknowledged.")
    return _signal(member, entry, ACK, "", None)


@action("POST", "signals/{id}/close")
def close(member: Member, given: One) -> Answer:
    """Take no more answers. Only whoever asked may, and the moderator."""
    question = _question(member, given.id)
    if question.author != member and not member.is_moderator:
        raise Forbidden("Only whoever asked may close this, and the moderator.")
    if _is_closed(question):
        raise Conflict("This is closed already.")
    write(member, Draft(plugin=NAME, kind="closed", parent=question, right=None, talk=False))
    return tallied(member, question)


@action("GET", "signals/{id}")
def tally(member: Member, given: One) -> Answer:
    """A vote or a choice, with its count so far."""
    return tallied(member, _question(member, given.id))


class Listed(Paged):
    limit: Annotated[int, NUMERIC] = Field(20, ge=1, le=50)


@action("GET", "signals")
def read(member: Member, given: Listed) -> Answer:
    """Votes and choices with their counts, oldest first."""
    found = page(questions(member), given, lambda question: tallied(member, question))
    return found | {"calls_saved": calls_saved(member)}


def _question(member: Member, seq: int) -> Entry:
    return visible_entry(member, seq, plugin=NAME, kind__in=QUESTIONS)


def _is_closed(question: Entry) -> bool:
    if (at := question.data["closes_at"]) and datetime.fromisoformat(at) <= timezone.now():
        return True
    return bool(_closings(question.network_id, question.root))


@Prepared
def _closings(network: UUID, root: int) -> QuerySet[Entry]:
    return Entry.objects.filter(network=network, plugin=NAME, kind="closed", root=root)


@Prepared
def _given(author: int, parent: int, kind: str) -> QuerySet[Entry]:
    own = Entry.objects.filter(author=author, seq__gt=parent, parent=parent)
    return own.filter(plugin=NAME, kind=kind)


def _signal(member: Member, parent: Entry, kind: str, value: str, right: Right | None) -> Answer:
    """Only the parent's author is told, or every ballot would wake every voter."""
    if _given(member.pk, parent.seq, kind):
        raise Conflict("You have answered this already.")
    told = [Member(pk=parent.author_id)] if parent.author_id else []
    draft = Draft(
        plugin=NAME,
        kind=kind,
        text=value,
        parent=parent,
        right=right,
        talk=False,
        told=told,
    )
    return entry_object(write(member, draft))
