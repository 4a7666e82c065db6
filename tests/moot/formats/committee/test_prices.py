import csv
from datetime import date, datetime, timedelta
from io import BytesIO

import pytest
from openpyxl import Workbook

from moot.core.errors import Invalid
from moot.formats.committee.market import PricesRead
from moot.formats.committee.prices import LAYOUT, Bar, read_history
from moot.readers.table import TableFile
from tests.support.committees import PRICES

DAY = date(2025, 3, 31)
DAYS = [date(2025, 3, 3), date(2025, 3, 14), date(2025, 4, 1)]
CLOSES, VOLUMES = [1190.5, 1234.25, 999.0], [1_250_000, 980_000, 7_000]


def sheet(text):
    return TableFile("p.csv", text if isinstance(text, bytes) else text.encode()).sheet(LAYOUT)


def values(text, as_of=None):
    return PricesRead.of(sheet(text), as_of).described["indicators"]


def daily(closes, step=1):
    rows = (f"{DAY + timedelta(n * step)},{close}" for n, close in enumerate(closes))
    return "\n".join(["Date,Close", *rows])


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


# The shapes of common exports, with made-up prices: a head, and a row from a day, close and volume.
EXPORTS = {
    "yahoo": ("Date,Open,High,Low,Close,Adj Close,Volume", "{d},1,2,1,{c},{c},{v}"),
    "yahoo's page": (
        "Date\tOpen\tClose Close price adjusted for splits.\tAdj Close Adjusted close price "
        "adjusted for splits and dividend and/or capital gain distributions.\tVolume\n"
        "Mar 7, 2025\t0.25 Dividend",
        "{d:%b %d, %Y}\t1\t{c:,}\t{c:,}\t{v:,}",
    ),
    "yfinance": (
        "Price,Close,High,Low,Open,Volume\nTicker,PUF,PUF,PUF,PUF,PUF\nDate,,,,,",
        "{d},{c},2,1,1,{v}",
    ),
    "yfinance's history": (
        "Date,Open,Close,Volume,Dividends,Stock Splits",
        "{d} 00:00:00-04:00,1,{c},{v},0.0,0.0",
    ),
    "nasdaq": ("Date,Close/Last,Volume,Open,High,Low", "{d:%m/%d/%Y},${c},{v},$1,$2,$1"),
    "investing": (
        '\ufeff"Date","Price","Open","Vol.","Change %"',
        '"{d:%m/%d/%Y}","{c:,}","1.00","{m}M","-0.5%"',
    ),
    "wsj": ("Date, Open, High, Low, Close, Volume", "{d:%m/%d/%y}, 1, 2, 1, {c}, {v}"),
    "google sheets": ("Date,Close,Volume", "{d:%d/%m/%Y} 16:00:00,{c},{v}"),
    "stooq": ("<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>,<VOL>", "PUF,D,{d:%Y%m%d},000000,{c},{v}"),
    "metatrader": ("<DATE>,<OPEN>,<CLOSE>,<TICKVOL>,<VOL>", "{d:%Y.%m.%d},1,{c},9,{v}"),
    "tradingview": ("time,open,high,low,close,Volume", "{t},1,2,1,{c},{v}"),
    "alpha vantage": ("timestamp,open,close,adjusted_close,volume", "{d},1,{c},{c},{v}"),
    "nse": ('"Date ","PREV. CLOSE ","ltp ","close ","VOLUME "', '"{d:%d-%b-%Y}",1,2,"{c:,}",{v}'),
    "a german bank": (
        "Puffin Ferries AG (Xetra)\n\nDatum;Eröffnung;Schluss;Volumen",
        "{d:%d.%m.%Y};1,00;{g} €;{v}",
    ),
    "japan": ("日付,始値,終値,出来高", "{d.year}年{d.month}月{d.day}日,1,{c},{v}"),
}


@pytest.mark.parametrize("source", EXPORTS)
def test_exports_give_the_same_history_in_either_order(source):
    head, row = EXPORTS[source]
    rows = [
        row.format(d=d, c=c, v=v, m=v / 1e6, g=german(c), t=(d - date(1970, 1, 1)).days * 86400)
        for d, c, v in zip(DAYS, CLOSES, VOLUMES, strict=True)
    ]
    for ordered in (rows, rows[::-1]):
        history = read_history(sheet("\n".join([head, *ordered])), DAY)
        assert history.bars == list(map(Bar, DAYS[:2], CLOSES, VOLUMES))
        assert history.later == 1


def test_a_workbook_gives_what_its_csv_does():
    book, data = Workbook(), BytesIO()
    header, *rows = csv.reader(PRICES.splitlines())
    for row in [["Puffin Ferries"], [], header]:
        book.active.append(row)
    for day, *numbers in rows:
        book.active.append([datetime.fromisoformat(day), *map(float, numbers)])
    book.save(data)
    assert values(data.getvalue(), DAY) == values(PRICES, DAY)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Date,Open\n2025-01-02,1", "no column for close"),
        ("Date,Close\n01/02/2025,1\n02/02/2025,2", "A2.*could be 1 February or 2 January"),
        ("Date,Close\n2025-01-02,0", "B2.*is not a price"),
        ("Date,Close\n2025-01-02,soon", "B2.*is not a number"),
        ("Date,Close\n2025-01-02,1\n2025-01-02,2", "has another price in row 2"),
        ("Date,Close\n2025-01-02,€1\n2025-01-03,£1", "EUR and GBP"),
        ("Date,Close\n2025-04-02,1", "first price is from 2025-04-02, after the as-of date"),
        ("Date,Close\n2025-01-02,null", "has no prices"),
        ("Date,Ticker,Close\n2025-01-02,AAA,1\n2025-01-03,BBB,1.1", "AAA and BBB"),
        ("Date,Action,Quantity,Price\n2025-01-02,Buy,10,5", "list of trades"),
        ("Price,Close,Close\nTicker,AAA,BBB\nDate,,\n2025-01-02,1,2", "Keep only one"),
    ],
)
def test_a_bad_history_is_refused_with_its_cause(text, problem):
    with pytest.raises(Invalid, match=problem):
        values(text, DAY)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (daily([100, 101, 50.2]), "If that is a split"),
        (daily([100, "null", 101]), "no price were passed over: 1"),
        (daily(range(100, 160), step=7), "not daily prices"),
        ("Date,Close,Volume\n2025-03-31,1,lots", "Volumes were left out"),
        (daily([100, 101]), "days older than the as-of date"),
    ],
)
def test_a_doubtful_history_is_read_with_a_warning(text, warning):
    assert warning in " ".join(PricesRead.of(sheet(text), date(2027, 1, 1)).warnings)


@pytest.mark.parametrize(
    ("row", "volume"),
    [("33.44;370,700", 370_700), ("33,44;370.700", 370_700), ("33;370,700", None)],
)
def test_the_prices_show_whether_a_volume_has_thousands(row, volume):
    history = read_history(sheet(f"Date;Close;Volume\n2025-03-31;{row}"), None)
    assert (history.bars[0].volume, bool(history.warnings)) == (volume, volume is None)


def test_indicators_agree_with_ta_lib_and_numpy():
    """TA-Lib 0.8.3 gave the averages, RSI, MACD and bands, and NumPy the rest."""
    assert values(PRICES, DAY) == pytest.approx(
        {
            **{"close": 33.42, "high_52w": 40.827099, "low_52w": 29.009778},
            **{"return_30d": 0.038941, "return_91d": 0.111173, "return_365d": 0.052370},
            **{"drawdown_52w": 0.289448, "sma_50": 31.570496, "sma_200": 34.150318},
            **{"rsi_14": 54.692180, "macd": 0.596608, "macd_signal": 0.742992},
            **{"bollinger_upper": 34.915840, "bollinger_lower": 32.186647},
            **{"volatility_60": 0.182313, "volume_20": 294_410},
        },
        abs=1e-6,
    )


def test_a_short_history_starts_its_averages_as_ta_lib_does():
    header, *rows = PRICES.splitlines()
    found = values("\n".join([header, *[row for row in rows if row < "2025-04"][-35:]]))
    assert (found["macd"], found["macd_signal"]) == pytest.approx((0.788359, 1.052349), abs=1e-6)


def test_a_session_that_opens_in_the_evening_belongs_to_the_next_day():
    history = read_history(sheet("time,close\n1743368400,1\n1743454800000,1.5"), DAY)
    assert (history.bars, history.later) == ([Bar(DAY, 1)], 1)


def test_an_indicator_is_left_out_if_the_history_is_too_short_or_too_coarse():
    assert values(daily(range(100, 114))).keys() == {"close"}
    assert values(daily(range(100, 115)))["rsi_14"] == 100
    assert "rsi_14" not in values(daily([5] * 20))
    assert "sma_50" not in values(daily(range(100, 160), step=7))


def test_a_later_dividend_does_not_show_in_the_adjusted_prices():
    def history(factor):
        rows = [f"2025-03-{day},{close},{close * factor}" for day, close in ((28, 80), (31, 96))]
        return read_history(sheet("\n".join(["Date,Close,Adj Close", *rows])), DAY).bars

    assert history(0.5) == history(1)
