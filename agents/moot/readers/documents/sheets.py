"""Tables of data, with a line for each row that makes sense by itself."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise, zip_longest

from moot.core.errors import Invalid
from moot.core.words import clipped
from moot.readers.documents import refusals
from moot.readers.documents.writer import Writer, tidy
from moot.readers.table import lines_of, split_rows
from moot.tables.cells import UNCALCULATED, Cell, quote
from moot.tables.sheet import Row

_SAMPLED = 50
_LONGEST_LABEL = 80
_YEAR = re.compile(r"(?:19|20)\d\d")
_VALUE = re.compile(r"[^\w]*\d[\d\W]*(?:[A-Z]{3})?")  # a number, a sum of money or a date
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)T00:00:00$")


def read_csv(data: bytes) -> Writer:
    csv.field_size_limit(refusals.MAX_CHARACTERS)
    (lines, stated), writer = lines_of(data.decode()), Writer("csv")
    separator = stated or max("\t;,|", key=lambda separator: _fit(lines, separator))
    try:
        _write(writer, split_rows(lines, separator), "Row")
    except Invalid as error:
        if not error.problem.startswith("line"):
            raise
        raise Invalid(f"It is corrupt at {error.problem}.") from None
    return writer


def read_xlsx(data: bytes) -> Writer:
    from moot.readers.workbook import TooManyCells, read_workbook  # openpyxl is slow to import

    writer = Writer("xlsx")
    try:
        tabs = read_workbook(data, hidden := list[str](), hidden_too=True)
    except TooManyCells:
        raise refusals.too_large("it has too many cells") from None
    except Invalid:
        raise refusals.corrupt() from None
    for warning in hidden:
        writer.warn(f"The {warning}.")
    for tab, rows in tabs.items():
        writer.add_heading(1, tab)
        _write(writer, rows, f"{tidy(tab)}, row")
        if any(str(cell).startswith(UNCALCULATED) for row in rows for cell in row.cells):
            writer.warn(f"The sheet {quote(tab)} has formulas that were saved without a result.")
    return writer


def _fit(lines: list[str], separator: str) -> int:
    """How many rows it cuts to the same width."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        records = csv.reader(lines[: 10 * _SAMPLED], delimiter=separator, skipinitialspace=True)
        widths.update(len(record) for record in islice(records, _SAMPLED) if len(record) > 1)
    return max(widths.values(), default=0)


def _write(writer: Writer, rows: Iterable[Row], place: str) -> None:
    after = "\n\n"
    for row, labels in _labelled(iter(rows)):
        pairs = zip_longest(map(_shown, row.cells), labels[: len(row.cells)])
        cells = [f"{label}: {cell}" if label else cell for cell, label in pairs if cell]
        writer.add(f"- {place} {row.number} | {' | '.join(cells)}", after)
        after = "\n"


def _labelled(rows: Iterator[Row]) -> Iterator[tuple[Row, Sequence[str]]]:
    """Each row with the names of its columns. A title and a header have none."""
    first = list(islice(rows, _SAMPLED))
    top = _top(first)
    labels: list[str] = []
    last = 0
    for row, below in pairwise(chain(first, rows, [Row(0, [])])):
        another = row.number > last + 1 and _heads_numbers(row, below)
        if (row is top or another) and _could_be_a_header(row):
            labels = [clipped(_shown(cell), _LONGEST_LABEL) for cell in row.cells]
            yield row, []
        else:
            yield row, labels
        if _filled(row) > 1:  # A table's title belongs to the gap above it.
            last = row.number


def _top(rows: list[Row]) -> Row | None:
    """The table's first row, below any title and any row that names groups of columns."""
    width = max(map(_filled, rows), default=0)
    wide = [row for row in rows if _filled(row) > width / 2]
    if wide[2:] and _filled(wide[1]) > _filled(wide[0]) and _heads_numbers(*wide[1:3]):
        return wide[1] if _could_be_a_header(wide[1]) else wide[0]
    return wide[0] if wide else None


def _could_be_a_header(row: Row) -> bool:
    """It has no numbers, unless they are years in order."""
    values = [str(cell) for cell in row.cells if _is_value(cell)]
    if not all(map(_YEAR.fullmatch, values)):
        return False
    return not values or {int(b) - int(a) for a, b in pairwise(values)} in ({1}, {-1})


def _heads_numbers(row: Row, below: Row) -> bool:
    """After a gap, that is how another table begins on the same sheet."""
    over = [cell for cell, under in zip(row.cells, below.cells, strict=False) if _is_value(under)]
    named = [cell for cell in over if len(str(cell)) > 3 or str(cell).isalnum()]  # not "n/a" or "-"
    return _filled(row) > 1 and bool(over) and named == over


def _is_value(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(_VALUE.fullmatch(_shown(cell)))


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _shown(cell: Cell) -> str:
    return _MIDNIGHT.sub("", tidy(str(cell)).removeprefix(UNCALCULATED))
