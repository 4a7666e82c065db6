import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.formats.population.design import Design
from moot.formats.population.diaries import Answer, Entry, Nudge
from moot.formats.population.maps import Grid
from moot.formats.population.people import Persona, Society
from moot.formats.population.tally import result_of

CHOICES = {"b": "buy", "m": "maybe", "n": "no"}


def ranking(*worlds, prices=(1, 1), rank_by="uptake"):
    """A letter for each persona: one of `CHOICES`, f for failed, or a dot for unaware."""

    def diary(letter, price):
        answer = Answer("need", CHOICES[letter], "quiet") if letter in CHOICES else None
        return () if letter == "." else (Entry(1, Nudge(0), answer, "p1", price, 0),)

    people = (Persona("", "All", None, ""),) * len(worlds[0])
    society = Society(Design(rank_by=rank_by), people=people)
    diaries = [[diary(letter, p) for letter in w] for w, p in zip(worlds, prices, strict=True)]
    return result_of(society, 1, diaries, prices).whole


@settings(max_examples=30)
@given(st.lists(st.tuples(*[st.sampled_from("bmnf.")] * 2), min_size=1, max_size=40))
def test_failed_personas_are_left_out_and_the_order_of_the_variants_changes_nothing(pairs):
    one, other = map("".join, zip(*pairs, strict=True))
    found, swapped = ranking(one, other), ranking(other, one)
    for world, count in zip((one, other), found.counts, strict=True):
        answered = world.replace("f", "")
        known = answered.strip(".") or "f" not in world
        assert count.uptake == (world.count("b") / len(answered) if known else None)
    assert swapped.winner == (None if found.winner is None else 1 - found.winner)


def test_the_margin_is_t_times_the_error_of_ten_neighbourhoods():
    """Five have a gap of 1 and five of 0, so the error is 1/6."""
    gap = ranking("b" * 50 + "n" * 50, "n" * 100).gaps[1]
    assert (gap.size, gap.margin, gap.clear) == (0.5, pytest.approx(2.262 / 6), True)


def test_equal_variants_seldom_have_a_winner_even_where_neighbours_choose_together():
    rng = random.Random(1)

    def world():
        return "".join(rng.choice("bnn") * 5 for _ in range(20))

    assert sum(ranking(world(), world()).winner is not None for _ in range(100)) <= 10


@pytest.mark.parametrize(
    "worlds", [("b" * 19, "n" * 19), ("bnn" * 40, "fnn" * 20 + "nff" * 20), ("b." * 20, "f." * 20)]
)
def test_too_few_personas_or_too_many_failures_leave_no_winner(worlds):
    assert ranking(*worlds).winner is None


def test_revenue_can_put_the_dearer_variant_first():
    worlds = "bb" * 30, "bn" * 30
    assert ranking(*worlds, prices=(9, 40)).winner == 0
    assert ranking(*worlds, prices=(9, 40), rank_by="revenue").winner == 1


def test_a_press_on_a_dot_finds_its_persona():
    grid = Grid(80)
    assert [grid.nearest(x + 3, y - 3) for x, y in grid.points] == list(range(80))
