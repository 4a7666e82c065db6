"""A plan as an iCalendar file."""

import datetime as dt
from hashlib import sha256
from zoneinfo import ZoneInfo

from icalendar import Alarm, Calendar, Event

from moderator.sessions.models import Session
from moot.core.errors import Conflict
from moot.core.state import State
from moot.features.plans.approvals import Record, latest
from moot.features.plans.items import Version
from moot.features.plans.showing import Entry, entries

_RESERVE_AHEAD = (dt.timedelta(days=14), dt.timedelta(days=2))
_STATES = {"booked": "Booked", "approved": "Approved, not booked", "proposed": "Only proposed"}


def plan_calendar(session: Session, state: State) -> str:
    """An item keeps its UID, so that importing a newer file updates it."""
    if not (plan := latest(state)):
        raise Conflict("This session has no plan to put in a calendar.")
    calendar = Calendar()
    calendar.add("prodid", "-//Moot//Plan//EN")
    calendar.add("version", "2.0")
    for entry in entries(state):
        event = _event(plan, entry)
        event.add("uid", f"{sha256(entry.item.key.encode()).hexdigest()[:16]}.{session.pk}@moot")
        event.add("dtstamp", state.at)
        event.add("sequence", state.seq)
        if outdated := state.get(Record).outdated:
            event.add("comment", f"Out of date: {outdated}")
        calendar.add_component(event)
    return bytes(calendar.to_ical()).decode()


def _event(plan: Version, entry: Entry) -> Event:
    item, event = entry.item, Event()
    if item.timed:
        # With either zone unknown, the times are left as whatever the local clock says.
        zones = [ZoneInfo(zone) for zone in item.zones if zone]
        start, end = item.start, max(item.end, item.start)
        if len(zones) == 2:
            start = item.start.replace(tzinfo=zones[0]).astimezone(dt.UTC)
            end = item.end.replace(tzinfo=zones[1]).astimezone(dt.UTC)
        event.add("dtstart", start)
        event.add("dtend", end)
    else:
        event.add("dtstart", item.start.date())
        event.add("dtend", max(item.end.date(), item.start.date() + dt.timedelta(1)))
    reserve = item.reservation and entry.status != "booked"
    status = _STATES[entry.status] if entry.bookable or entry.status != "approved" else "Approved"
    price = f"{plan.money(item.total)} ({item.source})" if item.total else ""
    notes = [status, "Needs a reservation" * reserve, ", ".join(item.who), price, item.url]
    event.add("summary", item.name)
    event.add("description", "\n".join(filter(None, notes)))
    event.add("status", "CONFIRMED" if status in ("Booked", "Approved") else "TENTATIVE")
    if item.place:
        event.add("location", item.place)
    for ahead in _RESERVE_AHEAD if reserve else ():
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", f"Reserve {item.name}")
        alarm.add("trigger", -ahead)
        event.add_component(alarm)
    return event
