"""A table of offers as it was given, before any cell is understood."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from moot.core.errors import Invalid
from moot.formats.trip.cells import Cell, Number, cell_text, quote
from moot.formats.trip.columns import read_heading
from moot.formats.trip.offers import MAX_OFFERS

MAX_COLUMNS = 200
LISTED = 5
TOO_MANY = f"there are more than {MAX_OFFERS:,} offers. Keep those that could suit this trip"


class Row(NamedTuple):
    number: int
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Sequence[str]
    rows: Sequence[Row]  # each as long as the header
    keyed: bool = False  # made from keys and values, so its cells have no address
    tab: str = ""
    more: Sequence["Sheet"] = ()  # a workbook's further tabs of offers
    warnings: Sequence[str] = ()  # about the file

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, object]], name: str = "") -> "Sheet":
        if not isinstance(rows, list | tuple):
            raise refusal(name, ["expected a list of offers, each with a kind, name and price"])
        if len(rows) > MAX_OFFERS:
            raise refusal(name, [TOO_MANY])
        keys: dict[str, None] = {}
        for number, row in enumerate(rows, 1):
            if not isinstance(row, Mapping) or not all(isinstance(key, str) for key in row):
                raise refusal(name, [f"row {number}: expected keys and values"])
            keys |= dict.fromkeys(row)
            if len(keys) > MAX_COLUMNS:
                raise refusal(name, [f"row {number}: there are over {MAX_COLUMNS} different keys"])
        lists = {key for key in keys if (found := read_heading(key)) and found.field == "tags"}
        table, problems = [], []
        for number, row in enumerate(rows, 1):
            cells = []
            for key in keys:
                value = row.get(key)
                try:
                    if key in lists and isinstance(value, list | tuple):
                        value = ";".join(str(to_cell(item)) for item in value)
                    cells.append(to_cell(value))
                except ValueError as error:
                    problems.append(f"row {number}, {quote(cell_text(key))}: {error}")
                    break
            table.append(Row(number, cells))
        if problems:
            raise refusal(name, problems)
        return cls(name, [cell_text(key) for key in keys], table, keyed=True)

    def place(self, row: int) -> str:
        return f"sheet {quote(self.tab)}, row {row}" if self.tab else f"row {row}"


def to_cell(value: object) -> Cell:
    match value:
        case str():
            return cell_text(value)
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int() | float() | Decimal():
            if not (exact := Decimal(value)).is_finite() or not -400 < exact.adjusted() < 25:
                raise ValueError("this number is out of range")
            # Fifteen digits are what a spreadsheet shows: 0.1 + 0.2 is 0.3.
            return Number(Decimal(f"{value:.15g}") if isinstance(value, float) else exact)
        case dt.date() | dt.time():
            return value.isoformat()
        case dt.timedelta():
            return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    raise ValueError("expected text or a number")


def letters(index: int) -> str:
    """A column's name in a spreadsheet: 0 is A, and 26 is AA."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def refusal(name: str, problems: Sequence[str]) -> Invalid:
    """One line for each of the first few problems, and a count of the rest."""
    lines = [f"{name}: {problem}" if name else problem for problem in problems[:LISTED]]
    if rest := len(problems[LISTED:]):
        lines.append(f"… and {rest:,} more bad row{'s' * (rest > 1)}")
    return Invalid("\n".join(lines))
