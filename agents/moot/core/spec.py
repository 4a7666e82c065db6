"""What a session is asked to be: the schema of a session file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from moot.core.models import Effort, ModelName, StatedProfile
from moot.core.values import ANY_CASE, NUMERIC, Dollars, Input, Line, Name, Text, Tokens

SEAT_NAMES = ("Ada", "Ben", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou")
MAX_SEATS = len(SEAT_NAMES)
MAX_ROUNDS = 500
CLERK = "Clerk"

Length = Annotated[Literal["short", "medium", "long"], ANY_CASE]
Pace = Annotated[Literal["auto", "round"], ANY_CASE]
WORDS: dict[Length, int] = {"short": 70, "medium": 200, "long": 500}


def _dial_setting(value: Any) -> object:
    if isinstance(value, str) and value.strip().lower() == "auto":
        return "auto"
    try:
        if not isinstance(value, bool) and 0 <= float(value) <= 1:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("should be auto, or a number from 0 to 1 such as 0.7")


DialSetting = Annotated[float | Literal["auto"], BeforeValidator(_dial_setting)]


class SeatSpec(Input):
    name: Name
    model: ModelName | None = None
    stance: Text | None = None
    expertise: Text | None = None
    effort: Effort | None = None
    length: Length | None = None

    @field_validator("name")
    @classmethod
    def _not_the_clerk(cls, name: str) -> str:
        if name.casefold() == CLERK.casefold():
            raise ValueError(f"“{CLERK}” is taken by the model that writes the conclusion")
        return name


class Cap(Input):
    tokens: Tokens | None = None
    usd: Dollars | None = None


class Spec(Input):
    question: Text
    format: Annotated[Name, ANY_CASE] = "debate"
    options: tuple[Line, ...] = Field(default=(), max_length=26)
    seats: tuple[SeatSpec, ...] = (
        SeatSpec(name=SEAT_NAMES[0], stance="for"),
        SeatSpec(name=SEAT_NAMES[1], stance="against"),
    )
    model: ModelName | None = None
    effort: Effort | None = None
    length: Length | None = None
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS), NUMERIC] = 3
    stop_early: bool = True
    pace: Pace = "auto"
    contentiousness: DialSetting = "auto"
    instruments: Annotated[Literal["off", "standard", "full"], ANY_CASE] = "standard"
    anonymous: bool = True
    budget: Cap | None = None
    models: dict[ModelName, StatedProfile] = Field(default={}, max_length=50)
    evidence: tuple[Line, ...] = ()

    @field_validator("seats", mode="before")
    @classmethod
    def _count_and_name(cls, seats: Any) -> Any:
        if not isinstance(seats, list | tuple):
            return seats
        if not 2 <= len(seats) <= MAX_SEATS:
            raise ValueError(f"a session takes 2 to {MAX_SEATS} seats, not {len(seats)}")
        taken = {str(seat.get("name")).casefold() for seat in seats if isinstance(seat, dict)}
        spare = (name for name in SEAT_NAMES if name.casefold() not in taken)
        return [
            {**seat, "name": next(spare)} if isinstance(seat, dict) and "name" not in seat else seat
            for seat in seats
        ]

    @field_validator("seats")
    @classmethod
    def _unique_names(cls, seats: tuple[SeatSpec, ...]) -> tuple[SeatSpec, ...]:
        seen: set[str] = set()
        for seat in seats:
            if seat.name.casefold() in seen:
                raise ValueError(f"two seats are named “{seat.name}”")
            seen.add(seat.name.casefold())
        return seats

    @field_validator("evidence")
    @classmethod
    def _no_evidence(cls, evidence: tuple[str, ...]) -> tuple[str, ...]:
        if evidence:
            raise ValueError("this version cannot read evidence. Put the text in the question")
        return evidence

    @property
    def model_names(self) -> list[str]:
        names = [*(seat.model for seat in self.seats), self.model]
        return list(dict.fromkeys(name for name in names if name))
