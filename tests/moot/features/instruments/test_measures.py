from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.features.instruments import measures
from moot.features.instruments.measures import distance, entropy, mixture, mutual_information

SCALE = "abcde"
beliefs = (
    st.dictionaries(st.sampled_from(SCALE), st.integers(0, 100), min_size=1)
    .map(lambda weights: measures.normalised(weights.items()))
    .filter(bool)
)
tables = st.lists(beliefs, min_size=2, max_size=5)
quickly = settings(max_examples=60)


@quickly
@given(tables)
def test_divergence_is_bounded_and_ignores_the_order_of_seats(table):
    jsd = mutual_information(table)
    assert 0 <= jsd <= min(log2(len(table)), entropy(mixture(table))) + 1e-9
    assert mutual_information(table[::-1]) == pytest.approx(jsd, abs=1e-9)
    assert mutual_information([table[0]] * 3) == pytest.approx(0, abs=1e-9)


@quickly
@given(tables)
def test_divergence_is_the_mean_kullback_leibler_distance_to_the_mean(table):
    mean = {answer: sum(b.get(answer, 0) for b in table) / len(table) for answer in SCALE}
    each = [sum(p * log2(p / mean[answer]) for answer, p in b.items() if p) for b in table]
    assert mutual_information(table) == pytest.approx(sum(each) / len(table), abs=1e-9)


@quickly
@given(beliefs, beliefs, st.integers(1, 4))
def test_a_weight_counts_as_that_many_seats(one, other, weight):
    copies = [one] * weight + [other]
    assert mutual_information([one, other], [weight, 1]) == pytest.approx(
        mutual_information(copies), abs=1e-9
    )
    assert mixture([one, other], [weight, 1]) == pytest.approx(mixture(copies))
    assert mixture([one, other], [0, 0]) == pytest.approx(mixture([one, other]))


@quickly
@given(beliefs)
def test_entropy_lies_between_certainty_and_the_uniform(belief):
    assert 0 <= entropy(belief) <= log2(len(belief)) + 1e-9


@quickly
@given(beliefs, beliefs, beliefs, st.sampled_from(["", SCALE]))
def test_wasserstein_is_a_metric(a, b, c, scale):
    assert distance(a, a, scale) == 0
    assert distance(a, b, scale) == pytest.approx(distance(b, a, scale))
    assert distance(a, c, scale) <= distance(a, b, scale) + distance(b, c, scale) + 1e-9
    assert distance(a, b) <= min(distance(a, b, SCALE), 1) + 1e-9


def test_on_a_scale_distance_counts_the_steps():
    assert distance({"a": 1}, {"d": 1}, SCALE) == 3
    assert distance({"a": 1}, {"off the scale": 1}, SCALE) == 1


@pytest.mark.parametrize(("right", "score"), [("a", 0.08), ("b", 1.28), ("neither", 1.68)])
def test_the_brier_score(right, score):
    assert measures.brier({"a": 0.8, "b": 0.2}, right) == pytest.approx(score)
