"""Bookings, each with its undo (after SagaLLM). A person does them, or the owner's webhook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from moot.core.errors import Conflict, Invalid
from moot.core.feature import Feature, Move, Need
from moot.core.log import Command, Event
from moot.core.money import ZERO, Money, show
from moot.core.state import Action, State
from moot.core.steps import Step
from moot.core.values import ANY_CASE, Line, Name
from moot.features.plans.approvals import Committed, Record, approved, latest, outdate, ruling
from moot.features.plans.items import Item

MAX_ATTEMPTS = 5

Via = Annotated[Literal["person", "webhook"], ANY_CASE]
Status = Literal["open", "booked", "failed", "dropped", "cancelling", "cancelled", "inherited"]

_NEWS: dict[Status, str] = {
    "open": "handed over the booking of {}",
    "booked": "booked {}",
    "failed": "could not book {}",
    "dropped": "dropped the task of booking {}",
    "cancelling": "asked for {} to be cancelled",
    "cancelled": "cancelled {}",
    "inherited": "left the booking of {} with the original session",
}


@dataclass(frozen=True)
class Booking:
    id: str
    item: Item
    currency: str
    via: Via
    moved_at: datetime
    status: Status = "open"
    note: str = ""
    reference: str = ""
    fee: Decimal = ZERO
    booked_at: int = 0  # a seq
    attempt: int = 0  # of the webhook, at the present action
    calling: bool = False
    not_before: datetime | None = None
    sent: bool = False  # the webhook may have acted on it, so it cannot just be dropped

    @property
    def live(self) -> bool:
        return self.status in ("open", "booked")

    @property
    def task(self) -> str | None:
        """What the person has to do."""
        if self.via != "person" or self.status not in ("open", "cancelling"):
            return None
        if self.status == "cancelling":
            fee = f"The fee is {show(self.fee, self.currency)}" if self.fee else "No fee is known"
            return f"Cancel {self.item.name}. {fee}."
        price = f" for {show(self.item.total, self.currency)}" if self.item.total else ""
        return f"{'Check the booking of' if self.sent else 'Book'} {self.item.name}{price}."


@dataclass(frozen=True)
class Ledger:
    bookings: Mapping[str, Booking] = field(default_factory=dict)


def bookings(state: State) -> list[Booking]:
    return list(state.get(Ledger).bookings.values())


def held(state: State) -> dict[str, Booking]:
    """By item: what is booked, or may be by now. A repair keeps these."""
    return {b.item.key: b for b in bookings(state) if b.status == "booked" or (b.live and b.sent)}


def dropped_by(state: State, items: Iterable[Item]) -> list[Booking]:
    """The bookings that a plan of these items would have to cancel."""
    kept = {item.purchase for item in items}
    return [booking for booking in held(state).values() if booking.item.purchase not in kept]


def fees(state: State, dropping: Iterable[Booking] = ()) -> Decimal:
    """For what is cancelled, and for these."""
    paid = (b.fee for b in bookings(state) if b.status in ("cancelling", "cancelled"))
    return sum([*paid, *(booking.item.cancel_fee for booking in dropping)], ZERO)


def _changed(state: State, booking_id: str, **changes: Any) -> State:
    ledger = state.get(Ledger).bookings
    return state.put(Ledger({**ledger, booking_id: replace(ledger[booking_id], **changes)}))


class BookingOpened(Event):
    type: Literal["booking_opened"] = "booking_opened"
    booking: str
    item: Item
    currency: str
    via: Via

    def apply(self, state: State, at: datetime) -> State:
        booking = Booking(self.booking, self.item, self.currency, self.via, at)
        return state.put(Ledger({**state.get(Ledger).bookings, self.booking: booking}))


class BookingMoved(Event):
    type: Literal["booking_moved"] = "booking_moved"
    booking: str
    status: Status
    note: str = ""
    via: Via | None = None
    fee: Decimal | None = None

    def apply(self, state: State, at: datetime) -> State:
        old = state.get(Ledger).bookings[self.booking]
        if self.status == "failed":
            state = outdate(state, f"{old.item.name} could not be booked.", [old.item.key])
        return _changed(
            state,
            old.id,
            status=self.status,
            moved_at=at,
            note=self.note,
            reference=self.note if self.status == "booked" else old.reference,
            via=self.via or old.via,
            fee=old.fee if self.fee is None else self.fee,
            booked_at=state.seq if self.status == "booked" else old.booked_at,
            attempt=0,
            calling=False,
            not_before=None,
        )

    def action(self, state: State) -> Action:
        name = state.get(Ledger).bookings[self.booking].item.name
        return Action(_NEWS[self.status].format(name), text=self.note)


class DeliveryStarted(Event):
    type: Literal["delivery_started"] = "delivery_started"
    booking: str
    attempt: int
    not_before: datetime | None = None

    def apply(self, state: State, at: datetime) -> State:
        timing = self.model_dump(exclude={"type", "booking"})
        return _changed(state, self.booking, calling=True, sent=True, **timing)


class Book(Command):
    """One item, or all that are approved and not booked yet."""

    type: Literal["book"] = "book"
    item: Line | None = None
    via: Via = "person"
    permission = "approve"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if not (version := approved(state)):
            raise Conflict("Only an approved plan can be booked.")
        if state.status == "running":
            raise Conflict("The seats are still at work, and the plan may change. Book after that.")
        items = [i for i in version.items if i.bookable and self.item in (None, i.key)]
        if self.item and not items:
            raise Invalid(f"the plan has nothing to book named “{self.item}”", ("item",))
        taken = {booking.item.purchase for booking in bookings(state) if booking.live}
        # Until its cancellation is through, a booking may still stand.
        leaving = {b.item.purchase: b for b in bookings(state) if b.status == "cancelling"}
        wanted = [item for item in items if item.purchase not in taken]
        if wanted and all(item.purchase in leaving for item in wanted):
            raise Conflict(f"The last booking of {wanted[0].name} is still being cancelled.")
        return [
            BookingOpened(
                booking=f"b{number}",
                item=item,
                currency=version.currency,
                via=self.via if item.confirmed else "person",
            )
            for number, item in enumerate(
                (item for item in wanted if item.purchase not in leaving), len(bookings(state)) + 1
            )
        ]


class _OnBooking(Command):
    booking: Name
    permission = "approve"
    when_finished = True

    def _find(self, state: State) -> Booking:
        if booking := state.get(Ledger).bookings.get(self.booking):
            return booking
        raise Invalid(f"there is no booking “{self.booking}” in this session", ("booking",))


class MarkBooking(_OnBooking):
    type: Literal["mark_booking"] = "mark_booking"
    result: Annotated[Literal["booked", "failed", "cancelled"], ANY_CASE]
    note: Line | None = None
    fee: Money | None = None

    def decide(self, state: State, now: datetime) -> list[Event]:
        booking = self._find(state)
        if booking.status == self.result:
            return []
        # A task may have been dropped while the person was away doing it.
        follows = {"booked": ("open", "dropped"), "failed": ("open",), "cancelled": ("cancelling",)}
        if booking.status not in follows[self.result] or booking.via != "person":
            with_whom = ", with the webhook" if booking.via == "webhook" else ""
            raise Conflict(f"The booking of {booking.item.name} is {booking.status}{with_whom}.")
        others = [b for b in bookings(state) if b.live and b.item.key == booking.item.key]
        if booking.status == "dropped" and others:
            raise Conflict(f"{booking.item.name} has a newer booking, {others[0].id}.")
        note = self.note or ""
        return [BookingMoved(booking=booking.id, status=self.result, note=note, fee=self.fee)]


class CancelBooking(_OnBooking):
    type: Literal["cancel_booking"] = "cancel_booking"

    def decide(self, state: State, now: datetime) -> list[Event]:
        booking = self._find(state)
        if booking.status == "open" and booking.sent:
            raise Conflict(f"It is not known yet whether {booking.item.name} was booked.")
        return [_undo(booking, "")] if booking.live else []


def _undo(booking: Booking, why: str) -> Event:
    if booking.status == "open":
        return BookingMoved(booking=booking.id, status="dropped", note=why)
    fee = booking.item.cancel_fee
    return BookingMoved(booking=booking.id, status="cancelling", note=why, fee=fee)


class Delivered(Command):
    """`unknown` is no answer. The same key goes out again, so the receiver acts once."""

    type: Literal["delivered"] = "delivered"
    key: str
    outcome: Literal["done", "refused", "unknown", "unsent"]
    note: str = ""
    permission = "work"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        booking = next((b for b in bookings(state) if b.calling and _key(b) == self.key), None)
        if booking is None:
            return []
        if self.outcome == "unknown" and booking.attempt < MAX_ATTEMPTS:
            later = now + timedelta(seconds=4 ** (booking.attempt - 1))
            return [
                DeliveryStarted(booking=booking.id, attempt=booking.attempt + 1, not_before=later)
            ]
        opening = booking.status == "open"
        if self.outcome == "done":
            status: Status = "booked" if opening else "cancelled"
            return [BookingMoved(booking=booking.id, status=status, note=self.note)]
        # A refusal that follows a lost answer may be the receiver refusing a repeat.
        if self.outcome == "refused" and opening and booking.attempt == 1:
            return [BookingMoved(booking=booking.id, status="failed", note=self.note)]
        note = f"{self.note} Find out how it stands before you act.".strip()
        return [BookingMoved(booking=booking.id, status=booking.status, note=note, via="person")]


def _key(booking: Booking) -> str:
    return f"{booking.id}.{booking.status}.{booking.attempt}"


@dataclass(frozen=True)
class Deliver(Step):
    booking: Booking

    def lost(self) -> Command:
        return Delivered(key=self.key, outcome="unknown", note="Moot was interrupted.")

    def crashed(self, cause: str) -> Command:
        return Delivered(key=self.key, outcome="unknown", note=cause)


def _reason_to_undo(state: State, booking: Booking) -> str | None:
    ledger, item = bookings(state), booking.item
    if not booking.live or (booking.status == "open" and booking.sent):
        return None
    newest = {b.item.key: b for b in ledger}
    for need in item.needs:
        if (other := newest.get(need)) and other.status == "failed":
            return f"It depended on {other.item.name}."
    version = approved(state) if booking.status == "booked" else latest(state)
    if version and item.purchase not in {other.purchase for other in version.items}:
        still = any(other.key == item.key for other in version.items)
        return "Its dates or numbers have changed." if still else "It is no longer in the plan."
    repriced = version and all(o.total != item.total for o in version.items if o.key == item.key)
    if booking.status == "open" and (repriced or item.key in state.get(Record).touched):
        return "What was approved has changed."
    return None


class Bookings(Feature):
    optional = True
    events = (BookingOpened, BookingMoved, DeliveryStarted)
    commands = (Book, MarkBooking, CancelBooking, Delivered)

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, BookingMoved | DeliveryStarted):
            return state
        return state.put(Committed(frozenset(b.item.purchase for b in held(state).values())))

    def plan(self, state: State) -> Move | None:
        ledger = bookings(state)
        newest_first = sorted(ledger, key=lambda booking: -booking.booked_at)
        for booking in newest_first:
            if why := _reason_to_undo(state, booking):
                return _undo(booking, why)
        if any(booking.calling for booking in ledger):
            return None
        unfinished = {booking.item.key for booking in ledger if booking.status == "open"}
        ready = [b for b in ledger if b.status == "open" and unfinished.isdisjoint(b.item.needs)]
        undoing = [booking for booking in newest_first if booking.status == "cancelling"]
        for booking in [*undoing, *(ready if approved(state) else [])]:
            if booking.via == "webhook":
                return DeliveryStarted(booking=booking.id, attempt=1)
        return None

    def steps(self, state: State) -> list[Step]:
        return [Deliver(_key(b), b.not_before, False, b) for b in bookings(state) if b.calling]

    def needs(self, state: State) -> list[Need]:
        ledger, version = bookings(state), approved(state)
        needs = [Need(b.id, b.task, b.moved_at, b.note or b.item.when) for b in ledger if b.task]
        # Once booking has begun, what a change brought in must not be forgotten.
        ever = {booking.item.purchase for booking in ledger if booking.status != "dropped"}
        lost = any(b.status in ("failed", "dropped", "cancelling", "cancelled") for b in ledger)
        new = (
            [i.name for i in version.items if i.bookable and i.purchase not in ever]
            if version
            else []
        )
        if lost and new and (decision := ruling(state)):
            title = "Book what changed in the plan"
            needs.append(Need("plan", title, decision.changed_at, ", ".join(new)))
        return needs

    def disown(self, state: State) -> list[Event]:
        return [
            BookingMoved(booking=b.id, status="inherited", note=f"There it was {b.status}.")
            for b in bookings(state)
            if b.live or b.status == "cancelling"
        ]

    def describe(self, state: State) -> dict[str, Any]:
        return {
            "bookings": [
                {"item": b.item.key, "name": b.item.name, "fee": float(b.fee)}
                | {key: getattr(b, key) for key in ("id", "status", "via", "task", "note")}
                for b in bookings(state)
            ]
        }
