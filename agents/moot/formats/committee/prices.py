"""A price history, as brokers and finance sites export it, up to the as-of date."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from moot.tables.cells import Cell
from moot.tables.columns import NOTHING, amounts, attempt, dates, read_columns
from moot.tables.layout import Layout
from moot.tables.numbers import Amount, decimal_mark, read_number
from moot.tables.sheet import Row, Sheet, refusal

LAYOUT = Layout(
    noun="prices",
    columns={
        "date": "trade date, trading date, datum, handelstag, data, fecha, dato, päivämäärä, "
        "day, datetime, timestamp, time, 日期, 日付",
        "close": "close/last, closing price, close price, close close price adjusted for splits, "
        "schlusskurs, schluss, clôture, cours de clôture, cierre, chiusura, slotkoers, slot, "
        "zamkniecie, stängningskurs, slutkurs, fechamento, 收盘, 收盘价, 終値, last, last price, "
        "zuletzt, letzter, dernier, ultimo, laatste, price, kurs, cours, koers, precio, prezzo, "
        "nav, adj close, adjusted close",
        "volume": "vol, volumen, wolumen, volym, stück, stücke, 成交量, 出来高",
    },
    required=("date", "close"),
    advice="Export daily prices, for fewer years",
)
_ADJUSTED = Layout(
    columns={
        "adjusted close": "adj close, adjusted, close adj, adjusted price, bereinigter kurs, "
        "adj close adjusted close price adjusted for splits and dividend and/or capital gain "
        "distributions"
    }
)
_OTHERS = Layout(columns={"ticker": "symbol, isin", "side": "action, buy/sell, transaction type"})
_UNIX = re.compile(r"(\d{9,10})(?:000)?")
_IN_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_EVENING = timedelta(hours=3)  # before midnight in UTC, when the next day's first markets open
_NO_PRICE = re.compile(r".*\b(?:dividends?|splits?)\b.*", re.IGNORECASE)  # Yahoo's own rows
_SCALED = re.compile(r"(.*\d) ?([kmb])", re.IGNORECASE)
_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
_SMALLEST, _LARGEST = 1e-9, 1e12
_JUMP = 1.8  # a two-for-one split, give or take a day's move


class Bar(NamedTuple):
    day: date
    close: float
    volume: float | None = None


@dataclass(frozen=True)
class History:
    bars: list[Bar]  # the oldest first
    column: str  # the heading of the one that was used
    adjusted: bool
    unit: str
    later: int  # rows dated after the as-of date
    warnings: list[str]


def read_history(sheet: Sheet, as_of: date | None) -> History:
    """Every date is read, since any may settle their order. No later price is."""
    sheet = _under_one_header(sheet)
    places = LAYOUT.locate(sheet)
    quoted = places["close"]
    used = next((at for at, name in enumerate(sheet.header) if _ADJUSTED.field_of(name)), quoted)
    priced = [row for row in sheet.rows if _has_a_price(row, used)]
    _refuse_other_tables(history := replace(sheet, rows=priced))
    dated = read_columns(history, {places["date"]: _days}, filled=places.values())
    days = {row.number: found[places["date"]] for row, found in zip(priced, dated, strict=True)}
    kept = replace(sheet, rows=[row for row in priced if not as_of or days[row.number] <= as_of])
    if not kept.rows:
        first = (
            f"its first price is from {min(days.values())}, after the as-of date" if days else ""
        )
        raise refusal(sheet.name, [first or f"the column “{sheet.header[used]}” has no prices"])

    read = read_columns(kept, dict.fromkeys((used, quoted), _prices))
    volumes, unread = _volumes(kept, places.get("volume"), quoted)
    by_day: dict[date, tuple[Row, Bar, Amount | None]] = {}
    for row, found, volume in zip(kept.rows, read, volumes, strict=True):
        bar = Bar(days[row.number], float(found[used].value), volume)
        earlier, same, _ = by_day.setdefault(bar.day, (row, bar, found[quoted]))
        if same.close != bar.close:
            problem = (
                f"has another price in row {earlier.number}. Give one close a day, of one asset"
            )
            raise refusal(sheet.name, [sheet.fault(row, places["date"], problem)])
    if len(units := {found[used].unit for found in read} - {None}) > 1:
        raise refusal(sheet.name, [f"the prices are in {' and '.join(sorted(units))}. Keep to one"])

    # An adjusted close is lowered by every later dividend, which its level would give away.
    _, last, close = by_day[max(by_day)]
    scale = float(close.value) / last.close if close else 1.0
    bars = sorted(bar._replace(close=bar.close * scale) for _, bar, _ in by_day.values())
    skipped = len(sheet.rows) - len(priced)
    unix = _UNIX.fullmatch(str(priced[0].cells[places["date"]]))
    warnings = [
        *sheet.warnings,
        *["Its times are read in UTC, and from 21:00 count as the next day."] * bool(unix),
        *[f"Rows that have no price were passed over: {skipped:,}."] * bool(skipped),
        *unread,
        *_jumps(bars),
    ]
    adjusted = bool(_ADJUSTED.field_of(sheet.header[used]))
    later = len(priced) - len(kept.rows)
    return History(bars, sheet.header[used], adjusted, "".join(units), later, warnings)


def _under_one_header(sheet: Sheet) -> Sheet:
    """The yfinance library writes three, and names the dates only in the last."""
    if [row.cells[0] for row in sheet.rows[:2]] != ["Ticker", "Date"]:
        return sheet
    return replace(sheet, header=["Date", *sheet.header[1:]], rows=sheet.rows[2:])


def _refuse_other_tables(sheet: Sheet) -> None:
    """These too have dates and prices, which would pass for a history."""
    for at, heading in enumerate(sheet.header):
        if not (field := _OTHERS.field_of(heading)):
            continue
        values = sorted({str(row.cells[at])[:40] for row in sheet.rows} - {""})
        if field == "side" and any(re.search(r"(?i)\b(buy|bought|sell|sold)\b", v) for v in values):
            raise refusal(sheet.name, ["this is a list of trades. Export the asset’s daily prices"])
        if field == "ticker" and len(values) > 1:
            raise refusal(sheet.name, [f"it has both {values[0]} and {values[1]}. Keep one asset"])


def _days(column: Collection[Cell]) -> Callable[[Cell], date]:
    read = dates(column)

    def day(cell: Cell) -> date:
        if unix := _UNIX.fullmatch(str(cell)):
            return (datetime.fromtimestamp(int(unix[1]), UTC) + _EVENING).date()
        return read("-".join(found.groups()) if (found := _IN_CJK.match(str(cell))) else cell)

    return day


def _has_a_price(row: Row, at: int) -> bool:
    cell = str(row.cells[at])
    return bool(cell) and cell.lower() not in NOTHING and not _NO_PRICE.match(cell[:100])


def _prices(column: Collection[Cell]) -> Callable[[Cell], Amount]:
    read = amounts(column)

    def price(cell: Cell) -> Amount:
        if (amount := read(cell)).unit == "%" or not _SMALLEST <= amount.value <= _LARGEST:
            raise ValueError("is not a price. Write a number above zero")
        return amount

    return price


def _volumes(sheet: Sheet, at: int | None, close: int) -> tuple[list[float | None], list[str]]:
    """Investing.com writes “1.25M”. Only one indicator needs them, so a bad one refuses nothing."""
    none: list[float | None] = [None] * len(sheet.rows)
    if at is None:
        return none, []
    scaled = [(row, _SCALED.fullmatch(str(row.cells[at])[:40])) for row in sheet.rows]
    cells = [found[1] if found else row.cells[at] for row, found in scaled]
    # If each is like “370,700”, only the way that the prices were typed shows what the comma is.
    prices = (row.cells[close] for row in sheet.rows)
    mark = decimal_mark({cell for cell in cells if len(cell) < 40}) or decimal_mark(prices)
    read, volumes = partial(read_number, mark=mark), list[float | None]()
    for (row, found), cell in zip(scaled, cells, strict=True):
        if isinstance(amount := attempt(read, cell, NOTHING), ValueError):
            return none, [f"Volumes were left out. In {sheet.fault(row, at, str(amount))}."]
        volumes.append(amount and float(amount.value) * (_SCALES[found[2].lower()] if found else 1))
    return volumes, []


def _jumps(bars: list[Bar]) -> list[str]:
    return [
        f"The price goes from {one.close:g} to {two.close:g} on {two.day}. If that is a split or "
        "a slip, the indicators are wrong: export adjusted prices."
        for one, two in pairwise(bars)
        if not 1 / _JUMP < two.close / one.close < _JUMP and (two.day - one.day).days < 7
    ][-2:]
