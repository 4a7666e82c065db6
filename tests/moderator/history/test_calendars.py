from datetime import UTC, date, datetime

from icalendar import Calendar

from moderator.history.calendars import plan_calendar
from moderator.sessions.models import Session
from tests.support.jobs import run_jobs
from tests.support.trips import OFFERS, REQUEST, approve, example

NAME = "Fort; moat, END:VEVENT <b>"


def test_the_calendar_has_true_times_reminders_and_no_false_bookings(start, keyed, owner):
    fort = OFFERS[-1] | {"name": NAME, "reservation": "yes"}
    session = start(format="trip", trip=REQUEST | {"offers": [*OFFERS[:-1], fort]})
    keyed.answer_all()
    run_jobs()
    url = session.get_absolute_url()
    owner.post(f"{url}commands", {"type": "approve", "decision": "d1"})
    calendar = Calendar.from_ical(owner.get(f"{url}export.ics").content)
    events = {str(event["summary"]): event for event in calendar.walk("VEVENT")}

    flight = events["Early flight"]
    assert (flight.start, flight.end) == (
        datetime(2027, 5, 3, 5, 0, tzinfo=UTC),
        datetime(2027, 5, 3, 8, 30, tzinfo=UTC),
    )
    assert (events["Inn"].start, events["Inn"].end) == (date(2027, 5, 3), date(2027, 5, 6))
    assert events["Inn"]["description"].startswith("Approved, not booked")
    assert [name for name, event in events.items() if event.walk("VALARM")] == [NAME]
    assert "<b>" not in owner.get(url).text


def test_the_way_home_is_as_unbooked_as_its_ticket():
    calendar = Calendar.from_ical(plan_calendar(Session(), approve(example("lisbon")).state))
    flights = [event for event in calendar.walk("VEVENT") if "Direct flights" in event["summary"]]
    assert [event["status"] for event in flights] == ["TENTATIVE"] * 2


def test_a_debate_has_no_calendar(owner, concluded):
    assert owner.get(f"{concluded.get_absolute_url()}export.ics").status_code == 409
