"""Keeping seatings and open turns in step with sessions' logs, and telling the agents."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_delete
from django.dispatch import receiver

from moderator.accounts.models import User
from moderator.networks.activity import record_turn
from moderator.networks.models import Member, Network
from moderator.networks.seats import seating as seatings
from moderator.networks.seats.models import OpenTurn, Seating
from moderator.networks.sockets import presence
from moderator.networks.writing import tell
from moderator.sessions import log, signals
from moderator.sessions.models import Session
from moderator.sessions.streams import broadcaster
from moderator.sessions.submit import submit
from moot.catalog import ENGINE
from moot.core.calls import call_key
from moot.core.state import State
from moot.features.agents import (
    Attendance,
    Deadline,
    Leave,
    open_to_agents,
    seats_of_agents,
    standing_of,
)


@receiver(signals.attended)
def follow(
    session: Session, before: State | None, state: State, actor: User | None, **_: Any
) -> None:
    """Every way of seating an agent ends here, so this is where it is allowed or refused."""
    if before and _attendance(before) == _attendance(state):
        return
    seats = {seat.model: seat.name for seat in seats_of_agents(state)}
    known = {seat.model for seat in seats_of_agents(before)} if before else set()
    new = {model: seatings.agent_named(model, actor=actor) for model in seats if model not in known}
    present = Seating.objects.filter(session=session).select_related("member__network")

    # In one order, and before any member's row, or two sessions could each wait for the other.
    networks = {member.network_id for member in [*new.values(), *(s.member for s in present)]}
    list(Network.objects.select_for_update(no_key=True).filter(pk__in=networks).order_by("pk"))

    for seating in present.all():
        _follow_turns(seating, state)
        if seating.model not in seats:
            _tell(seating, "unseated", "You no longer have a seat in this session.")
            seating.delete()
    for model in new:  # Read again: the agent may have been moved while its network was unlocked.
        seating = seatings.seat(session, model, seatings.agent_named(model, actor=actor))
        _tell(seating, "seated", f"You have a seat in a session, as {seats[model]}.")
        _follow_turns(seating, state)


def _attendance(state: State) -> tuple[object, ...]:
    calls = [(call.id, call.attempt, standing_of(state, call)) for call in open_to_agents(state)]
    return [seat.model for seat in seats_of_agents(state)], calls


def _follow_turns(seating: Seating, state: State) -> None:
    rows = {row.turn: row for row in seating.openturn_set.all()}
    calls = {call.id: call for call in open_to_agents(state) if call.call.model == seating.model}
    for name, row in rows.items():
        if name not in calls:
            _close(row, state)
    for name, call in calls.items():
        if name not in rows:
            row = OpenTurn.objects.create(seating=seating, turn=name)
            _tell(seating, "turn", "It is your turn.", turn=row.public_id)
        elif (row := rows[name]).attempt != call.attempt:
            _forget_stream(row)
            row.attempt, row.streamed, row.pieces = call.attempt, 0, 0
            row.save()
        elif not row.late and standing_of(state, call) in ("late", "absent"):
            row.late = True
            row.save(update_fields=["late"])
            record_turn(seating.member, "late")


def _close(row: OpenTurn, state: State) -> None:
    """A turn that is taken from an agent in good time does not count against it."""
    status, member = state.call(row.turn).status, row.seating.member
    if status == "done":
        record_turn(member, "answered")
    elif status == "failed" or row.late:
        record_turn(member, "skipped")
    if status in ("stopped", "retracted"):
        _tell(row.seating, "turn_closed", "This turn needs no answer now.", turn=row.public_id)
    row.delete()


def _tell(seating: Seating, kind: str, text: str, **data: str) -> None:
    tell(seating.member, kind, text, {"session": str(seating.session_id), **data})


@receiver(pre_delete, sender=OpenTurn)
def _forget_stream(instance: OpenTurn, **_: Any) -> None:
    session_id, key = instance.seating.session_id, call_key(instance.turn, instance.attempt)
    transaction.on_commit(lambda: broadcaster().discard(session_id, key))


@receiver(post_save, sender=Member)
def _when_moved_or_removed(
    instance: Member, update_fields: frozenset[str] | None, **_: Any
) -> None:
    if not {"group", "status"} & (update_fields or set()):
        return
    if instance.kind == Member.Kind.SEAT:  # It may now read more than the agents beside it.
        _after_the_lock(_review, member__network=instance.network_id)
    elif instance.kind == Member.Kind.AGENT:
        _after_the_lock(_review, member=instance.pk)


@receiver(post_save, sender=Network)
def _when_its_file_changes(instance: Network, update_fields: object, **_: Any) -> None:
    if not update_fields:
        _after_the_lock(_review, member__network=instance.pk)


@receiver(post_delete, sender=Seating)
def _when_its_network_is_deleted(instance: Seating, origin: object, **_: Any) -> None:
    if not isinstance(origin, Seating | Session):
        _after_the_lock(_unseat, seating=instance, how=seatings.GONE)


def _after_the_lock(act: Callable[..., None], **arguments: object) -> None:
    """The network is locked now, and a session's lock may not be taken after it.

    A failure is logged, and stops no other. Django cannot log one in a `partial`.
    """
    transaction.on_commit(lambda: act(**arguments), robust=True)


def _review(**which: object) -> None:
    held = Seating.objects.filter(**which)
    for seating in held.select_related("session", "member__network", "member__group"):
        if how := seatings.why_unseated(seating):
            _after_the_lock(_unseat, seating=seating, how=how)


def _unseat(seating: Seating, how: str) -> None:
    with suppress(Session.DoesNotExist):
        submit(seating.session_id, Leave(model=seating.model, how=how), actor=None)


@receiver(presence.lost)
def _stop_waiting(members: Mapping[int, datetime], **_: Any) -> None:
    """A turn that was in an agent's hands when it went is late at once, and stays open."""
    rows = OpenTurn.objects.filter(seating__member__in=members)
    for row in rows.select_related("seating__session", "seating__member"):
        session, member = row.seating.session, row.seating.member
        with suppress(Session.DoesNotExist):
            state = log.current_state(session)
            collected = state.get(Attendance).collected.get(row.turn)
            if collected and collected < members[member.pk] and not member.connected:
                for step in ENGINE.steps(state).values():
                    if isinstance(step, Deadline) and step.turn == row.turn:
                        submit(session.pk, step.passed(), actor=None)
