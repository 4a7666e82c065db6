import pytest

from moot.core.errors import Invalid
from tests.support.debates import Debate
from tests.support.table import Table

MANUAL = {"model": "manual", "pace": "round"}


def read(*beliefs, **spec):
    table = Table(seats=[{}] * len(beliefs), **MANUAL, **spec)
    for n, belief in enumerate(beliefs, 1):
        table.do("answer", turn=f"t{n}", text="So.", belief=belief)
    return table


@pytest.mark.parametrize(
    ("one", "other", "jsd", "wasserstein"),
    [
        ({"a": 0.6, "b": 0.4}, {"c": 0.5, "d": 0.5}, 1, 1),
        (
            {"dengue": 0.6, "chikungunya": 0.25, "zika": 0.15},
            {"Dengue ": 50, "CHIKUN GUNYA": 30, "viral": 20},
            0.1799,
            0.25,
        ),
        (
            dict(zip("abcde", [35, 25, 20, 15, 5], strict=True)),
            dict(zip("abcde", [35, 30, 20, 10, 5], strict=True)),
            0.0053,
            0.05,
        ),
    ],
)
def test_the_published_cases(one, other, jsd, wasserstein):
    (reading,) = read(one, other).described["readings"]
    assert reading["jsd"] == pytest.approx(jsd, abs=5e-5)
    assert reading["wasserstein"] == pytest.approx(wasserstein)
    assert reading["mutual_information"] == pytest.approx(reading["jsd"])


def test_divergence_is_in_bits_and_is_scaled_for_the_thresholds():
    (reading,) = read(*({answer: 1} for answer in "abcd")).described["readings"]
    assert (reading["jsd"], reading["entropy"], reading["divergence"]) == pytest.approx((2, 2, 1))


def test_ordered_options_measure_how_far_apart_the_answers_are():
    table = read({"now": 1}, {"never": 1}, options=["now", "later", "never"], ordered=True)
    assert table.described["readings"][0]["wasserstein"] == 2


def test_a_seat_with_no_belief_is_missing_and_not_uniform():
    (reading,) = read({"a": 1}, {"a": 1}, None).described["readings"]
    assert (reading["entropy"], reading["missing"]) == (0, ("Cy",))

    described = read({"a": 1}, None).described
    assert described["readings"] == []
    assert "no belief from Ben" in described["progress"]["sentence"]


def test_two_wordings_of_one_answer_are_merged_and_the_next_poll_offers_one():
    table = Debate(options=[])
    for seat, said in [("Ada", "Go ahead"), ("Ben", "Build it")]:
        table.reply(seat, "So.")
        table.report(table.probes("belief")[0], f'{{"{said}": 90, "Wait": 10}}')
    assert table.described["readings"][0]["jsd"] == pytest.approx(0.9)

    table.do("merge_answers", answer="build it", into="Go ahead")
    table.reply("Ada", "So.")

    assert table.described["readings"][0]["jsd"] == pytest.approx(0)
    assert "- Go ahead\n- Wait\nUse" in table.sent(table.probes("belief")[0])
    with pytest.raises(Invalid, match="not a candidate"):
        table.do("merge_answers", answer="Fly", into="Wait")


@pytest.mark.parametrize(
    ("rounds", "sentence"),
    [
        ([(90, 5)], "Far apart: “wait” against “build”."),
        ([(90, 10), (90, 40)], "Converging on “build”."),
        ([(90, 5), (90, 5)], "Stuck on “The tram pays for itself”."),
        ([(90, 10), (90, 88)], "Agreed suspiciously fast on “build”, without new evidence."),
        ([(70, 40), (90, 10)], "Moving apart over “The tram pays for itself”."),
        ([(90, 88)], "Agreed on “build” from the start. It is untested."),
        ([(90, 88), (90, 88)], "Agreed on “build”."),
    ],
)
def test_one_sentence_says_how_it_is_going(rounds, sentence):
    table = Debate(rounds=5)
    for beliefs in rounds:
        table.round(*beliefs)
    assert table.described["progress"]["sentence"] == sentence


def test_a_session_can_move_the_thresholds():
    table = Debate(thresholds={"consensus": 0.6, "apart": 0.7}).round(100, 55)
    assert table.described["progress"]["trend"] == "agreed"
    with pytest.raises(Invalid, match="consensus cannot be above apart"):
        Debate(thresholds={"consensus": 0.6})


def test_seats_that_prefer_different_answers_are_never_said_to_agree():
    assert Debate().round(60, 40).described["progress"]["trend"] == "opening"


def test_options_that_would_count_as_one_are_refused():
    with pytest.raises(Invalid, match="“CO” and “Co” would count as one"):
        Table(options=["CO", "Co"])
