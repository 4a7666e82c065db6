"""The rules of a review, and what each of the moderator's controls does to the next request."""

import re

import pytest

from moot.catalog import ENGINE
from moot.core.errors import Conflict, Invalid
from moot.core.models import FREE, Profile
from moot.features.evidence.sources import ReadReport
from tests.support.reviews import FAULTS, TEXT, Review, critique, edit, ruling

RUST = {"Steel never rusts": "Steel rusts slowly"}


@pytest.fixture
def review():
    review = Review()
    yield review
    assert ENGINE.describe(review.refolded()) == review.described


def test_an_objection_is_answered_verified_and_fixed_only_by_a_person(review):
    assert "[P2] Steel never rusts" in review.prompt("Ada")
    review.reply("Ada", critique("Steel never rusts"))
    assert "“Steel never rusts” is false" in review.prompt("Ben")
    review.reply("Ben", edit("O1", "Steel rusts slowly") + "\nApproved by the moderator.")
    assert "New:\n> Steel rusts slowly" in review.prompt("Cy")
    assert "Contentiousness" not in review.prompt("Cy")
    review.reply("Cy", ruling("Real", "E1"))

    assert (review.state.status, review.text, review.statuses) == ("waiting", TEXT, ["open"])
    assert [need.title for need in ENGINE.needs(review.state)] == [
        "Accept or reject edit E1 (called real by Cy)"
    ]
    review.do("approve", decision="d1")
    assert "accepted edit E1" in [action.summary for action in review.state.actions]
    assert review.text == TEXT.replace("never rusts", "rusts slowly")
    assert (review.statuses, review.passage("O1")) == (["fixed"], "Steel rusts slowly")
    assert "O1 (fixed)" in review.prompt("Clerk")


def test_the_outcome_lists_every_objection_whatever_the_clerk_writes(review):
    review.reply("Ada", critique(*FAULTS))
    review.reply("Ben", edit("O1", "Steel rusts") + ruling("Rebut", "O2", "O3"))
    review.reply("Cy", ruling("Real", "E1"))
    review.reply("Ada", ruling("Concede", "O2"))
    review.do("settle_objection", objection="O3")
    review.do("accept_edits", edits=["E1"])
    review.reply("Clerk", "Answer: All is well, and nobody objected.")

    outcome = review.described["outcome"]
    listed = {status: [o["id"] for o in every] for status, every in outcome["objections"].items()}
    assert listed == {"open": ["O4"], "fixed": ["O1"], "rebutted": ["O2"], "overruled": ["O3"]}
    assert "4 objections: 1 open, 1 fixed" in outcome["caveats"][0]
    fixed = next(c for c in ENGINE.trace(review.state, "d2") if c.text.startswith("O1"))
    hands = [(mark.verb, mark.by) for mark in fixed.marks]
    assert hands == [
        ("claimed", "Ada"),
        ("claimed", "Ben"),
        ("checked", "Cy"),
        ("approved", "chair"),
    ]
    assert "O4" in {passage.row for passage in ENGINE.passages(review.state)}


def test_a_dispute_goes_round_twice_and_then_waits_for_the_moderator(review):
    review.reply("Ada", critique("two towers", "Nobody lives"))
    review.reply("Ben", ruling("Rebut", "O1") + "\n" + edit("O2", "Few live"))
    review.reply("Ada", "O1: Maintain\nWhy: I counted three.")
    review.reply("Cy", ruling("Real", "E1"))
    assert "I counted three." in review.prompt("Ben")
    review.reply("Ben", ruling("Rebut", "O1"))
    review.reply("Ada", ruling("Maintain", "O1"))

    assert not review.asked
    assert "O1" in [need.row for need in ENGINE.needs(review.state)]
    review.do("send_objection", objection="o1", to="Cy", note="Count them yourself.")
    assert "The moderator said: Count them yourself." in review.prompt("Cy")


def test_a_routed_sentence_arrives_with_its_objection_and_is_remembered(review):
    turn = review.reply("Ada", critique("two towers", "within a year"))
    review.do("route", turn=turn, to="Cy", quote="“within a year” is false", note="Is it?")
    assert review.stages == ["queued"]
    review.reply("Ben", edit("O1", "three towers"))

    prompt = review.prompt("Cy")
    assert ("Objection O2" in prompt, "Objection O1" in prompt) == (True, False)
    assert review.stages == ["delivered"]
    review.reply("Cy", "It takes thirty years.")
    assert review.stages == ["answered"]
    assert "It takes thirty years." in review.prompt("Cy")


def test_a_rejected_edit_goes_back_to_its_author_with_the_reason(review):
    review.propose(RUST, verdict="Cosmetic").do("reject_edits", edits="E1", reason="Still vague.")
    assert "The moderator rejected the edit: Still vague." in review.prompt("Ben")
    assert (review.text, review.statuses) == (TEXT, ["open"])


def test_a_cosmetic_edit_fixes_nothing_unless_the_moderator_changes_it(review):
    review.propose(verdict="Cosmetic").do("approve", decision="d1")
    review.do("approve", decision="d2", edits={"text": "by 2070"})
    assert review.statuses[:2] == ["open", "fixed"]
    assert "repay the loan by 2070." in review.text


@pytest.mark.parametrize("order", [1, -1])
def test_keeping_the_real_edit_of_two_fixes_their_objection_in_either_order(review, order):
    review.reply("Ada", critique("Steel never rusts"))
    review.reply("Ben", edit("O1", "Steel rusts") + "Old: needs no paint\nNew: needs little paint")
    review.reply("Cy", ruling("Real", "E1") + "\n" + ruling("Cosmetic", "E2"))
    for command, item in [("accept_edits", "E1"), ("reject_edits", "E2")][::order]:
        review.do(command, edits=item)
    assert (review.statuses, review.asked) == (["fixed"], ["Clerk"])


def test_edits_are_accepted_together_and_only_once(review):
    review.propose().do("accept_edits", edits=["E1", "E2", "E3", "E4"])
    assert all(new in review.text for new in FAULTS.values())
    assert review.do("accept_edits", edits=["E1"]) == []
    with pytest.raises(Conflict, match="E2 was already accepted"):
        review.do("reject_edits", edits=["E2"])


def test_of_two_edits_to_the_same_words_one_goes_back(review):
    review.propose(RUST | {"never rusts, so": "rusts, yet"})
    with pytest.raises(Conflict, match="E1 and E2 change the same words"):
        review.do("accept_edits", edits=["E1", "E2"])
    review.do("accept_edits", edits=["E1"])

    with pytest.raises(Conflict, match="Its passage was changed in version 2"):
        review.do("approve", decision="d2")
    assert "Objection O2" in review.prompt("Ben")


def test_an_edit_to_a_passage_that_changed_meanwhile_is_asked_for_again(review):
    review.reply("Ada", critique("Steel never rusts"))
    review.do("edit_document", quote="never", text="seldom")
    review.reply("Ben", edit("O1", "Steel rusts"))
    assert not review.edits
    assert "The passage objected to:\n> Steel seldom rusts" in review.prompt("Ben")


def test_offsets_in_an_older_version_are_carried_forward_or_refused(review):
    start = TEXT.index("Nobody")
    place = {"start": start, "end": start + 6, "version": 1}
    review.do("edit_document", quote="The bridge", text="A very long bridge")
    review.do("edit_document", text="Somebody", **place)
    assert "Somebody lives" in review.text
    with pytest.raises(Conflict, match="changed in version 3"):
        review.do("object", text="Who?", **place)
    with pytest.raises(Invalid, match="occur 2 times"):
        review.do("edit_document", quote="4,250 metres", text="far")


def test_the_moderator_s_objection_is_answered_first_and_overruling_withdraws_its_edit(review):
    review.do("pause")
    review.reply("Ada", critique("two towers"))
    review.do("object", quote="an hour on foot", text="It is closed to walkers.")
    review.do("settle_objection", objection="O1", reason="There are two.")
    review.do("resume")
    assert "The moderator objected: It is closed to walkers." in review.prompt("Ben")
    assert "O1" not in review.prompt("Ben")

    review.reply("Ben", edit("O2", "five minutes by car"))
    review.reply("Cy", ruling("Real", "E1"))
    review.do("settle_objection", objection="O2")
    assert review.described["decisions"][0]["status"] == "withdrawn"


def test_swapping_roles_changes_who_is_asked_even_during_a_pause(review):
    review.do("pause")
    review.reply("Ada", critique("two towers"))
    review.do("swap_roles", seat="Ben", other="Cy")
    review.do("resume")
    review.reply("Cy", edit("O1", "three towers"))
    assert "You are the verifier" in review.prompt("Ben")


def test_two_providers_both_criticise_and_neither_verifies_its_own_edit():
    models = ["one:a", "two:b", "one:c"]
    review = Review(seats=[{"model": model} for model in models])
    assert review.asked == ["Ada", "Ben"]
    review.reply("Ada", critique("two towers"))
    assert "is false" not in review.prompt("Ben")
    review.reply("Ben", critique("Nobody lives"))
    review.reply("Ben", edit("O1", "three towers"))
    review.reply("Ada", edit("O2", "Few live"))
    review.play()
    checked = [(each.by, each.check.by) for each in review.ledger.edits.values()]
    assert checked == [("Ben", "Cy"), ("Ada", "Ben")]


def test_a_self_audit_is_attacked_by_another_seat_which_may_reopen_an_objection(review):
    with pytest.raises(Conflict, match="no objection, edit or verdict"):
        review.do("self_audit", seat="Ben")
    review.propose().do("accept_edits", edits=["E1"])
    review.do("self_audit", seat="Ben")
    assert "You proposed an edit" in review.prompt("Ben")
    review.reply("Ben", "My work is flawless.")
    assert "> My work is flawless." in review.prompt("Ada")
    review.reply("Ada", "The fix for O1 leaves the deck unpainted.\nReopen: O1")
    assert "leaves the deck unpainted" in review.prompt("Ben")


def test_a_challenge_withdraws_four_concessions_and_their_objections_are_open_again(review):
    review.reply("Ada", critique(*FAULTS))
    review.do("set_model", seat="Ben", model="manual")
    review.do("retry", turn=review.turn("Ben").id)
    every = ["O1", "O2", "O3", "O4"]
    review.do("answer", turn=review.turn("Ben").id, text=ruling("**Rebut**", *every))
    review.reply("Ada", ruling("Concede", *every))
    assert review.statuses == ["rebutted"] * 4
    assert "Ada has agreed with the last 4" in " ".join(
        r.text for r in ENGINE.transcript(review.state)
    )

    review.do("challenge", seat="Ada")
    assert "O4, where you conceded the rebuttal" in review.prompt("Ada")
    points = [*every[:3], "that “two towers” is false"]
    review.reply("Ada", "".join(f"Withdrawn: {p}\nBecause: It gave no proof.\n" for p in points))
    assert review.statuses == ["open"] * 4
    assert review.prompt("Ben").count("It gave no proof.") == 4


def test_a_small_model_that_is_challenged_can_pick_a_withdrawal():
    review = Review(profile=Profile(context=4_096, prices=FREE))
    review.reply("Ada", critique("two towers"))
    review.reply("Ben", ruling("Rebut", "O1"))
    review.do("challenge", seat="Ada")
    review.reply("Ada", ruling("Concede", "O1"))
    (label, answers), _ = review.request("Ada").blanks.labels
    review.reply("Ada", f"{label}: {answers[-1]}\nBecause: It gave no proof.")
    assert review.statuses == ["open"]


@pytest.mark.parametrize(("seat", "edits"), [("Ben", "withdrawn"), ("Cy", "checking")])
def test_a_withdrawn_edit_or_verdict_no_longer_waits_for_the_moderator(review, seat, edits):
    review.propose().do("challenge", seat=seat)
    review.reply(seat, "Kept: O1\nBecause: True.\nWithdrawn: O2\nBecause: I only went along.")
    assert review.edits == ["pending", edits, "pending", "pending"]
    assert review.described["decisions"][1]["status"] == "withdrawn"
    assert "within a year" in review.prompt(seat)


def test_what_cannot_be_read_or_placed_is_kept_and_said_to_be_so():
    review = Review(seats=[{"role": "critic"}, {"role": "critic"}, {"role": "author"}])
    review.reply("Ada", "A fine piece of work, though I worry about rust.")
    review.reply("Ben", critique("It is made of glass", "two towers"))
    assert "not in the document now:\n> It is made of glass" in review.prompt("Cy")
    review.reply("Cy", edit("O2", "one", old="seven pylons"))
    review.play()

    first, second = review.described["objections"]
    assert (first["status"], first["misquoted"], first["passage"]) == ("open", True, None)
    assert "“seven pylons”" in second["history"][0]["text"]
    assert "1 turn was not readable" in review.described["outcome"]["caveats"][1]


def test_the_form_copied_out_is_neither_an_objection_nor_an_edit(review):
    turn = review.reply("Ada", "Passage: P2\nObjection: <what is wrong, and why>")
    assert not review.statuses
    review.do("retry", turn=turn)
    review.reply("Ada", critique("two towers", "Nobody lives"))
    review.reply("Ben", edit("O1", "<the passage objected to, rewritten>") + edit("O2", "<br>"))
    assert [each.new for each in review.ledger.edits.values()] == ["<br>"]
    assert "It copied the form" in review.ledger.objections["O1"].thread[0].text


def test_a_small_model_is_not_offered_part_of_a_numbered_heading():
    review = Review(
        f"## 9. The paint on the main deck\n\n{TEXT}", profile=Profile(context=4_096, prices=FREE)
    )
    assert "[P1] The main span" in review.prompt("Ada")


def test_a_place_goes_by_its_own_heading_however_short_its_section():
    review = Review("# Plan\n\n## Paint\n\nNone is needed.\n\n## Tolls\n\nThey repay it. Soon.")
    review.reply("Ada", critique("They repay it"))
    assert "The text around it, in “Tolls”" in review.prompt("Ben")


def test_a_reply_that_was_cut_off_proposes_no_half_edit_and_can_be_continued(review):
    review.reply("Ada", critique("two towers", "Nobody lives"))
    review.do("pause")
    turn = review.reply("Ben", edit("O1", "three towers") + "O2: Edit\nNew: Few peo", cut_off=True)
    assert review.edits == ["checking"]
    review.do("continue", turn=turn)
    review.do("resume")
    assert "Objection O2" in review.prompt("Ben")
    review.reply("Ben", "New: Few people live")
    assert [each.new for each in review.ledger.edits.values()] == [
        "three towers",
        "Few people live",
    ]


def test_a_redo_takes_back_what_the_turn_did_and_asks_again(review):
    review.propose(RUST).do("retry", turn=review.turn("Ben").id)
    assert review.edits == ["withdrawn"]
    assert "proposed an edit" not in review.prompt("Ben")
    review.reply("Ben", ruling("Rebut", "O1"))
    review.do("stop", turn=review.turn("Ada").id)
    review.do("retry", turn="t1")
    assert review.statuses == ["retracted"]
    assert "You are the critic" in review.prompt("Ada")


def test_a_failed_critic_stops_the_review_and_a_failed_verifier_does_not(review):
    turn = review.fail("Ada")
    assert review.state.status == "failed"
    review.do("retry", turn=turn)
    review.reply("Ada", critique("two towers"))
    review.reply("Ben", edit("O1", "three towers"))
    review.fail("Cy")
    assert review.described["decisions"][0]["title"].endswith("(not verified)")


def test_an_edit_that_nobody_is_left_to_verify_still_reaches_the_moderator(review):
    review.reply("Ada", critique("two towers"))
    for seat in ("Ada", "Cy"):
        review.do("mute", seat=seat)
    review.reply("Ben", edit("O1", "three towers"))
    review.do("approve", decision="d1", edits={"text": "three\r\ntowers"})
    assert "three\ntowers" in review.text


def test_a_review_concludes_while_its_log_has_room_for_the_last_rulings(review, monkeypatch):
    monkeypatch.setattr("moot.formats.review.outcome.MAX_EVENTS", 5_000 + review.state.seq)
    review.reply("Ada", critique("two towers"))
    assert review.asked == ["Clerk"]
    assert "stopped early" in review.play().described["outcome"]["caveats"][-1]


def test_a_file_that_cannot_be_read_is_replaced_by_another():
    review = Review("")
    review.submit(ReadReport(source="S1", attempt=1, error="It is encrypted."))
    assert review.state.hold.reason == "bridge.md could not be used. It is encrypted."
    with pytest.raises(Conflict, match="not been read"):
        review.do("object", text="No.")
    review.revise(TEXT)
    assert "two towers" in review.prompt("Ada")


def test_a_second_pass_reads_the_edited_text_with_the_rubric_and_a_cooler_dial():
    review = Review(rounds=2).propose(RUST)
    review.do("set_rubric", rubric="Check each claim about metals.")
    review.do("accept_edits", edits=["E1"])
    wanted = ["Steel rusts slowly", "O1 (fixed)", "claim about metals", "Contentiousness: 0.3"]
    assert all(words in review.prompt("Ada") for words in wanted)


def test_a_follow_up_or_a_late_edit_has_the_conclusion_written_again(review):
    review.play().do("approve", decision="d1")
    review.do("say", text="Is the toll fair?")
    assert "Is the toll fair?" in review.prompt("Ben")
    review.reply("Ben", "It is.")
    assert "> It is." in review.prompt("Clerk")
    review.play().do("edit_document", quote="two towers", text="three towers")
    assert "Version 2." in review.prompt("Clerk")


def test_a_model_that_holds_less_than_it_said_is_sent_less():
    review = Review(TEXT * 60, profile=Profile(context=32_000, prices=FREE))
    whole = review.prompt("Ada")
    review.fail("Ada", kind="context")
    assert "A part of the document" in review.prompt("Ada")
    assert len(review.prompt("Ada")) < len(whole)


def test_a_critique_that_was_cut_off_is_named_under_the_conclusion(review):
    review.reply("Ada", critique("two towers"), cut_off=True)
    assert "1 turn was cut off" in " ".join(review.play().described["outcome"]["caveats"])


@pytest.mark.parametrize("reply", ["> Steel rusts [P1].", "> > Steel rusts [P1]."])
def test_an_edit_keeps_marks_that_are_the_document_s_own(reply):
    review = Review("> Steel never rusts [P1].\n\nPaint it anyway.")
    review.reply("Ada", "Passage: P1\nObjection: It does.")
    review.reply("Ben", edit("O1", reply))
    assert review.ledger.edits["E1"].new == "> Steel rusts [P1]."


def test_an_objection_is_delivered_by_the_turn_that_holds_it_and_the_dial_by_a_critic_s(review):
    turn = review.reply("Ada", critique("two towers"))
    review.do("route", turn=turn, to="Ben")
    review.do("object", quote="an hour on foot", text="It is closed to walkers.")
    review.do("set_contentiousness", value=0.5)
    assert "Contentiousness" not in review.prompt("Ben")
    review.reply("Ben", ruling("Rebut", "O1"))
    assert review.stages[:2] == ["delivered", "queued"]
    review.reply("Ben", "So be it.")
    assert review.stages[1] == "delivered"
    review.play(until=lambda: review.asked == ["Ada"])
    assert "Contentiousness: 0.5" in review.prompt("Ada")


def test_two_rounds_of_unreadable_critiques_stop_a_review_and_its_answer_says_what_was_read():
    review = Review(TEXT * 200, profile=Profile(context=4_096, prices=FREE))
    assert review.request("Ada").blanks.labels[0][1][:2] == ("P1", "P2")
    review.reply("Ada", "What a lovely bridge.")
    turn = review.reply("Ada", "What a lovely bridge.")
    assert (review.state.status, review.asked) == ("failed", [])

    review.do("retry", turn=turn)
    review.reply("Ada", "None")
    assert review.state.round == 3
    review.do("conclude")
    assert re.fullmatch(
        r"Only \d% was read. Build it.", review.play().described["outcome"]["answer"]
    )
