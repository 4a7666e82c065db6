"""The cells of an XLSX workbook, as someone who opens it would see them."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any
from warnings import catch_warnings

from moot.core.errors import Invalid
from moot.formats.trip.cells import Cell, Number, fold, quote
from moot.formats.trip.columns import UNCALCULATED
from moot.formats.trip.currencies import find_sign
from moot.formats.trip.sheet import Row, to_cell

MAX_UNZIPPED = 100_000_000
MAX_CELLS = 5_000_000

_SAVE_AS = "Save the table as XLSX or CSV"
_NO_RESULT = re.compile(rb"f(?:(?<=[/:]f)>|(?<=[<:]f) [^<>]*/>)(?!\s*<(?:\w+:)?v>[^<])\s*<")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')


def read_workbook(data: bytes, warnings: list[str]) -> dict[str, list[Row]]:
    """The rows that are not empty, of each visible sheet that has some."""
    try:
        # openpyxl warns of the styles and extensions that it skips, which are not needed here.
        with zipfile.ZipFile(io.BytesIO(data)) as archive, catch_warnings(action="ignore"):
            _check(archive)
            return dict(_tabs(data, archive, warnings))
    except Invalid:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise Invalid(f"this workbook is damaged. {_SAVE_AS} again") from error


def _check(archive: zipfile.ZipFile) -> None:
    names = archive.namelist()
    if "content.xml" in names:
        raise Invalid(f"this is an OpenDocument file (.ods). {_SAVE_AS}")
    if any(name.endswith((".iwa", "Index.zip")) for name in names):
        raise Invalid("this is a Numbers file. Export the table to Excel or CSV")
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in names):
        raise Invalid(f"this is not an XLSX workbook. {_SAVE_AS}")
    # zipfile never returns more than a part's stated size, so the sum can be trusted.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED:
        raise Invalid(f"unzipped, it is over {MAX_UNZIPPED // 10**6} MB. Save the offers as CSV")


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook  # slow to import, and seldom needed

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _tabs(
    data: bytes, archive: zipfile.ZipFile, warnings: list[str]
) -> Iterator[tuple[str, list[Row]]]:
    budget = MAX_CELLS
    with closing(_open(data, results=True)) as book:
        for tab in book.worksheets:
            if tab.sheet_state != "visible":
                warnings.append(f"sheet {quote(tab.title)} was not read, as it is hidden")
                continue
            # Read-only mode tells of neither merged cells nor formulas, so look in the source.
            source = archive.read(tab._worksheet_path)
            formulas = _formulas(data, tab.title) if _NO_RESULT.search(source) else None
            tab.reset_dimensions()  # some writers state a wrong size, which would hide rows
            rows: dict[int, list[Cell]] = {}
            for number, record in enumerate(tab.iter_rows(), 1):
                cells = [_cell(cell) for cell in record]
                for at, formula in enumerate(next(formulas) if formulas else ()):
                    # A formula that gave empty text is saved with the type “str”.
                    if formula and record[at].value is None and record[at].data_type != "str":
                        cells[at] = UNCALCULATED + str(getattr(formula, "text", formula))
                if (budget := budget - len(cells) - 1) < 0:
                    raise Invalid(f"it has over {MAX_CELLS:,} cells. Save the offers as CSV")
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    rows[number] = cells
            _fill_merged(rows, source)
            if rows:
                yield tab.title, [Row(*row) for row in rows.items()]


def _formulas(data: bytes, title: str) -> Iterator[tuple[Any, ...]]:
    with closing(_open(data, results=False)) as book:
        book[title].reset_dimensions()
        yield from book[title].iter_rows(values_only=True)


def _fill_merged(rows: dict[int, list[Cell]], source: bytes) -> None:
    """A cell merged down a column belongs to each of its rows."""
    from openpyxl.utils import column_index_from_string

    budget = MAX_CELLS
    for column, first, last in _MERGED.findall(source):
        at, top = column_index_from_string(column.decode()) - 1, rows.get(int(first), [])
        below = range(int(first) + 1, int(last) + 1)
        if (budget := budget - len(below)) < 0:
            raise Invalid("it has too many merged cells. Save the offers as CSV")
        for cells in (rows[number] for number in below if number in rows and at < len(top)):
            cells += [""] * (at + 1 - len(cells))
            cells[at] = top[at]


def _cell(source: Any) -> Cell:
    try:
        cell = to_cell(source.value)
    except ValueError:
        return "#NUM!"
    if isinstance(cell, Number) and (unit := _unit(source.number_format)):
        return Number(cell.value * 100 if unit == "%" else cell.value, unit)
    return cell


@lru_cache(maxsize=256)
def _unit(number_format: str) -> str:
    """The currency or percent sign that a format shows beside the number."""
    positive = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", r" \1 ", number_format)
    shown = re.sub(r'["\\]', "", positive.split(";")[0])
    units = re.findall(r"[^\s\d#?.,()-]+", shown)
    return next((unit for unit in units if unit == "%" or find_sign(fold(unit))), "")
