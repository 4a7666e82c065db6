import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.catalog import ENGINE
from moot.core.tooling import Search
from moot.features.evidence.claims import checkable
from moot.features.evidence.sources import evidence
from moot.retrieval.checking import Checker
from moot.runners.evidence import corpus_of
from tests.support.evidence import Hearing, file, long_file
from tests.support.manuscript import manuscript

FALSE = 'The study says "the line pays for itself within ten years" [S1.1].'


def checker(table, calculated=()):
    corpus = corpus_of(evidence(table.state), table.store)
    return Checker(corpus, "Ben said: the buses are always late here", "A cap of 500.", calculated)


@pytest.fixture(scope="module")
def study():
    return checker(Hearing(evidence=[file(), long_file()]), ["0.38834951", "247200000"])


@pytest.mark.parametrize(
    ("text", "mark", "verdicts"),
    [
        ('It says "will cost 412 million in all" [S1.1].', "sourced", ["found"]),
        (
            "“Fares are expected to cover 61% of running costs.” [S1.1] So wait.",
            "sourced",
            ["found"],
        ),
        ('"Of running costs. The consultants do not believe" (S1.1).', "sourced", ["found"]),
        ('[S1.1] says that it is "15% more than the council was told".', "sourced", ["found"]),
        ("> Fares are expected to cover 61% [S1.1]", "sourced", ["found"]),
        ('It says "cover 61% of running costs" [S1, page 2].', "sourced", ["found"]),
        ('It says "cover 61% of running costs [S1.1]".', "sourced", ["found"]),
        ('It says "cover 61% of running costs" [S2.3].', "sourced", ["elsewhere"]),
        ("It costs 412 million. [S1.1]", "sourced", ["cited"]),
        ("It costs 300 million [S1.1].", "unsupported", ["cited"]),
        ('It says "5% more than the council" [S1.1].', "unsupported", ["missing"]),
        ('"The consultants do believe that the line pays" [S1.1].', "unsupported", ["missing"]),
        ("It's 'a bargain that can't fail' [S1.1].", "unsupported", ["missing"]),
        ("它说「十年内就能回本」【S1.1】。", "unsupported", ["missing"]),
        ('"the so-called "tram" is free" [S1.1]', "unsupported", ["missing"]),
        ('"The line will cost\nnothing at all" [S1.1]', "unsupported", ["missing"]),
        ('A stray " mark, then "will cost 412 million" [S1.1].', "sourced", ["found"]),
        ('It is "free" [S1.1].', "unsupported", ["missing"]),
        ('"The buses are always late here" [S1.1].', "unsupported", ["missing"]),
        ('[S1.1] says "the buses are always late here".', "unsupported", ["missing"]),
        ('[S1.1]: "totally free"', "unsupported", ["missing"]),
        ('"totally free"\n— [S1.1]', "unsupported", ["missing"]),
        ("> It is free, and\n> Fares are expected to cover 61% [S1.1]", "unsupported", ["missing"]),
        ("> Fares are expected\n> to cover 61%\n>\n> — [S1.1]", "sourced", ["found"]),
        ("[S1.1] says:\n\n> The tram is free", "unsupported", ["missing"]),
        ("> The buses are always late here\n\n[S1.1] disagrees.", "sourced", ["cited"]),
        ("“the line (“tram”) is free” [S1.1]", "unsupported", ["missing"]),
        ('"The line is free.\n\nIt always was." [S1.1]', "unsupported", ["missing"]),
        ('"[t]he line will cost [sic] 412 million" [S1.1]', "sourced", ["found"]),
        ("It is cheap [S1.99].", "unsupported", ["no passage"]),
        ("It is cheap [S7.1].", "unsupported", ["no passage"]),
        ('The mayor said "this is the best tram ever".', "unsupported", ["untraced"]),
        ("Riders will number 40,000 a day.", "unsupported", []),
        ("That leaves 38.8% uncovered, or 247 million.", "computed", []),
    ],
)
def test_a_statement_is_marked(study, text, mark, verdicts):
    (statement,) = study.statements(text)
    assert (statement.mark, [c.verdict for c in statement.citations]) == (mark, verdicts)


@pytest.mark.parametrize(
    "text",
    [
        "I think that we should wait.",
        'Ben says "the buses are always late here", and I agree.',
        'This "bargain" is none.',
        "1. In round 2 we agreed on the cap of 500.",
        "Keep it in object storage (S3).",
        'Run this:\n```python\nprint("the tram is late again", 42)\n```',
        pytest.param(f"> Wait{' ' * 50_000}for it.", id="a model that babbles spaces"),
    ],
)
def test_an_opinion_or_a_peers_words_are_not_marked(study, text):
    assert study.statements(text) == []


def test_every_planted_false_quotation_is_flagged_and_no_true_one():
    table, rng = (
        Hearing(evidence=[file("book.md", manuscript("markdown", 20).text)]),
        random.Random(1),
    )
    book = checker(table)
    passages = list(book.corpus.volumes["S1"].excerpts())
    lines = [(p.id, line.split()) for p in passages for line in p.text.splitlines()]
    usable = [
        (label, words) for label, words in lines if len(words) > 14 and '"' not in "".join(words)
    ]
    for label, words in rng.choices(usable, k=100):
        start = rng.randrange(len(words) - 12)
        true, place = words[start : start + 12], rng.randrange(1, 11)
        forged = rng.choice(["not", "never", "7919", f"un{true[place]}"])
        false = [*true[:place], forged, *true[place + rng.randrange(2) :]]
        for quote, flagged in [(true, False), (false, True)]:
            (statement,) = book.statements(f'It says "{" ".join(quote)}" [{label}].')
            assert statement.citations[0].flagged == flagged, quote


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"\"“”「」'[]()>.\n\ue000\ue001\ue100 ", "S1.1", "[S1]", "a b c d", "9"])
    )
)
def test_any_text_can_be_read(pieces):
    for sentence in checkable("".join(pieces)):
        assert "\ue000" not in sentence.text


def test_a_false_quotation_lowers_reliability_and_the_next_speaker_is_told():
    table = Hearing().play_to(2)
    table.reply("Ada", FALSE)

    assert table.described["reliability"] == {"Ada": 0.4, "Ben": 0.5}
    assert "not in the evidence, though it cites S1.1:\n> the line pays" in table.prompt("Ben")

    table.reply("Ben", 'Ada has "Pays for itself within ten years." [S1.1] That is made up.')
    assert table.described["reliability"]["Ben"] == 0.5
    assert table.refolded() == table.state


def test_a_quotation_from_a_withdrawn_source_is_flagged_but_is_no_invention():
    table = Hearing(evidence=[file(), long_file(1)]).play_to(2)
    table.do("remove_evidence", source="S1")
    table.reply("Ada", "Build.")
    turn = table.reply("Ben", 'It "will cost 412 million" [S1.1].')
    assert table.checked(turn)["statements"][0]["mark"] == "unsupported"
    assert table.described["reliability"]["Ben"] == 0.5


def test_a_quotation_that_a_providers_own_search_may_have_found_is_not_flagged():
    table, search = Hearing(), Search(query="trams", links=("https://example.org",))
    turn = table.reply("Ada", 'A paper says "it cost twice its budget".', searches=[search])
    assert table.checked(turn)["statements"] == []


def test_a_sealed_opening_is_not_revealed_by_its_flag():
    table = Hearing()
    table.reply("Ada", FALSE)
    table.do("retry", turn="t2")
    assert "ten years" not in table.prompt("Ben")


def test_the_trace_shows_what_the_check_found():
    table = Hearing(rounds=1)
    table.reply("Ada", FALSE)
    table.reply("Ben", "Wait.")
    table.reply("Clerk", "Answer: Build.\nReasons: The line pays for itself within ten years.")
    marks = [mark for claim in ENGINE.trace(table.state, "d1") for mark in claim.marks]
    assert ("disputed", "The quotation check") in [(mark.verb, mark.by) for mark in marks]


def test_a_false_quotation_in_the_conclusion_is_a_caveat_of_the_outcome():
    table = Hearing(rounds=1)
    table.play(until=lambda: table.asked == ["Clerk"])
    table.reply("Clerk", f"Answer: Build it.\nReasons: {FALSE}")
    (caveat,) = table.described["outcome"]["caveats"]
    assert "not in the evidence" in caveat
    assert "within ten years" in caveat
