from datetime import date

import pytest

from moot.formats.trip.stated import stated


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "Three of us, from New York to Lisbon, Évora and Porto, June 12-16, under £1,500.",
            {"from": "New York", "to": "Lisbon; Évora; Porto", "travellers": "3"}
            | {"start": "2027-06-12", "end": "2027-06-16", "cap": "1500", "currency": "GBP"},
        ),
        ("In May, a family of five flies to Rome", {"to": "Rome", "travellers": "5"}),
        ("28 December to 3 January", {"start": "2027-12-28", "end": "2028-01-03"}),
        ("1st to 4th February", {"start": "2028-02-01", "end": "2028-02-04"}),
        ("3–9 May 2029, at most $900", {"start": "2029-05-03", "end": "2029-05-09", "cap": "900"}),
        ("two adults and the kids, from Friday, 30 to 31 February", {}),
        ("at most €1,200 each, or under €150 a night, or up to €2.5k", {}),
    ],
)
def test_only_what_is_plainly_stated_is_read(text, fields):
    assert stated(text, date(2027, 3, 1)) == fields
