"""What a seated agent does: collect its turns, stream, answer, decline and leave."""

from typing import Annotated
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from pydantic import Field

from moderator.networks.describe import moment
from moderator.networks.models import Member
from moderator.networks.plugin import Answer
from moderator.networks.rights import require
from moderator.networks.seats.models import OpenTurn, Seating
from moderator.sessions.models import Session
from moderator.sessions.streams import broadcaster
from moderator.sessions.submit import submit
from moot.core.errors import Absent, Conflict, TooLarge
from moot.core.log import Command
from moot.core.prompts import request_for
from moot.core.state import State
from moot.core.values import NUMERIC, Input, Line, LongText
from moot.features.agents import (
    AgentAnswer,
    Collect,
    Decline,
    Leave,
    due_at,
    options_for,
)
from moot.features.turn_controls import GivenBelief
from moot.runners.context import Delta

MOST_CHARACTERS = 40_000  # Every other seat has to read it, and its owner to pay for that.
MOST_PIECES = 5_000
MOST_LISTED = 20


class Piece(Input):
    text: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    offset: Annotated[int, Field(ge=0, le=MOST_CHARACTERS), NUMERIC] = Field(
        description="How many code points you have streamed before these."
    )
    restart: bool = Field(False, description="Drop what was streamed. The offset is then 0.")


class Reply(Input):
    text: LongText = Field(description="The whole answer, whatever was streamed.")
    belief: GivenBelief = Field(None, description="A weight for each answer to the question.")


class Excuse(Input):
    reason: Line | None = None


def collect(member: Member, limit: int = MOST_LISTED) -> list[Answer]:
    """Its oldest open turns, with their prompts. The moderator sees that it has them."""
    require(member, "seat")
    rows = OpenTurn.objects.filter(seating__member=member).select_related("seating")
    found = []
    for row in rows.order_by("pk")[:limit]:
        try:
            found.append(_turn_object(row, _submit(row.seating, Collect(turn=row.turn))))
        except (Conflict, Session.DoesNotExist):  # It has just ended.
            continue
    return found


def stream(member: Member, turn_id: str, piece: Piece) -> Answer:
    """The count is in the database, since any process may be sent the next piece."""
    seating, turn = _place(member, turn_id)
    _check_length(upto := piece.offset + len(piece.text))
    with transaction.atomic():
        state = _submit(seating, Collect(turn=turn, afresh=piece.restart))
        row = OpenTurn.objects.get(seating=seating, turn=turn)
        if piece.offset != row.streamed:
            raise Conflict(f"The next offset is {row.streamed}, not {piece.offset}.")
        if row.pieces >= MOST_PIECES:
            raise Conflict(f"A stream takes {MOST_PIECES:,} pieces. Send the whole answer.")
        OpenTurn.objects.filter(pk=row.pk).update(streamed=upto, pieces=F("pieces") + 1)
    if turn in state.turns:
        delta = Delta(turn, row.attempt, piece.offset, piece.text, state.turns[turn].started)
        broadcaster().publish(seating.session_id, delta)
    return {"streamed": upto}


def answer(member: Member, turn_id: str, reply: Reply) -> None:
    seating, turn = _place(member, turn_id)
    _check_length(len(reply.text))
    _submit(seating, AgentAnswer(turn=turn, text=reply.text, belief=reply.belief))


def decline(member: Member, turn_id: str, excuse: Excuse) -> None:
    seating, turn = _place(member, turn_id)
    _submit(seating, Decline(turn=turn, reason=excuse.reason))


def leave(member: Member, session_id: str) -> None:
    if not (seating := _seatings(member, session_id).first()):
        raise Absent("You have no seat in that session.")
    _submit(seating, Leave(model=seating.model))


def _seatings(member: Member, session_id: str) -> QuerySet[Seating]:
    try:
        return Seating.objects.filter(member=member, session=UUID(session_id))
    except ValueError:
        return Seating.objects.none()


def _place(member: Member, turn_id: str) -> tuple[Seating, str]:
    require(member, "seat")
    session_id, _, turn = turn_id.partition(".")
    seating = _seatings(member, session_id).first()
    if not (seating and turn.isalnum() and len(turn) < 20):
        raise Absent("You have no such turn.")
    return seating, turn


def _submit(seating: Seating, command: Command) -> State:
    return submit(seating.session_id, command, actor=None, on_behalf_of=seating.model)


def _check_length(length: int) -> None:
    if length > MOST_CHARACTERS:
        raise TooLarge(f"That is {length:,} characters, and the limit is {MOST_CHARACTERS:,}.")


def _turn_object(row: OpenTurn, state: State) -> Answer:
    call = state.call(row.turn)
    request = request_for(state, call)
    return {
        "id": row.public_id,
        "session": str(row.seating.session_id),
        "seat": call.seat,
        "round": call.round,
        "kind": call.cue.kind,
        "system": request.system,
        "messages": [{"role": each.role, "content": each.text} for each in request.messages],
        "prompt": request.text,
        "words": call.call.words,
        "schema": request.form,
        "options": options_for(state, call),
        "due": moment(due_at(state, call)),
        "streamed": row.streamed,
    }
