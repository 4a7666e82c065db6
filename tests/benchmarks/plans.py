"""Loading offers and repairing plans, in this process."""

import csv
import io
import random
import time

from moot.readers.table import read_table
from tests.support.trips import approve, example, items, trip

OFFERS = 20_000
_HEADER = ["kind", "name", "price", "city", "from", "to", "departs", "duration", "rating", "tags"]


def _rows():
    rng = random.Random(1)
    yield _HEADER
    for number in range(OFFERS):
        kind = rng.choice(["transport", "stay", "meal", "activity"])
        ends = rng.sample(["Berlin", "Lisbon"], 2)
        way = ["", *ends, f"{rng.randint(6, 18)}:30", rng.randint(200, 400)]
        place = way if kind == "transport" else ["Lisbon", "", "", "", ""]
        price = rng.randint(2000, 30000) / 100
        yield [kind, f"Offer {number}", price, *place, rng.randint(10, 50) / 10, "one; two"]


def _csv():
    csv.writer(text := io.StringIO()).writerows(_rows())
    return text.getvalue().encode(), "offers.csv"


def _xlsx():
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in _rows():
        sheet.append([cell or None for cell in row])
    book.save(data := io.BytesIO())
    return data.getvalue(), "offers.xlsx"


def _timed(work):
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def _open(file):
    return trip(read_table(*file)[0], priority="experience", avoid="casino", cap=4000)


def loading(make):
    """From the file's bytes until the seats have been asked."""
    file = make()
    return [_timed(lambda: _open(file)) for _ in range(5)]


def trip_repairs():
    """A fare rises past the cap. Seats answer at once, so only Moot's own work is timed."""
    file, times = _csv(), []
    for _ in range(5):
        table = approve(_open(file))
        fare, plan = next(iter(items(table).values())), table.described["plan"]
        price = round((fare["total"] + plan["cap"] - plan["total"]) / 2 + 50)
        times.append(_repair(table, "report_change", offer=fare["offer"], price=price))
    return times


def plan_repairs():
    change = {"plan": {"people": [{"name": "Omar", "arrives": "16:00"}]}, "now": "2027-11-25 10:00"}
    return [_repair(approve(example("dinner")), "change_plan", **change) for _ in range(5)]


def _repair(table, command, **fields):
    taken = _timed(lambda: table.do(command, **fields) and table.play())
    assert table.described["decisions"][-1]["status"] == "pending"
    return taken


MEASURES = [
    ("load 20,000, CSV", 5000, lambda: loading(_csv)),
    ("load 20,000, XLSX", 5000, lambda: loading(_xlsx)),
    ("repair among 20,000", 1000, trip_repairs),
    ("repair the dinner", 1000, plan_repairs),
]
