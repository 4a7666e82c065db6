"""Something that can be bought for a trip. Logs store these, so the fields do not change."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field

from moot.core.money import Money
from moot.core.values import Frozen, Line, Link

MAX_OFFERS = 50_000

Kind = Literal["transport", "stay", "meal", "activity"]
Per = Literal["person", "night", "group"]
Count = Annotated[int, Field(ge=1, le=10_000)]
Minutes = Annotated[int, Field(ge=0, le=14 * 24 * 60)]


class Offer(Frozen):
    """Times are local: `departs` where it starts, and `arrives` where it ends."""

    id: Line
    kind: Kind
    name: Line
    price: Money  # in the trip's currency
    per: Per
    quoted: Line | None = None  # the price as it was given, if in another currency
    city: Line | None = None
    origin: Line | None = None
    destination: Line | None = None
    date: dt.date | None = None
    departs: dt.time | None = None
    arrives: dt.time | None = None
    days_later: Annotated[int, Field(ge=0, le=14)] | None = None  # of the arrival, where stated
    minutes: Minutes | None = None
    back_departs: dt.time | None = None  # of a return ticket
    back_arrives: dt.time | None = None
    sleeps: Count | None = None  # or seats, for a vehicle
    min_nights: Count | None = None
    rating: Annotated[float, Field(ge=0, le=100)] | None = None
    tags: tuple[Line, ...] = Field(default=(), max_length=50)
    reservation: bool = False
    cancel_fee: Money | None = None
    url: Link | None = None
