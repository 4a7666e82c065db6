from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.errors import Invalid
from moot.tools.calculator import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("4 × €310 + 6 x 210 =", "2500"),
        ("12x4 + log10(100) x2", "about 52"),
        ("15% of 1,200.50", "180.075"),
        ("200 * (1 + 10%)", "220"),
        ("1.2 billion / 400 thousand", "3000"),
        ("5% + 3%", "0.08"),
        ("-2^2 + 2**3^2 - 2^-1", "507.5"),
        ("2^100", "1267650600228229401496703205376"),
        ("1.5e3 / .5", "3000"),
        ("1 / 3", "about 0.333333333333333 (exactly 1/3)"),
        ("sqrt(6.25)", "2.5"),
        ("sqrt(2)", "about 1.41421356237310"),
        ("(121 / 100)^(1/2) - 1", "about 0.1"),
        ("(1 + 5%/12)^3600", "about 3168714."),
    ],
)
def test_it_calculates(expression, result):
    calculated = calculate(expression)
    assert calculated.startswith(result) if result.endswith(".") else calculated == result


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1,5 + 2", "decimals with a point"),
        ("200 + 10%", "what the percentage is of"),
        ("10 % 3", "“3” was not expected"),
        ("1 000", "“000” was not expected"),
        ("412 riders", "“riders” was not expected"),
        ("__import__('os')", "was not expected"),
        ("(1 + 2", "ends too soon"),
        ("1 / (2 - 2)", "divides by zero"),
        ("ln(0)", "not a real number"),
        ("sqrt(-1)", "not a real number"),
        ("9^9^9", "too large"),
        ("(" * 100, "nested"),
        ("1+" * 600, "at most 1,000"),
    ],
)
def test_it_refuses_what_it_could_misread(expression, cause):
    with pytest.raises(Invalid, match=cause):
        calculate(expression)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=3, max_size=3))
def test_sums_of_money_are_exact(cents):
    a, b, c = (f"{each / 100:,.2f}" for each in cents)
    expected = Fraction(cents[0], 100) - Fraction(cents[1] * cents[2], 100**2)
    assert Fraction(calculate(f"{a} - {b} * {c}")) == expected


@given(st.lists(st.sampled_from([*"0129.,+-*/^%()e٣", "sqrt(", "exp(", "ln(", "999"]), max_size=12))
def test_any_text_gives_a_number_or_a_cause(pieces):
    try:
        result = calculate("".join(pieces))
    except Invalid:
        return
    assert Fraction(result.removeprefix("about ").split()[0]) is not None
