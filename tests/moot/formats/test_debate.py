from moot.core.prompts import request_for
from tests.support.table import Table

FOUR = [{"name": name} for name in ("Ada", "Ben", "Cy", "Dee")]


def test_a_debate_is_openings_then_rebuttals_then_a_conclusion():
    table = Table().play()

    assert [(turn["round"], turn["seat"], turn["kind"]) for turn in table.described["turns"]] == [
        (1, "Ada", "opening"),
        (1, "Ben", "opening"),
        (2, "Ada", "rebuttal"),
        (2, "Ben", "rebuttal"),
        (3, "Ada", "rebuttal"),
        (3, "Ben", "rebuttal"),
        (3, "Clerk", "conclusion"),
    ]
    assert table.state.status == "waiting"
    assert table.described["outcome"] == {
        "answer": "Build it.",
        "summary": "Riders want it.",
        "dissent": "Ben doubts the cost.",
        "caveats": [],
        "decision": "d1",
        "refusal": False,
        "questions": [],
        "opening_vote": None,
        "final_vote": None,
    }


def test_openings_run_together_and_rebuttals_one_at_a_time():
    table = Table()
    assert table.asked == ["Ada", "Ben"]
    table.reply("Ben", "Too dear.")
    table.reply("Ada", "Build it.")

    assert table.asked == ["Ada"]
    assert "Too dear." in table.prompt("Ada")
    table.reply("Ada", "Two dollars a rider.")
    assert "Two dollars a rider." in table.prompt("Ben")


def test_an_opening_stays_sealed_when_it_is_redone_or_comes_late():
    table = Table()
    table.reply("Ada", "Build it.")
    table.do("retry", turn=table.turn("Ben").id)
    table.do("add_seat", name="Cy")

    assert "Build it." not in table.prompt("Ben")
    assert "Build it." not in table.prompt("Cy")


def test_the_same_model_in_two_seats_makes_two_independent_seats():
    table = Table()
    assert "FOR" in table.request("Ada").system
    assert "AGAINST" in table.request("Ben").system
    table.reply("Ada", "Build it.")
    table.reply("Ben", "Too dear.")

    own = [message.text for message in table.request("Ada").messages if message.role == "assistant"]
    assert own == ["Build it."]


def test_when_two_of_four_fail_the_rest_go_on_and_the_result_says_so():
    table = Table(seats=FOUR, rounds=1)
    table.fail("Ben", "It timed out.")
    table.fail("Dee", "It timed out.")
    table.play()

    assert table.turn("Ben").error == "It timed out."
    assert table.described["outcome"]["caveats"] == ["Based on 2 of 4 seats. Not heard: Ben, Dee."]


def test_a_round_in_which_all_fail_fails_the_session_until_a_retry():
    table = Table()
    table.fail("Ada")
    failed = table.fail("Ben")
    assert table.state.status == "failed"

    table.do("retry", turn=failed)
    assert table.asked == ["Ben"]
    assert table.play().state.status == "waiting"


def test_a_failed_conclusion_fails_the_session_until_a_retry():
    table = Table(rounds=1)
    table.reply("Ada", "Yes.")
    table.reply("Ben", "No.")
    failed = table.fail("Clerk")
    assert (table.state.status, table.described["outcome"]) == ("failed", None)

    table.do("retry", turn=failed)
    assert table.play().described["outcome"]["answer"] == "Build it."


def test_readers_get_the_openings_in_an_order_that_the_seed_fixes():
    def order(seed):
        table = Table(seats=FOUR, seed=seed, rounds=1).play()
        text = request_for(table.state, table.turn("Clerk")).text
        return tuple(sorted("1234", key=lambda number: text.index(f"Point t{number}.")))

    assert order(7) == order(7)
    assert len({order(seed) for seed in range(10)}) > 4
