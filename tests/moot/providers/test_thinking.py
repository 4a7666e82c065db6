from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.providers.thinking import ThinkSplitter


@pytest.mark.parametrize(
    ("reply", "text", "thinking"),
    [
        ("<think>Hmm.</think>\n\nYes.", "Yes.", "Hmm."),
        ("Hmm.</think>Yes.", "Yes.", "Hmm."),
        ("<think>Never closed <", "", "Never closed <"),
        ("It breaks on </think> alone.\n```\n<think>\n```", None, ""),
        ("If a < b, use <thing> or `<think>`. <thi", None, ""),
    ],
)
@given(cuts=st.sets(st.integers(0, 40)))
def test_the_result_does_not_depend_on_where_chunks_end(reply, text, thinking, cuts):
    splitter, bounds = ThinkSplitter(), [0, *sorted(cuts), None]
    shown = "".join(splitter.feed(reply[a:b]) for a, b in pairwise(bounds))

    assert (splitter.text, splitter.thinking) == (reply if text is None else text, thinking)
    if reply.startswith("<think>"):
        assert shown == text
