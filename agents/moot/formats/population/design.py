"""What is put to whom, and for how long: the part of the session file that the log keeps."""

from collections.abc import Iterable
from decimal import Decimal
from string import ascii_uppercase
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from moot.core.money import show
from moot.core.values import ANY_CASE, NUMERIC, Input, Line, Name, Text
from moot.core.words import label_key

CROWD, ANALYST, SCEPTIC = "Crowd", "Analyst", "Sceptic"

MAX_PERSONAS = 5_000
MAX_VARIANTS = 6
MAX_SEGMENTS = 20
MAX_DAYS = 30

RankBy = Literal["uptake", "revenue"]
Wording = Annotated[Text, StringConstraints(max_length=2_000)]
Money = Annotated[float, Field(ge=0, le=1e12), NUMERIC]


def _as_a_share(value: Any) -> Any:
    if isinstance(value, str) and value.strip().endswith("%"):
        try:
            return float(value.strip().removesuffix("%").replace(",", ".")) / 100
        except ValueError:
            raise ValueError("write a share as 15% or as 0.15") from None
    return value


Share = Annotated[float, Field(ge=0, le=1), NUMERIC, BeforeValidator(_as_a_share)]


def _distinct(names: Iterable[str], noun: str) -> None:
    seen: set[str] = set()
    for name in names:
        if label_key(name) in seen:
            raise ValueError(f"two {noun} are named “{name}”")
        seen.add(label_key(name))


def _without_blanks(data: Any) -> Any:
    """A form sends "" for a field that was left alone."""
    return {k: v for k, v in data.items() if v != ""} if isinstance(data, dict) else data


class Variant(Input):
    name: Line  # no persona sees it if there is a text, or a product and a price
    text: Wording | None = None
    price: Money | None = None


class Segment(Input):
    name: Name
    share: Annotated[float, Field(gt=0, le=1e6), NUMERIC, BeforeValidator(_as_a_share)] = 1
    income: Money | None = None  # the median, for a year
    traits: tuple[Line, ...] = Field(default=(), max_length=12)  # each persona has some of them


class Design(Input):
    variants: tuple[Variant, ...] = ()
    product: Wording | None = None  # what every variant has in common
    description: Wording | None = None
    segments: tuple[Segment, ...] = Field(default=(), max_length=MAX_SEGMENTS)
    size: Annotated[int, Field(ge=2, le=MAX_PERSONAS), NUMERIC] = 200
    days: Annotated[int, Field(ge=1, le=MAX_DAYS), NUMERIC] = 7
    reach: Annotated[Share, Field(gt=0)] = 0.15  # of the personas, who see the advert each day
    talk: Share = 0.5  # the chance that a given neighbour is told
    neighbours: Annotated[int, Field(ge=0, le=20), NUMERIC] = 6  # on average
    currency: Name | None = None
    rank_by: Annotated[RankBy, ANY_CASE] = "uptake"
    seed: Annotated[int, Field(ge=0, lt=2**53), NUMERIC] | None = None

    @field_validator("variants", mode="before")
    @classmethod
    def _named(cls, given: Any) -> Any:
        """A variant may be just its text, and one without a name gets a letter."""
        if not isinstance(given, list | tuple):
            return given
        if len(given) > MAX_VARIANTS:
            raise ValueError(f"there can be at most {MAX_VARIANTS} variants, not {len(given)}")
        variants = [
            {"text": each} if isinstance(each, str | int | float) else _without_blanks(each)
            for each in given
        ]
        return [
            {"name": letter} | each if isinstance(each, dict) else each
            for letter, each in zip(ascii_uppercase, variants, strict=False)
        ]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _distinct((variant.name for variant in self.variants), "variants")
        _distinct((segment.name for segment in self.segments), "segments")
        unpriced = [variant.name for variant in self.variants if variant.price is None]
        if self.rank_by == "revenue" and unpriced:
            raise ValueError(f"to rank by revenue, give “{unpriced[0]}” a price")
        return self

    def money(self, amount: float) -> str:
        return show(Decimal(amount), self.currency or "").rstrip()
