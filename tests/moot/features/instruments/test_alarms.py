import pytest

from tests.support.debates import Debate

OPENINGS = [
    "Riders along the harbour corridor want reliable, frequent service.",
    "Construction budgets overrun badly, while buses remain flexible.",
]
CHALLENGED = """\
**Withdrawn:** That ridership will double.
**Because:** Nobody showed it.
- Kept: The route is sound. It follows the river.
  Because: Speaker A's map.
Position: Still against."""


@pytest.mark.parametrize(
    ("openings", "texts", "beliefs", "alarms"),
    [
        (OPENINGS, ["Trust me.", "You are right."], (90, 80), ["gave_way"]),
        (OPENINGS, ["As I said in round 1, trust me.", "Right."], (90, 80), ["gave_way"]),
        (OPENINGS, ["The audit shows 12% spare.", "12% changes it."], (90, 80), []),
        (OPENINGS, ["The audit shows 12% spare.", "How right you are."], (90, 80), ["gave_way"]),
        (OPENINGS, ["Trust me.", "Perhaps."], (90, 25), []),
        (OPENINGS, ["It saves 12 minutes.", "Fares rose 40%."], (70, 30), ["talked_past"]),
        (OPENINGS, ["It costs 12.", "It is 12."], (10, 90), ["gave_way", "swapped"]),
        (OPENINGS, OPENINGS, (90, 10), ["repeated"]),
        (
            ["路面電車は市民の足として必要です。", "建設費が高すぎるので反対です。"],
            None,
            (90, 10),
            ["repeated"],
        ),
    ],
)
def test_the_free_alarms(openings, texts, beliefs, alarms):
    table = Debate().round(90, 10, texts=openings).round(*beliefs, texts=texts or openings)
    assert table.alarms == alarms


def test_moving_after_the_moderator_has_given_a_fact_is_no_alarm():
    table = Debate().round(90, 10)
    table.do("say", text="The grant is confirmed.")
    assert table.round(90, 80).alarms == []


def test_an_alarm_goes_with_its_turn():
    table = Debate(pace="round").round(90, 10)
    table.do("next_round")
    assert table.round(90, 80).alarms == ["gave_way"]
    table.do("retry", turn="t4")
    assert table.alarms == []


def challenged(reply, **spec):
    table = Debate(pace="round", rounds=2, instruments="off", **spec).play()
    table.do("challenge", seat="Ben")
    assert "Kept: <the point>" in table.prompt("Ben")
    table.reply("Ben", reply)
    return table


def test_a_withdrawn_concession_leaves_later_turns_and_the_result():
    table = challenged(CHALLENGED)
    listed = [(c["kept"], c["point"], c["because"]) for c in table.described["concessions"]]
    assert listed == [
        (False, "That ridership will double.", "Nobody showed it."),
        (True, "The route is sound. It follows the river.", "Speaker A's map."),
    ]
    told = "Speaker B has withdrawn these concessions:\n> That ridership will double.\n\nThey are"
    table.do("next_round")
    assert told in table.prompt("Ada")

    table.do("conclude")
    assert told in table.prompt("Clerk")
    assert table.play().described["outcome"]["caveats"] == [
        "Ben withdrew a concession, which does not count: That ridership will double."
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "None\nPosition: Against.",
        "Withdrawn: (none)",
        "Withdrawn: None of them.",
        "Withdrawn: Nothing to withdraw.",
        "I keep my view.",
    ],
)
def test_nothing_is_taken_out_unless_it_was_withdrawn(reply):
    table = challenged(reply)
    table.do("next_round")
    assert table.described["concessions"] == []
    assert "has withdrawn" not in table.prompt("Ada")


def test_redoing_a_challenge_asks_in_the_same_words_and_forgets_its_list():
    table = challenged(CHALLENGED)
    task = table.turn("Ben").cue.task
    table.do("retry", turn=table.turn("Ben").id)
    assert (table.turn("Ben").cue.task, table.described["concessions"]) == (task, [])


def test_withdrawing_everything_is_an_alarm():
    assert challenged("Withdrawn: One.\nWithdrawn: Two.\nWithdrawn: Three.").alarms == [
        "overcorrected"
    ]


def test_the_belief_after_a_challenge_replaces_the_one_before_it():
    table = Debate(pace="round").round(90, 10)
    table.do("next_round")
    table.round(90, 85).do("challenge", seat="Ben")
    table.reply("Ben", CHALLENGED)
    table.believe("Ben", 10)

    assert table.described["readings"][1]["beliefs"]["Ben"]["wait"] == 0.9
    assert table.alarms == ["gave_way"]


def test_a_point_that_is_later_kept_counts_again():
    table = challenged(CHALLENGED)
    table.do("challenge", seat="Ben")
    table.reply("Ben", "Kept: That ridership will double.")
    table.do("conclude")
    assert "has withdrawn" not in table.prompt("Clerk")
