"""Money that a plan spends, in decimals. What models cost is in `models`."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from moot.core.values import NUMERIC

ZERO = Decimal(0)
SYMBOLS = {"EUR": "€", "USD": "$", "GBP": "£", "JPY": "¥", "INR": "₹"}


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def show(amount: Decimal, currency: str) -> str:
    digits = f"{abs(amount):,.2f}".removesuffix(".00")
    shown = f"{SYMBOLS[currency]}{digits}" if currency in SYMBOLS else f"{digits} {currency}"
    return f"−{shown}" if amount < 0 else shown


def _code(value: object) -> object:
    codes = {symbol: code for code, symbol in SYMBOLS.items()}
    return codes.get(value.strip(), value.strip().upper()) if isinstance(value, str) else value


Money = Annotated[Decimal, Field(ge=0, le=10**12), NUMERIC, AfterValidator(cents)]
Currency = Annotated[str, StringConstraints(pattern="^[A-Z]{3}$"), BeforeValidator(_code)]
