import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.core.models import FREE, Profile
from moot.formats.review.replies import Point, points, reopened, rulings
from tests.support.reviews import Review

WORDS = {"edit": "edit", "rebut": "rebuttal"}
RUST = Point(2, "never rusts", "It does.")


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Passage: P2\nQuote: never rusts\nObjection: It does.", [RUST]),
        (
            "Sure!\n1. **Passage:** [P2]\n**Quote:** “never rusts”\n**Objection:** It does.\n---",
            [RUST],
        ),
        (
            "### Objection 1:\n- Passage: 2\n- Quote: > [P2] never rusts\n- Objection: It does.",
            [RUST],
        ),
        ("```\nObjection: It does.\nPassage: P2\nQuote: never rusts\n```", [RUST]),
        (
            "Passage：P1\r\nObjection：错了。\r\nPassage：P3\r\nObjection：也错。",
            [(1, "", "错了。"), (3, "", "也错。")],
        ),
        ("Passage: 40 towers stand\nObjection: No.", [(None, "40 towers stand", "No.")]),
        ("Passage: P1\nObjection: None of it holds.", [(1, "", "None of it holds.")]),
        (
            "### Objection 1: Rust\nPassage: P2\nQuote: never rusts\nObjection: It does.\n\n" * 2,
            [RUST, RUST],
        ),
        ("**Rust**\nPassage: P2\nQuote: never rusts\nObjection: It does.\n\n---\n" * 2, [RUST] * 2),
        ("Objection 1: It does.\nPassage: P2\nQuote: never rusts", [RUST]),
        ("Passage: P1\nObjection: None. It agrees with the new text.", []),
        ("Passage: P1\nObjection: None, but 4 is 5.", [(1, "", "None, but 4 is 5.")]),
        ("None — they all still hold.", []),
        pytest.param("Hm" + "\n-" * 30_000, None, id="a model in a loop"),
        ("**None.**", []),
        ("Passage: P1\nObjection: None", []),
        ("None of this holds up.", None),
        ("Passage: P1\nQuote: it was cut o", None),
    ],
)
def test_objections_are_read_however_they_are_dressed(reply, read):
    assert points(reply) == read


def test_a_fenced_edit_is_exact_and_what_follows_it_is_left_out():
    new = "Why: a line of the document\n\n  \\emph{O2: **kept**}"
    reply = f"**O1: Edit**\nWhy: No.\nNew:\n```latex\n{new}\n```\nEnjoy!\nO2 - rebut. True."
    found = rulings(reply, ["O1", "O2"], WORDS)
    assert [each.text for _, each in found["O1"].edits] == [new]
    assert (found["O2"].word, found["O2"].why) == ("rebuttal", "True.")


@pytest.mark.parametrize(
    ("reply", "new"),
    [
        ("New:\n```\nIron\n```\n\nIt then reads:\n```\nIron rusts.\n```", "Iron"),
        ("New:\n```\nIron\n```\n\nIn summary:\n- O1: Edit (the metal)", "Iron"),
        ("New:\n```\nRun\n```sh\nmake\n```\n```", "Run\n```sh\nmake\n```"),
        ("New:\n````\n```\nmake\n```\n````", "```\nmake\n```"),
        ("New: ```Iron```", "Iron"),
        ("New: Iron\n\n---\n\n### The toll\nO2: Rebut", "Iron"),
    ],
)
def test_nothing_but_the_new_words_goes_into_an_edit(reply, new):
    found = rulings(f"O1 (rust): Edit\nWhy: No.\n{reply}", ["O1", "O2"], WORDS)
    assert [each.text for _, each in found["O1"].edits] == [new]


@pytest.mark.parametrize("form", ["Old:\n```\n{}\n```\nNew:\n```\n{}\n```", "Old: {}\nNew: {}"])
def test_an_edit_to_words_in_quotation_marks_neither_doubles_nor_drops_them(form):
    review = Review('The sign says "Slow down" at the ramp.')
    review.reply("Ada", "Quote: The sign\nObjection: It says stop.")
    review.reply("Ben", "O1: Edit\n" + form.format('"Slow down"', '"Stop"'))
    review.play().do("accept_edits", edits="E1")
    assert review.text == 'The sign says "Stop" at the ramp.'


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        ("Real\nWhy: Yes.", "real"),
        ("E1: Not real", None),
        ("E1: Really only cosmetic", None),
        ("E1: <Real, Cosmetic or Harmful>", None),
        ("Verdict: **Cosmetic**", "cosmetic"),
    ],
)
def test_a_verdict_is_never_guessed(reply, word):
    words = {each: each for each in ("real", "cosmetic", "harmful")}
    assert rulings(reply, ["E1"], words)["E1"].word == word


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            ["Passage:", "Objection:", "O1:", "New:", "Reopen:", "```", "\n", " ", "P0", "9", "“"]
        )
    )
)
def test_nothing_that_a_model_writes_breaks_the_readers(pieces):
    reply = "".join(pieces)
    assert all(point.text is not None for point in points(reply) or ())
    assert set(rulings(reply, ["O1"], WORDS)) <= {"O1"}
    assert set(reopened(reply)) <= {"O1"}


def test_a_small_model_picks_a_sentence_and_each_reply_that_its_pattern_allows_is_read():
    review = Review(
        "One fact stands alone here. The moon is made of cheese.",
        profile=Profile(context=4_096, prices=FREE),
    )
    for seat, reply in [
        ("Ada", "Passage: P2\nObjection: It is rock."),
        ("Ben", "O1: Edit\nWhy: It is rock.\nNew: The moon is rock."),
        ("Cy", "E1: Real\nWhy: It is so."),
    ]:
        assert re.fullmatch(review.request(seat).pattern.replace("¶", ".+"), reply)
        review.reply(seat, reply)
    review.do("accept_edits", edits="E1")
    assert review.text == "One fact stands alone here. The moon is rock."
