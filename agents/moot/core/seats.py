"""Who is at the table, and on which model."""

from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.models import MANUAL, ModelName, Profile, StatedProfile, is_agent
from moot.core.spec import CLERK, MAX_SEATS, NO_AGENT_AS_CLERK, SeatSpec, Spec, second_seat
from moot.core.state import Action, Seat, State
from moot.core.values import Name, suggest


def seated(spec: Spec, seat: SeatSpec, index: int) -> Seat:
    return Seat(
        name=seat.name,
        model=seat.model or spec.model or MANUAL,
        index=index,
        length=seat.length or spec.length or "medium",
        effort=seat.effort or spec.effort,
        stance=seat.stance,
        expertise=seat.expertise,
        role=seat.role,
    )


class ModelProfiled(Event):
    type: Literal["model_profiled"] = "model_profiled"
    model: str
    profile: Profile
    stated: bool = False

    def apply(self, state: State, at: datetime) -> State:
        return replace(state, profiles={**state.profiles, self.model: self.profile})

    def action(self, state: State) -> Action | None:
        return Action(f"gave the price or context of {self.model}") if self.stated else None


class SeatAdded(Event):
    type: Literal["seat_added"] = "seat_added"
    seat: SeatSpec

    def apply(self, state: State, at: datetime) -> State:
        if len(state.seats) >= MAX_SEATS:
            raise ValueError("too many seats")
        return state.with_seat(seated(state.spec, self.seat, len(state.seats)))

    def action(self, state: State) -> Action:
        return Action(f"added {self.seat.name}", reaches="seats", seat=self.seat.name)


class SeatMuted(Event):
    type: Literal["seat_muted"] = "seat_muted"
    seat: str
    muted: bool

    def apply(self, state: State, at: datetime) -> State:
        return state.with_seat(replace(state.seats[self.seat], muted=self.muted))

    def action(self, state: State) -> Action:
        return Action(f"{'muted' if self.muted else 'unmuted'} {self.seat}")


class ModelChanged(Event):
    type: Literal["model_changed"] = "model_changed"
    seat: str
    model: ModelName

    def apply(self, state: State, at: datetime) -> State:
        return state.with_seat(replace(state.seat(self.seat), model=self.model, gone=None))

    def action(self, state: State) -> Action:
        summary = f"moved {self.seat} to {self.model}"
        return Action(summary, reaches="seats", seat=self.seat, setting=f"model {self.seat}")


def _refuse_a_second_seat(state: State, model: str | None, name: str) -> None:
    others = (seat.model for seat in state.seats.values() if seat.name != name)
    if problem := second_seat(model, others):
        raise Invalid(problem, ("model",))


class AddSeat(Command, SeatSpec):
    type: Literal["add_seat"] = "add_seat"

    def model_names(self) -> list[str]:
        return [self.model] if self.model else []

    def decide(self, state: State, now: datetime) -> list[Event]:
        if len(state.seats) >= MAX_SEATS:
            raise Conflict(f"The table is full: a session takes {MAX_SEATS} seats.")
        if self.name.casefold() in map(str.casefold, state.seats):
            raise Conflict(f"There is already a seat named {self.name}.")
        _refuse_a_second_seat(state, self.model, self.name)
        seat = self.model_dump(exclude={"type"}) | {"model": self.model or state.clerk.model}
        return [SeatAdded(seat=SeatSpec(**seat))]


class Mute(Command):
    type: Literal["mute"] = "mute"
    seat: Name
    muted: bool = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = state.find_seat(self.seat, "seat")
        if seat.muted == self.muted:
            return []
        if self.muted and all(other.muted for other in state.seats.values() if other != seat):
            raise Conflict(f"{seat.name} is the last seat speaking. Pause or conclude instead.")
        return [SeatMuted(seat=seat.name, muted=self.muted)]


class SetModel(Command):
    type: Literal["set_model"] = "set_model"
    seat: Name
    model: ModelName
    when_finished = True

    def model_names(self) -> list[str]:
        return [self.model]

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = state.clerk if self.seat == CLERK else state.find_seat(self.seat, "seat")
        if seat.name == CLERK and is_agent(self.model):
            raise Invalid(NO_AGENT_AS_CLERK, ("model",))
        _refuse_a_second_seat(state, self.model, seat.name)
        if seat.model == self.model and not seat.gone:
            return []
        return [ModelChanged(seat=seat.name, model=self.model)]


class DescribeModel(Command, StatedProfile):
    type: Literal["describe_model"] = "describe_model"
    model: ModelName

    def decide(self, state: State, now: datetime) -> list[Event]:
        if self.model not in state.profiles:
            hint = suggest(self.model, state.profiles)
            raise Invalid(f"no seat uses {self.model}. {hint}", ("model",))
        if self.price is None and self.context is None and self.sees is None:
            raise Invalid("give price, context or sees")
        profile = self.over(state.profiles[self.model])
        return [ModelProfiled(model=self.model, profile=profile, stated=True)]


class Seats(Feature):
    events = (ModelProfiled, SeatAdded, SeatMuted, ModelChanged)
    commands = (AddSeat, Mute, SetModel, DescribeModel)

    def describe(self, state: State) -> dict[str, Any]:
        fields = ("name", "model", "role", "stance", "expertise", "effort", "length", "muted")
        return {
            "model": state.clerk.model,
            "seats": [{key: getattr(seat, key) for key in fields} for seat in state.seats.values()],
        }
