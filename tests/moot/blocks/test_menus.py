import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.blocks import menus
from moot.features.consultations import Menu

MENUS = [
    Menu(slot="stay", options=[["a"], ["b"], ["c"]]),
    Menu(slot="sights", options=[["d"], ["e"], ["f"]], take=2),
]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("Choice: 2, 4, 6\nReasons: 1 is dear.", [(1,), (0, 2)]),
        ("Option 1 is bad.\n**Choice:** 2 and 5", [(1,), (1,)]),
        ("Choice: 2. Inn (rated 4.5, 3 beds): €1,260", [(1,), None]),
        ("Choices:\n- 3\n- 4", [(2,), (0,)]),
        ('{"choice": [3, 4], "reasons": "x"}', [(2,), (0,)]),
        ("I would take option 3.", [(2,), None]),
        ("Choice: 2\nReasons: Second choice: 3", [(1,), None]),
        ("I would avoid option 1.", [None, None]),
        ("Yes Choice: 1", [(0,), None]),
        ("Choice 1: 2\nChoice 2: 6\nChoice 3: 6\nReasons: 1 is dear.", [(1,), (2,)]),
        ("3", [(2,), None]),
        ("Choice: (2, 4, 6)\nReasons: 1 is dear.", [(1,), (0, 2)]),
        ("Choice: 2 (4, 6)", [(1,), None]),
        ("Choice: 1, 2, 4, 5, 6", [None, None]),
        ("There are 3 of us for 4 nights.", [None, None]),
    ],
)
def test_a_choice_is_read_or_is_unreadable(reply, chosen):
    assert menus.read(reply, MENUS).chosen == chosen


@given(st.tuples(*(st.sampled_from(own) for _, own in menus.blanks(MENUS).labels[:-1])))
def test_whatever_fills_the_blanks_is_a_valid_choice(picks):
    labels = (label for label, _ in menus.blanks(MENUS).labels)
    reply = "\n".join(map(": ".join, zip(labels, [*picks, "It is cheap."], strict=True)))
    assert all(menus.read(reply, MENUS).chosen)


@given(st.from_regex(re.compile(menus.pattern(MENUS)), fullmatch=True))
def test_whatever_the_sampler_may_write_is_a_valid_choice(reply):
    assert all(menus.read(reply, MENUS).chosen)


def test_punctuation_is_no_reason():
    assert [menus.reasons(f"Choice: 1\nReasons: {why}") for why in (",", "Near.")] == ["", "Near."]
