"""A review's session file: the document, and a role for each seat."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from moot.core.attachments import Attachment
from moot.core.spec import SEAT_NAMES, SeatSpec, Spec
from moot.core.values import NUMERIC, Text
from moot.formats.review.casting import CRITIC, ROLES, role_named

MAX_PASSES = 20


class ReviewSpec(Spec):
    document: Attachment
    question: Text = "Review the document"
    seats: tuple[SeatSpec, ...] = tuple(
        SeatSpec(name=name, role=role) for name, role in zip(SEAT_NAMES, ROLES, strict=False)
    )
    rounds: Annotated[int, Field(ge=1, le=MAX_PASSES), NUMERIC] = 2  # passes over the document

    @model_validator(mode="before")
    @classmethod
    def _in_a_review_s_words(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if isinstance(seats := data.get("seats"), list):
            data = data | {"seats": list(map(_with_its_role, seats))}
        given = data.get("document")
        name = given.get("name") if isinstance(given, dict) else getattr(given, "name", None)
        return {"question": f"Review {name}", **data} if isinstance(name, str) else data

    @field_validator("seats")
    @classmethod
    def _give_out_the_roles(cls, seats: tuple[SeatSpec, ...]) -> tuple[SeatSpec, ...]:
        vacant = (role for role in ROLES if all(seat.role != role for seat in seats))
        return tuple(
            seat if seat.role in ROLES else seat.model_copy(update={"role": next(vacant, CRITIC)})
            for seat in seats
        )

    @property
    def attachments(self) -> Sequence[Attachment]:
        return (self.document, *self.evidence)


def _with_its_role(seat: object) -> object:
    return seat | {"role": role_named(seat.get("role"))} if isinstance(seat, dict) else seat
