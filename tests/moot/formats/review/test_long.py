"""A manuscript of 140 pages."""

from textwrap import fill

import pytest

from moot.core.documents import Figure, digest_of
from moot.core.models import FREE, Profile
from moot.formats.review import coverage
from tests.support.manuscript import manuscript
from tests.support.reviews import TEXT, Review, critique

SMALL, LARGE = Profile(context=8_192, prices=FREE), Profile(context=200_000, prices=FREE)


def flat(text):
    return " ".join(text.replace("\n>", "\n").split())


@pytest.mark.parametrize(("kind", "profile"), [("latex", SMALL), ("markdown", LARGE)])
def test_all_that_depends_on_an_edit_is_checked_in_a_tenth_of_the_text(kind, profile):
    paper = manuscript(kind, pages=140)
    review = Review(paper.text, kind=kind, profile=profile).propose(dict([paper.edit]))
    review.do("pause")
    review.play().do("accept_edits", edits=["E1"])
    first = len(review.state.turns)
    review.do("resume")
    review.play(until=lambda: all(c.status != "waiting" for c in review.ledger.checks.values()))

    turns = list(review.state.turns.values())[first:]
    sent = " ".join(review.sent(turn) for turn in turns if turn.cue.kind == "audit")
    assert len(paper.planted) == 20
    assert [sentence for sentence in paper.planted if flat(sentence) not in flat(sent)] == []
    assert len(sent) <= len(paper.text) / 10


def test_objections_keep_their_places_when_every_line_is_wrapped_afresh():
    text = manuscript("markdown", pages=30).text
    review = Review(text)
    review.do("pause")
    for start in range(0, len(text) - 200, 2_000):
        review.do("object", text="No.", start=start, end=start + 200)
    review.revise(
        "\n\n".join(fill(each, 60, break_on_hyphens=False) for each in text.split("\n\n"))
    )
    for objection in review.ledger.objections.values():
        assert review.passage(objection.id).split() == objection.quote.split()


def test_it_goes_whole_to_a_model_that_holds_it_and_in_stretches_to_one_that_does_not():
    paper = manuscript("latex", pages=140)
    seats = [{"model": "one:small"}, {"model": "two:large"}]
    review = Review(
        paper.text, kind="latex", seats=seats, profile=SMALL, profiles={"two:large": LARGE}
    )
    assert "\\end{document}" in review.prompt("Ben")
    assert "\\documentclass" in review.prompt("Ben")
    review.play()

    assert {turn.status for turn in review.state.turns.values()} == {"done"}
    assert 30 < review.state.round < 80
    assert all(set(cell.readers) == {"Ada", "Ben"} for cell in coverage.cells(review.state))
    stored = sum(len(record.event.model_dump_json()) for record in review.records)
    assert stored < 5 * len(paper.text)


def test_the_moderator_chooses_what_is_read_next_and_is_told_what_never_was():
    review = Review(manuscript("markdown", pages=30).text, profile=SMALL)
    last = list(coverage.cells(review.state))[-1]
    review.do("read_next", section=last.number)
    review.reply("Ada", critique())
    assert f"from “{last.title}”" in review.prompt("Ada")
    review.reply("Ada", critique())
    review.do("conclude")

    read = [cell.number for cell in coverage.cells(review.play().state) if cell.readers]
    assert (read[0], read[-1]) == (1, last.number)
    assert (
        f"{last.number - len(read)} sections were not read"
        in review.described["outcome"]["caveats"][1]
    )


@pytest.mark.parametrize(("sees", "unread"), [(True, "1 figure was"), (False, "2 figures were")])
def test_figures_go_to_a_model_that_takes_images_or_are_listed_as_unread(sees, unread):
    image = digest_of(b"a picture")
    figures = (Figure(at=20, caption="The towers", image=image), Figure(at=90, caption="The deck"))
    review = Review(TEXT, figures=figures, profile=Profile(sees=sees, prices=FREE))
    assert review.request("Ada").images == (image,) * sees
    assert review.play().described["outcome"]["caveats"][1].startswith(f"{unread} not shown")
