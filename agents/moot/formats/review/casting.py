"""Who criticises, who answers and who verifies."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Final, Literal

from pydantic import BeforeValidator

from moot.core.errors import Invalid
from moot.core.log import Command, Event
from moot.core.models import MANUAL, is_agent
from moot.core.spec import SeatRole
from moot.core.state import Action, Seat, State
from moot.core.values import Name
from moot.features.roles import Job
from moot.formats.review.ledger import ANYONE, Ledger, with_ledger

Role = Literal["criticise", "propose", "ground"]

CRITIC: Final = "criticise"
AUTHOR: Final = "propose"
VERIFIER: Final = "ground"

ROLES: dict[SeatRole, Job] = {
    CRITIC: Job("Critic", "Reads the document, and raises objections."),
    AUTHOR: Job("Author", "Answers each objection with an edit or a rebuttal."),
    VERIFIER: Job("Verifier", "Says whether an edit is real, and checks what depends on it."),
}


def role_named(word: object) -> object:
    titles = {job.title.lower(): role for role, job in ROLES.items()}
    return titles.get(word.strip().lower(), word) if isinstance(word, str) else word


def role_of(seat: Seat) -> Role:
    """A seat that was added with another role, or with none, criticises."""
    return seat.role if seat.role in (AUTHOR, VERIFIER) else CRITIC


def _provider(seat: Seat) -> str:
    """Each outside agent counts as its own."""
    return seat.model if is_agent(seat.model) else seat.model.partition(":")[0]


def _speaking(state: State) -> list[Seat]:
    return [seat for seat in state.seats.values() if not seat.muted]


def critics(state: State) -> list[Seat]:
    """Those with the role, and one seat from each provider that has no critic."""
    named = [seat for seat in state.seats.values() if role_of(seat) == CRITIC]
    heard = {_provider(seat) for seat in named} - {MANUAL}
    for seat in sorted(_speaking(state), key=lambda seat: seat.role == AUTHOR):
        if heard and _provider(seat) not in {*heard, MANUAL}:
            heard.add(_provider(seat))
            named.append(seat)
    return [seat for seat in named if not seat.muted]


def _others(state: State, name: str) -> Iterable[Seat]:
    return (seat for seat in _speaking(state) if seat.name != name)


def author_for(state: State, objector: str) -> Seat | None:
    """Nobody answers their own objection."""
    others = _others(state, objector)
    return min(others, key=lambda seat: (seat.role != AUTHOR, seat.role == VERIFIER), default=None)


def checker_of(state: State, writer: str, role: SeatRole = VERIFIER) -> Seat | None:
    """Never the seat that wrote it, nor its provider where there is another."""
    own = state.seats.get(writer)

    def unfit(seat: Seat) -> tuple[bool, ...]:
        kin = own is not None and _provider(seat) == _provider(own) != MANUAL
        return seat.model == MANUAL and seat.role != role, kin, seat.role != role

    return min(_others(state, writer), key=unfit, default=None)


class RolesGiven(Event):
    type: Literal["roles_given"] = "roles_given"
    roles: dict[str, Role]

    def apply(self, state: State, at: datetime) -> State:
        """A new critic takes up the reading where the others have got to."""
        for name, role in self.roles.items():
            state = state.with_seat(replace(state.seats[name], role=role))
        unread = state.get(Ledger).unread
        left = {name: unread[name] for name in unread if name == ANYONE or name not in self.roles}
        return with_ledger(state, unread=left)

    def action(self, state: State) -> Action:
        made = (f"{name} the {ROLES[role].title.lower()}" for name, role in self.roles.items())
        seat = next(iter(self.roles), None)
        return Action(f"made {' and '.join(made)}", reaches="seats", seat=seat)


class GiveRole(Command):
    type: Literal["give_role"] = "give_role"
    seat: Name
    role: Annotated[Role, BeforeValidator(role_named)]

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = state.find_seat(self.seat, "seat")
        return [] if seat.role == self.role else [RolesGiven(roles={seat.name: self.role})]


class SwapRoles(Command):
    type: Literal["swap_roles"] = "swap_roles"
    seat: Name
    other: Name

    def decide(self, state: State, now: datetime) -> list[Event]:
        one, other = state.find_seat(self.seat, "seat"), state.find_seat(self.other, "other")
        ours, theirs = role_of(one), role_of(other)
        if ours == theirs:
            raise Invalid(f"{one.name} and {other.name} have the same role", ("other",))
        return [RolesGiven(roles={one.name: theirs, other.name: ours})]
