"""Who sits on a committee, and on a trading desk."""

from moot.core.spec import SeatSpec

CIO = "CIO"
ADVOCATES = ("Bull", "Bear")
MEMBERS = (*ADVOCATES, "Macro", "Trader")
ANALYSTS = ("Fundamentals", "News", "Sentiment", "Technical")
MANAGER = "Research manager"
RISKS = ("Aggressive risk", "Conservative risk", "Neutral risk")

_SEATS = (
    SeatSpec(name="Bull", stance="Make the strongest honest case for owning it."),
    SeatSpec(name="Bear", stance="Make the strongest honest case against owning it."),
    SeatSpec(name="Macro", expertise="Interest rates, inflation, currencies and the cycle."),
    SeatSpec(name="Trader", expertise="Price, trend, liquidity, timing and position size."),
    SeatSpec(name="Fundamentals", expertise="Earnings, cash flow, the balance sheet and value."),
    SeatSpec(name="News", expertise="Events at the company, in its industry and in the economy."),
    SeatSpec(name="Sentiment", expertise="What investors and customers feel and already expect."),
    SeatSpec(name="Technical", expertise="Trend, momentum and volatility, from the indicators."),
    SeatSpec(name=MANAGER, expertise="Judging research, and turning it into a plan."),
    SeatSpec(name=RISKS[0], stance="The greater risk is to miss the gain."),
    SeatSpec(name=RISKS[1], stance="The greater risk is to lose capital."),
    SeatSpec(name=RISKS[2], stance="Weigh the gain and the loss evenly."),
    SeatSpec(name=CIO, expertise="Chief investment officer, who listens and then decides."),
)


def _seated(*names: str) -> tuple[SeatSpec, ...]:
    return tuple(seat for name in names for seat in _SEATS if seat.name == name)


COMMITTEE = _seated(*MEMBERS, CIO)
DESK = _seated(*ANALYSTS, *ADVOCATES, MANAGER, "Trader", *RISKS, CIO)
