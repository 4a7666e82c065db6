"""Arithmetic on fractions, so that 0.1 + 0.2 is 0.3. A result says when it is not exact."""

import re
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException
from fractions import Fraction

from moot.core.errors import Invalid

MAX_LENGTH = 1_000
_DEEPEST = 40
_BITS = 4_000  # of a fraction that is still kept exactly
_SHOWN = 15  # significant digits
_WORKING = Context(prec=40, Emax=300, Emin=-300)

_TOKEN = re.compile(
    r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d{1,3}(?!\d))?"
    r"|log10|[a-z]+|\S",
    re.ASCII,
)
_SPELLINGS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-"} | dict.fromkeys("$€£¥", " "))
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "sqrt": _WORKING.sqrt,
    "ln": _WORKING.ln,
    "log10": _WORKING.log10,
    "exp": _WORKING.exp,
}


def calculate(expression: str) -> str:
    if len(expression) > MAX_LENGTH:
        raise Invalid(f"An expression may have at most {MAX_LENGTH:,} characters.")
    plain = " ".join(expression.lower().translate(_SPELLINGS).replace("**", "^").split())
    reader = _Reader(_TOKEN.findall(plain.removesuffix("=")))
    try:
        return _written(reader.whole(), exact=reader.exact)
    except ZeroDivisionError:
        raise Invalid("It divides by zero.") from None
    except (DecimalException, OverflowError):
        raise Invalid("The result is too large, or is not a real number.") from None


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens, self._at, self._depth = tokens, 0, 0
        self.exact = True

    def whole(self) -> Fraction:
        value = self._sum()
        if self._at < len(self._tokens):
            raise self._unexpected()
        return value

    def _take(self, *wanted: str) -> str | None:
        if self._at < len(self._tokens) and self._tokens[self._at] in wanted:
            self._at += 1
            return self._tokens[self._at - 1]
        return None

    def _sum(self) -> Fraction:
        start, value = self._at, self._product()
        shares = self._is_percentage(start) or value == 1
        while sign := self._take("+", "-"):
            start, term = self._at, self._product()
            if self._is_percentage(start) and not shares:  # Calculators disagree on 200 + 10%.
                raise Invalid(f"Say what the percentage is of, as in 200 * (1 {sign} 10%).")
            value = self._kept(value + term if sign == "+" else value - term)
        return value

    def _is_percentage(self, start: int) -> bool:
        return [token for token in self._tokens[start : self._at] if token != "-"][1:] == ["%"]

    def _product(self) -> Fraction:
        value = self._signed()
        while sign := self._take("*", "x", "of", "/"):
            factor = self._signed()
            value = self._kept(value / factor if sign == "/" else value * factor)
        return value

    def _signed(self) -> Fraction:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Invalid(f"It is nested more than {_DEEPEST} deep.")
        if sign := self._take("-", "+"):
            value = -self._signed() if sign == "-" else self._signed()
        else:
            value = self._atom()
            value = value / 100 if self._take("%") else value
            value = self._power(value, self._signed()) if self._take("^") else value
        self._depth -= 1
        return value

    def _atom(self) -> Fraction:
        name = self._take(*_FUNCTIONS)
        if self._take("("):
            value = self._sum()
            if not self._take(")"):
                raise self._unexpected()
            return self._applied(name, value) if name else value
        token = "".join(self._tokens[self._at : self._at + 1])
        if name or not re.match(r"\.?[0-9]", token):
            raise self._unexpected()
        self._at += 1
        scale = _SCALES.get(self._take(*_SCALES) or "", 1)
        return self._kept(Fraction(token.replace(",", "")) * scale)

    def _applied(self, name: str, value: Fraction) -> Fraction:
        result = Fraction(_FUNCTIONS[name](_decimal(value)))
        self.exact &= name == "sqrt" and result**2 == value
        return result

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _BITS:
            return self._kept(base**exponent.numerator)
        self.exact = False
        return Fraction(_WORKING.power(_decimal(base), _decimal(exponent)))

    def _kept(self, value: Fraction) -> Fraction:
        rounded = _decimal(value)  # It raises for a number that is too large.
        if _bits(value) <= _BITS:
            return value
        self.exact = False
        return Fraction(rounded)

    def _unexpected(self) -> Invalid:
        if self._at >= len(self._tokens):
            return Invalid("The expression ends too soon.")
        token = self._tokens[self._at][:20]
        hint = "Write decimals with a point." if token == "," else "Use only numbers and operators."
        return Invalid(f"“{token}” was not expected there. {hint}")


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _decimal(value: Fraction, context: Context = _WORKING) -> Decimal:
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))


def _written(value: Fraction, *, exact: bool) -> str:
    if exact and value.denominator == 1:
        return str(value)
    if exact and Fraction(decimal := _decimal(value)) == value:
        return f"{decimal:f}"
    about = f"about {_decimal(value, Context(prec=_SHOWN)):g}"
    return f"{about} (exactly {value})" if exact and _bits(value) < 40 else about
