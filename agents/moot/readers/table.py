"""A table, from CSV, TSV, a pasted Markdown table or an XLSX workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from moot.core.errors import Invalid
from moot.readers.text import decode
from moot.tables.cells import Cell, cell_text, quote
from moot.tables.layout import HEADER_WITHIN, Layout
from moot.tables.sheet import MAX_COLUMNS, Row, Sheet, letters, refusal

MAX_BYTES = 20_000_000

_SAVE_AS = "Save the table as XLSX or CSV"
_OTHER_FILES = {
    b"%PDF": "this is a PDF. Copy its table and paste it, or save the table as XLSX or CSV",
    b"\xd0\xcf\x11\xe0": f"this is an old .xls file, or one with a password. {_SAVE_AS}",
    b"\x89PNG": f"this is a picture. {_SAVE_AS}",
    b"\xff\xd8\xff": f"this is a picture. {_SAVE_AS}",
    b"\x1f\x8b": "this file is compressed. Unpack it first",
}
_NO_SEPARATOR = "\x1f"
_ANY = Layout()
_RULE = re.compile(r"[=:|+ ]*-[-=:|+ ]*")
_FENCE = "```"


@dataclass(frozen=True)
class TableFile:
    name: str
    data: bytes

    def sheet(self, layout: Layout = _ANY) -> Sheet:
        sheet, warnings = read_table(self.data, self.name, layout)
        return replace(sheet, warnings=warnings)


def read_table(data: bytes, name: str, layout: Layout = _ANY) -> tuple[Sheet, list[str]]:
    """The sheet and any warnings. The content decides how it is read, not the name."""
    warnings: list[str] = []
    try:
        if len(data) > MAX_BYTES:
            raise Invalid(f"a table may be at most {MAX_BYTES // 10**6} MB")
        for mark, problem in _OTHER_FILES.items():
            if data.startswith(mark):
                raise Invalid(problem)
        zipped = data.startswith((b"PK\3\4", b"PK\5\6"))
        sheet = (_from_workbook if zipped else _from_text)(data, name, layout, warnings)
        if not sheet.rows:
            raise Invalid(f"there are no {layout.noun} below the header")
        if len(sheet.rows) > layout.max_rows:
            raise Invalid(layout.too_many)
    except Invalid as error:
        raise refusal(name, [error.problem]) from None
    _refuse_long_rows(sheet)
    return sheet, warnings


def _from_workbook(data: bytes, name: str, layout: Layout, warnings: list[str]) -> Sheet:
    from moot.readers.workbook import read_workbook  # openpyxl is slow to import

    tabs = read_workbook(data, warnings)
    least = min(2, len(layout.required))
    fit = [tab for tab, rows in tabs.items() if rows[1:] and layout.find_header(rows)[0] >= least]
    fit.sort(key=lambda tab: not layout.required and _is_a_cover(tabs[tab]))
    if not (chosen := (fit if layout.every_tab else fit[:1]) or list(tabs)[:1]):
        raise Invalid("there is nothing in it")
    for tab in (tab for tab in tabs if tab not in chosen):
        why = "only one sheet is" if tab in fit else f"it has no {layout.noun} under a header"
        warnings.append(f"sheet {quote(tab)} was not read, as {why}")
    sheets = []
    for tab in chosen:
        # Cells cannot slip sideways here, so one beyond the header is only an unnamed column.
        width = max(len(row.cells) for row in tabs[tab])
        sheets.append(_sheet(name, tabs[tab], layout, warnings, tab * (len(tabs) > 1), width))
    return replace(sheets[0], more=sheets[1:])


def _is_a_cover(rows: list[Row]) -> bool:
    return len(rows) <= 3 and all(sum(map(bool, row.cells)) == 1 for row in rows)


def _from_text(data: bytes, name: str, layout: Layout, warnings: list[str]) -> Sheet:
    text, guessed = decode(data)
    warnings += [guessed] if guessed else []
    if (nul := text.rstrip("\0").find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise Invalid(f"line {line} has a NUL character, so this is not text. {_SAVE_AS}")
    if re.match(r'\s*(<(?![A-Z]+>[,;\t]<)[?!a-zA-Z]|\{\s*"|\[\s*\{)', text):
        raise Invalid(f"this is HTML, XML or JSON, not a table. {_SAVE_AS}")
    lines, stated = lines_of(text)
    separator = stated or _separator(lines, layout)
    most = layout.max_rows + HEADER_WITHIN
    if len(rows := list(islice(split_rows(lines, separator), most + 1))) > most:
        raise Invalid(layout.too_many)
    if not rows:
        raise Invalid("there is nothing in it")
    return _sheet(name, rows, layout, warnings)


def lines_of(text: str) -> tuple[list[str], str | None]:
    """Its lines, and the separator if it states one for Excel, in a first line such as “sep=;”."""
    lines = list(io.StringIO(text, newline=None))
    if stated := re.match(r'\s*"?sep=([^\w"\r\n])"?[,;\t ]*[\r\n]', text, re.IGNORECASE):
        lines[next(at for at, line in enumerate(lines) if line.strip())] = "\n"
    return lines, stated[1] if stated else None


def _separator(lines: list[str], layout: Layout) -> str:
    """The one that gives the best header. Under a lone heading, a comma is part of the text."""
    fits = {separator: _fit(lines, separator, layout) for separator in ",;\t|"}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][-1] > 1 else _NO_SEPARATOR


def _fit(lines: list[str], separator: str, layout: Layout) -> tuple[int, int, int]:
    """The header's known columns, the rows that fit under it, and its width."""
    rows: list[Row] = []
    with suppress(Invalid):
        for row in islice(split_rows(lines, separator), HEADER_WITHIN):
            rows.append(row)
    known, at = layout.find_header(rows)
    width = len(rows[at].cells) if rows else 0
    fitting = sum(1 < len(row.cells) <= width for row in rows[at:])
    return known, fitting, width


def split_rows(lines: list[str], separator: str) -> Iterator[Row]:
    piped = separator == "|" and any(
        line.lstrip().startswith("|") or _RULE.fullmatch(line.strip())
        for line in lines[:HEADER_WITHIN]
    )
    for number, record in enumerate(_markdown(lines) if piped else _records(lines, separator), 1):
        cells: list[Cell] = [cell_text(cell) for cell in record]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _markdown(lines: Iterable[str]) -> Iterator[list[str]]:
    for line in map(str.strip, lines):
        if _RULE.fullmatch(line) or line.startswith(_FENCE):
            line = ""
        cells = (cell.strip() for cell in re.split(r"(?<!\\)\|", line.removeprefix("|")))
        yield [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell).replace(r"\|", "|") for cell in cells]


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    lines = [*lines, "\n"]  # so that a quote left open on the last line also runs on
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for record in reader:
            # A stray quote is harmless within a line. Across lines it swallows rows.
            if reader.line_num > start + 1:
                spanned = lines[start : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            yield [] if lines[start].startswith(_FENCE) else record
            start = reader.line_num
    except csv.Error:
        raise Invalid(
            f'line {start + 1}: a quote (") is never closed, or a cell is far too long. '
            "Close the quote or remove it"
        ) from None


def _sheet(
    name: str, rows: list[Row], layout: Layout, warnings: list[str], tab: str = "", width: int = 0
) -> Sheet:
    known, at = layout.find_header(rows)
    header = rows[at].cells
    if (width := max(width, len(header))) > MAX_COLUMNS:
        raise Invalid(f"there are more than {MAX_COLUMNS} columns. Remove those not needed")
    body = [
        Row(row.number, [*row.cells, *[""] * short]) if (short := width - len(row.cells)) else row
        for row in rows[at + 1 :]
        if row.cells != header  # tables that were joined repeat it
    ]
    sheet = Sheet(name, [*map(str, header), *[""] * (width - len(header))], body, tab=tab)
    warnings += [
        f"{sheet.place(row.number)} was not read, as it is above the header"
        for row in rows[:at]
        if not known or sum(map(bool, row.cells)) >= 3  # fewer cells are a title
    ]
    return sheet


def _refuse_long_rows(sheet: Sheet) -> None:
    width = len(sheet.header)
    problems = [
        f"row {number} (cell {letters(len(cells) - 1)}{number}): {quote(cells[-1])} is beyond the "
        f"header's {width} columns. Put quotes around a value that holds the separator, "
        "or add a heading"
        for number, cells in sheet.rows
        if len(cells) > width
    ]
    if problems:
        raise refusal(sheet.name, problems)
