import random
import textwrap

import pytest

from moot.manuscripts.changes import Change, Moves, Span, applied, changes_between, word_diff
from tests.support.manuscript import manuscript

BITS = ["the", "cat", "sat", "1,250", ".", " ", " ", " ", "\n", "\n\n", "水", "库", "é", "-"]


def anchored(words, old, new):
    start = old.index(words)
    start, end = Moves(changes_between(old, new)).span(Span(start, start + len(words)))
    return new[start:end]


def test_the_changes_between_any_two_texts_make_one_from_the_other():
    chance = random.Random(1)
    for _ in range(1500):
        bits = chance.choices(BITS, k=chance.randrange(40))
        old = "".join(bits)
        for _ in range(chance.randrange(5)):
            at = chance.randint(0, len(bits))
            bits[at : at + chance.randrange(6)] = chance.choices(BITS, k=chance.randrange(6))
        new = "".join(bits)
        changes, diff = changes_between(old, new), word_diff(old, new)
        assert applied(old, changes) == new
        assert "".join(text for mark, text in diff if mark != "added") == old
        assert "".join(text for mark, text in diff if mark != "removed") == new
        span = Span(*sorted(chance.choices(range(len(old) + 1), k=2)))
        start, end = Moves(changes).span(span)
        assert 0 <= start <= end <= len(new)
        if not any(each.start < span.end and span.start < each.end for each in changes):
            assert new[start:end] == old[span.start : span.end]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (Change(0, 3, "A"), "two"),
        (Change(4, 4, "and "), "two"),
        (Change(7, 7, " more"), "two"),
        (Change(5, 6, "WW"), "tWWo"),
        (Change(4, 7, "2"), "2"),
        (Change(2, 9, "-"), "-"),
        (Change(3, 7, ""), ""),
    ],
)
def test_an_anchor_follows_its_words(change, expected):
    start, end = Moves([change]).span(Span(4, 7))
    assert applied("one two three", [change])[start:end] == expected


def test_changes_that_overlap_are_refused():
    with pytest.raises(ValueError, match="disjoint"):
        applied("abcdef", [Change(0, 3, ""), Change(2, 4, "")])


@pytest.mark.parametrize("new", ["The cat sat. The end.", "The cat sat.\nThe end."])
def test_a_deleted_sentence_leaves_an_empty_anchor_and_its_neighbours_whole(new):
    old = "The cat sat. The dog ran. The end."
    assert anchored("The dog ran.", old, new) == ""
    assert anchored("The end.", old, new) == "The end."


def test_anchors_survive_a_file_that_was_rewrapped_and_revised():
    paper = manuscript("markdown", pages=20)
    blocks = paper.text.replace(*paper.edit).split("\n\n")
    kept = [b for n, b in enumerate(blocks) if n % 7 or any(s in b for s in paper.planted)]
    new = "\n\n".join(textwrap.fill(block, 70, break_on_hyphens=False) for block in kept)
    changes = changes_between(paper.text, new)
    for sentence in paper.planted:
        at = paper.text.index(sentence)
        start, end = Moves(changes).span(Span(at, at + len(sentence)))
        assert new[start:end].split() == sentence.split()


def test_a_diff_is_by_word_and_in_chinese_by_character():
    assert word_diff("It costs 1,250 a year.", "It costs 1,480 each year.") == [
        ("same", "It costs "),
        ("removed", "1,250 a"),
        ("added", "1,480 each"),
        ("same", " year."),
    ]
    assert word_diff("水库很安全。", "水库不安全。")[1:3] == [("removed", "很"), ("added", "不")]
