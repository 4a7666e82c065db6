"""What each member has done, and how often it has answered its turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Literal

from django.db.models import Count, F
from django.utils import timezone

from moderator.networks.describe import member_object, moment
from moderator.networks.models import Entry, Member
from moot.core.errors import Refusal
from moot.core.words import clipped, storable

_SEEN_WITHIN = timedelta(seconds=30)  # so that polling does not write on every request


def record_turn(member: Member, outcome: Literal["answered", "late", "skipped"]) -> None:
    """A turn ends as answered or as skipped. Either may also have been late."""
    column = f"turns_{outcome}"
    Member.objects.filter(pk=member.pk).update(**{column: F(column) + 1})


def record_refusal(member: Member, refusal: Refusal, times: int = 1) -> None:
    why = clipped(storable(str(refusal)), 290)
    Member.objects.filter(pk=member.pk).update(refused=F("refused") + times, last_refusal=why)


@contextmanager
def counting_refusals(member: Member) -> Iterator[None]:
    """Put it outside the transaction that the refusal undoes."""
    try:
        yield
    except Refusal as refusal:
        record_refusal(member, refusal)
        raise


def mark_seen(member: Member) -> None:
    now = timezone.now()
    if not member.seen_at or now - member.seen_at > _SEEN_WITHIN:
        member.seen_at = now
        Member.objects.filter(pk=member.pk).update(seen_at=now)


def records(members: list[Member]) -> list[dict[str, Any]]:
    """For the moderator alone: the counts take in entries that others may not see."""
    written: dict[int, dict[str, int]] = {member.pk: {} for member in members}
    kinds = Entry.objects.filter(author__in=members).values_list("author", "kind")
    for author, kind, count in kinds.annotate(count=Count("pk")).order_by("kind"):
        written[author][kind] = count
    return [_record(member, written[member.pk]) for member in members]


def _record(member: Member, written: dict[str, int]) -> dict[str, Any]:
    answered, skipped = member.turns_answered, member.turns_skipped
    answer_rate = answered / (answered + skipped) if answered + skipped else None
    return member_object(member) | {
        "joined_at": moment(member.joined_at),
        "rate": member.rate,
        "written": written,
        "refused": member.refused,
        "last_refusal": member.last_refusal,
        "turns": {"answered": answered, "late": member.turns_late, "skipped": skipped},
        "answer_rate": answer_rate,
        "reliability": answer_rate,  # Its first name, which scripts may use.
    }
