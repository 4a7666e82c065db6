"""What a session is asked to be: the schema of a session file.

The log's first event stores it, so a key that every format takes is here and not with its feature.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from moot.core.attachments import Attachment
from moot.core.models import Effort, ModelName, StatedProfile, is_agent
from moot.core.values import ANY_CASE, NUMERIC, Dollars, Input, Line, Name, Text, Tokens
from moot.core.words import label_key

SEAT_NAMES = ("Ada", "Ben", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lou")
MAX_SEATS = len(SEAT_NAMES)
MAX_ROUNDS = 500
MAX_SOURCES = 100
CLERK = "Clerk"
DEFAULT_TOOLS = "default"
NO_AGENT_AS_CLERK = f"an outside agent cannot be the {CLERK}, who judges and concludes"

Length = Annotated[Literal["short", "medium", "long"], ANY_CASE]
Pace = Annotated[Literal["auto", "round"], ANY_CASE]
_ROLE_WORDS = {
    "orchestrator": "orchestrate",
    "exec": "propose",
    "proposer": "propose",
    "critic": "criticise",
    "criticize": "criticise",
    "memory": "remember",
}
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


def _role(value: object) -> object:
    word = value.strip().lower() if isinstance(value, str) else None
    return _ROLE_WORDS.get(word, word) if word else value


SeatRole = Annotated[
    Literal["propose", "ground", "criticise", "remember", "orchestrate"], BeforeValidator(_role)
]
Fraction = Annotated[float, Field(ge=0, le=1), NUMERIC]


def _tool_names(names: Any) -> Any:
    """One name will do for a list. A form sends a blank, so that it can send none at all."""
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return names
    return list(dict.fromkeys(name.strip().lower() for name in names if name.strip()))


ToolNames = Annotated[tuple[Line, ...], Field(max_length=50), BeforeValidator(_tool_names)]


class Thresholds(Input):
    """Every line that the instruments draw. Divergences here are scaled to run from 0 to 1."""

    consensus: Fraction = 0.1  # the seats agree below this divergence
    apart: Fraction = 0.3  # and really disagree above this one
    flat_gain: Fraction = 0.02  # a flat round changes the entropy by less, in bits
    flat_change: Fraction = 0.05  # and the divergence by less than this
    moved: Fraction = 0.2  # a seat has moved when this much of its belief has
    large_move: Fraction = 0.3
    repetition: Fraction = 0.15  # a round only repeats when a smaller share of its words is new
    retracing: Fraction = 0.5  # this share of a retracted turn's own words is back

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.consensus > self.apart:
            raise ValueError("consensus cannot be above apart")
        return self


class SeatSpec(Input):
    name: Name
    role: SeatRole | None = None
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


def second_seat(model: str | None, taken: Iterable[str | None]) -> str | None:
    """With two seats, an agent would know what is sealed from each, or said to it in private."""
    if is_agent(model) and str(model).casefold() in (str(other).casefold() for other in taken):
        return f"{model} can take only one seat in a session"
    return None


class Cap(Input):
    tokens: Tokens | None = None
    usd: Dollars | None = None


FIVE_ROLES = tuple(
    SeatSpec(name=name, role=role)
    for name, role in zip(SEAT_NAMES, get_args(get_args(SeatRole)[0]), strict=False)
)


class Spec(Input):
    question: Text
    format: Annotated[Name, ANY_CASE] = "debate"
    options: tuple[Line, ...] = Field(default=(), max_length=26)
    ordered: bool = False  # the options lie on a scale
    preset: Annotated[Literal["five_roles"], ANY_CASE] | None = None
    seats: tuple[SeatSpec, ...] = (
        SeatSpec(name=SEAT_NAMES[0], stance="for"),
        SeatSpec(name=SEAT_NAMES[1], stance="against"),
    )
    model: ModelName | None = None
    effort: Effort | None = None
    length: Length | None = None
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS), NUMERIC] = 3
    stop_early: bool = True
    patience: Annotated[int, Field(ge=1, le=7 * 86_400), NUMERIC] = 120  # seconds, for an agent
    pace: Pace = "auto"
    contentiousness: DialSetting = "auto"
    instruments: Annotated[Literal["off", "standard", "full"], ANY_CASE] = "standard"
    thresholds: Thresholds = Thresholds()
    rubric: Text | None = None
    lessons: bool = True
    anonymous: bool = True
    budget: Cap | None = None
    models: dict[ModelName, StatedProfile] = Field(default={}, max_length=50)
    evidence: tuple[Attachment, ...] = Field(default=(), max_length=MAX_SOURCES)
    tools: ToolNames = (DEFAULT_TOOLS,)

    @model_validator(mode="before")
    @classmethod
    def _seat_the_preset(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("preset") and "seats" not in data:
            return {**data, "seats": FIVE_ROLES}
        return data

    @model_validator(mode="after")
    def _a_scale_needs_options(self) -> Self:
        if self.ordered and not self.options:
            raise ValueError("ordered needs options, in their order")
        return self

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

    @field_validator("seats")
    @classmethod
    def _a_seat_an_agent(cls, seats: tuple[SeatSpec, ...]) -> tuple[SeatSpec, ...]:
        models = [seat.model for seat in seats]
        for at, model in enumerate(models):
            if problem := second_seat(model, models[:at]):
                raise ValueError(problem)
        return seats

    @field_validator("model")
    @classmethod
    def _not_an_agent(cls, model: str | None) -> str | None:
        if is_agent(model):
            raise ValueError(f"{NO_AGENT_AS_CLERK}. Name it as a seat’s model")
        return model

    @field_validator("options")
    @classmethod
    def _distinct(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        seen: dict[str, str] = {}
        for option in options:
            if (key := label_key(option)) in seen:
                raise ValueError(f"“{seen[key]}” and “{option}” would count as one. Reword one")
            seen[key] = option
        return options

    @property
    def attachments(self) -> Sequence[Attachment]:
        return self.evidence

    @property
    def model_names(self) -> list[str]:
        names = [*(seat.model for seat in self.seats), self.model]
        return list(dict.fromkeys(name for name in names if name))
