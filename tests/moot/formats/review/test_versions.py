"""Versions, anchors, rollbacks and forks."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.catalog import ENGINE
from moot.core.errors import Refusal
from moot.formats.review import panes
from moot.formats.review.manuscript import Manuscript
from tests.support.reviews import TEXT, Review, critique


def test_open_objections_carry_over_to_a_revised_file_even_where_their_passages_move():
    review = Review().propose()
    toll = "The toll will repay the loan within a year.\n\n"
    revised = TEXT.replace(toll, "").replace("Nobody lives near the northern ramp.\n\n", "")
    review.revise(f"A preface.\n\n{revised}\n{toll}")

    passages = [review.passage(f"O{n}") for n in range(1, 5)]
    assert passages == ["Steel never rusts", "within a year", "", "two towers"]
    assert review.statuses == ["open"] * 4
    assert review.edits == ["pending", "withdrawn", "withdrawn", "pending"]


def test_a_selection_that_ends_inside_a_word_follows_its_paragraph():
    review, toll = Review(), "The toll will repay the loan within a year.\n\n"
    review.do("object", text="No.", start=TEXT.index(toll), end=TEXT.index("r.\n"))
    review.revise(f"{TEXT.replace(toll, '')}\n{toll}")
    assert review.passage("O1") == "The toll will repay the loan within a yea"


def test_a_restore_is_a_new_version_and_reopens_what_it_undoes():
    review = Review().propose()
    review.do("accept_edits", edits=["E1", "E2"])
    review.do("restore_version", version=2)
    assert review.text == TEXT.replace("never rusts", "rusts slowly")
    assert review.statuses[:2] == ["fixed", "open"]
    assert "within a generation" in review.state.get(Manuscript).text_of(3)


def test_a_corrected_error_that_comes_back_is_flagged():
    review = Review().propose()
    review.do("accept_edits", edits=["E1"])
    review.revise(TEXT)
    assert review.statuses[0] == "open"
    assert "corrected in version 2 is back" in review.prompt("Ben")

    review.do("edit_document", quote="Steel never rusts", text="Steel rusts slowly", objection="O1")
    review.do("edit_document", quote="on foot.", text="on foot. Steel never rusts.")
    assert (review.statuses[0], review.passage("O5")) == ("fixed", "Steel never rusts")


def test_an_audit_raises_an_objection_where_a_dependent_passage_no_longer_holds():
    review = Review().propose({"is 4,250 metres long": "is 3,900 metres long"})
    review.do("accept_edits", edits=["E1"])
    prompt = review.prompt("Cy")
    assert "Crossing the main span of 4,250" in prompt
    review.reply("Cy", "Passage: P1\nObjection: It still says 4,250.")
    assert review.passage("O2").startswith("Crossing")
    assert "It still says 4,250." in review.prompt("Ben")


@pytest.fixture
def dead_end():
    """Round 1 left four edits pending, and was named. Two were accepted since."""
    review = Review(rounds=2).propose()
    review.do("name_checkpoint", round=1, name="Yesterday")
    review.do("accept_edits", edits=["E1", "E2"])
    review.do("reject_edits", edits=["E3", "E4"])
    review.play(until=lambda: review.state.round == 2)
    review.reply("Ada", critique("an hour on foot"))
    return review


def test_a_rollback_rewinds_the_text_and_the_objections_and_keeps_the_lesson(dead_end):
    review = dead_end
    review.do("rollback", round=1, lesson="Do not soften the claims.")

    assert review.text == TEXT
    assert review.statuses == ["open"] * 4 + ["retracted"]
    assert review.edits == ["pending"] * 4
    review.do("accept_edits", edits=["E1", "E2", "E3", "E4"])
    review.play(until=lambda: review.state.round == 2)
    assert "Do not soften the claims." in review.prompt("Ada")
    assert "O5" not in review.prompt("Ada")
    review.reply("Ada", critique("no paint"))
    assert review.passage("O6") == "no paint"


def test_after_a_rollback_the_reading_goes_on_in_the_very_next_round():
    review = Review(rounds=3, stop_early=False).play()
    review.do("rollback", round=1)
    assert (review.asked, review.state.round) == (["Ada"], 2)


def test_edits_that_are_accepted_together_each_have_their_dependents_checked():
    review = Review(f"{TEXT}\nBoth ramps pass the two towers.\n")
    review.propose({"is 4,250 metres": "is about 3,900 metres", "on two towers": "on three towers"})
    review.do("accept_edits", edits=["E1", "E2"])
    checks = [(c.version, review.text[slice(*c.span)][:10]) for c in review.ledger.checks.values()]
    assert checks == [(2, "Crossing t"), (3, "Both ramps")]


def test_an_error_that_is_back_in_very_many_places_does_not_flood_the_log():
    review = Review().propose()
    review.do("accept_edits", edits=["E1"])
    review.revise(review.text + "\nSteel never rusts.\n" * 150)
    assert len(review.statuses) == 4 + 100
    assert "Of 150 such places" in review.ledger.objections["O5"].text


def test_a_checkpoint_with_no_name_takes_in_the_edits_accepted_before_the_next_round():
    review = Review(rounds=2).propose({"two towers": "three towers"})
    review.do("accept_edits", edits=["E1"])
    review.play(until=lambda: review.state.round == 2).do("rollback", round=1)
    assert ("three towers" in review.text, review.statuses) == (True, ["fixed"])


def test_a_fork_has_the_document_as_it_was_and_starts_no_work(dead_end):
    fork = dead_end.fork(round=1, instruction="Assume a concrete deck.")
    assert (fork.text, fork.edits, fork.calls) == (TEXT, ["pending"] * 4, [])
    fork.do("reject_edits", edits=["E1"])
    fork.do("resume")
    assert "Assume a concrete deck." in fork.prompt("Ben")

    midway = dead_end.fork(at=dead_end.state.seq, start=True)
    assert "Objection O5" in midway.prompt("Ben")


_PLACE = st.integers(0, len(TEXT))
_MOVES = st.one_of(
    st.tuples(st.just("write"), _PLACE, st.integers(0, 30), st.text("ab \n界😀", max_size=12)),
    st.tuples(st.sampled_from(["object", "revise"]), _PLACE, st.integers(5, 30), st.just("")),
    st.tuples(
        st.sampled_from(["accept", "reject", "overrule", "restore", "redo", "rollback", "play"]),
        st.integers(1, 6),
        st.just(0),
        st.just(""),
    ),
)


def _make(review, move, n, length, words):
    place = {"start": n, "end": n + length}
    match move:
        case "write":
            review.do("edit_document", text=words, **place)
        case "object":
            review.do("object", text="No.", **place)
        case "revise":
            review.revise(f"Page {n}.\n\n{review.text}")
        case "accept" | "reject":
            review.do(f"{move}_edits", edits=[f"E{n}"])
        case "overrule":
            review.do("settle_objection", objection=f"O{n}")
        case "restore":
            review.do("restore_version", version=n)
        case "redo":
            review.do("retry", turn=f"t{n}")
        case "rollback":
            review.do("rollback", round=1)
        case "play":
            review.play()


@settings(max_examples=40, deadline=None)
@given(st.lists(_MOVES, max_size=10))
def test_anchors_survive_edits_and_no_objection_vanishes(moves):
    review = Review(rounds=2).propose()
    for move in moves:
        before = {key: (review.passage(key), o.span) for key, o in review.ledger.objections.items()}
        version = review.state.get(Manuscript).number
        with suppress(Refusal):
            _make(review, *move)

        assert list(review.ledger.objections)[: len(before)] == list(before)
        changes = [c for v in review.state.get(Manuscript).versions[version:] for c in v.changes]
        for key, (words, span) in before.items():
            touched = span and any(c.start < span.end and span.start < c.end for c in changes)
            assert touched or move[0] == "rollback" or review.passage(key) == words
        assert all(
            review.text[slice(*e.span)] == e.old for e in review.ledger.edits.values() if e.live
        )

    assert review.state.get(Manuscript).text_of(1) == TEXT
    for place in ("edits", "objections", "document", "versions", "in-O1", "v2"):
        panes.pane(review.state, place)
    with suppress(Refusal):
        review.do("conclude")
    listed = review.play().described["outcome"]["objections"]
    assert sum(map(len, listed.values())) == len(review.ledger.standing)
    assert ENGINE.describe(review.refolded()) == review.described
