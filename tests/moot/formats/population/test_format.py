import json

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.calls import Fault
from moot.core.errors import Conflict, Invalid
from moot.core.models import FREE, Price, Profile
from moot.formats.population.costs import estimate_for
from moot.formats.population.findings import NO_FORECAST
from moot.formats.population.people import Society
from moot.formats.population.showing import Results
from moot.formats.population.spec import Study
from moot.formats.population.timeline import Timeline
from moot.presets import read_example
from moot.readers.session_file import read_session_file
from tests.support.populations import Population, answers, people_in, varied
from tests.test_docs import example, first_column

DEAR = Profile(prices=[Price(input=500, output=500)])
SEGMENTS = [
    {"name": "Students", "percent": 90, "yearly_income": 9000, "traits": ["has no car"]},
    {"name": "Retired", "percent": 30, "yearly_income": 20000, "traits": ["walks"]},
]


def after_day_one(study=None):
    table = Population({"size": 12} | (study or {}), pace="round")
    table.run()
    return table


def next_day(table):
    table.do("next_round")
    return table.run()


def concluded():
    table = Population({"size": 12, "days": 1})
    table.run()
    return table


def test_code_ranks_the_variants_and_the_readers_cannot_change_it():
    table = Population()
    batches = table.run(until=lambda: table.asked)
    assert "Cheap: 75.0% (30 of 40 bought)" in table.prompt("Analyst")
    table.reply("Analyst", "Dear wins.")
    table.reply("Sceptic", "Nobody here has a bike already.")

    outcome = table.described["outcome"]
    assert (outcome["answer"], table.state.status) == ("Cheap", "waiting")
    assert "Nobody here has a bike already." in outcome["dissent"]
    assert "is no forecast" in outcome["caveats"][0]
    assert [row["uptake"] for row in table.figures["segments"]["Students"]] == [1, 0]
    assert not any("Ride for less" in prompt and "Ride in style" in prompt for prompt in batches)
    assert ENGINE.describe(table.refolded()) == table.described
    table.do("approve", decision="d1")
    assert table.state.status == "finished"


def test_only_those_to_whom_something_happened_are_asked_and_talk_reaches_neighbours():
    table = Population({"reach": "10%", "talk": 1}, pace="round")
    assert [len(people_in(prompt)) for prompt in table.run()] == [4, 4]

    prompts = next_day(table)

    people, (cheap, dear) = table.state.get(Society).people, table.state.get(Timeline).today.worlds
    buyers = {n for n, d in enumerate(cheap) if d and d[0].day == 1 and d[0].answer.choice == "buy"}
    told = {n for n, diary in enumerate(cheap) if diary and diary[-1].nudge.tellers}
    assert told == {n for buyer in buyers for n in people[buyer].neighbours} - buyers != set()
    assert all(len(cheap[buyer]) == 1 for buyer in buyers)
    assert sum(map(len, dear)) <= 8
    assert {"Price: 9" in p for p in prompts if "who bought it praised it (price)" in p} == {True}


def test_the_seed_fixes_every_request_in_whatever_order_the_replies_come():
    def requests(seed, pick):
        table, sent = Population({"size": 20, "seed": seed}, seed=pick + 5), []
        while table.calls:
            sent.append(table.sent(call := table.calls[pick]))
            table.report(call, answers(sent[-1], varied))
        return sorted(sent)

    assert requests(1, 0) == requests(1, -1) != requests(2, 0)


def test_a_description_becomes_segments_and_a_bad_reply_is_not_made_good():
    table = Population({"segments": None, "description": "A university town"})
    assert "A university town" in table.sent(table.calls[0])
    table.report(table.calls[0], json.dumps({"segments": [SEGMENTS[0], {"name": "Rest"}]}))
    assert table.state.status == "failed"
    assert "a segment has no yearly income" in table.state.hold.reason

    table.do("retry_personas")
    table.report(table.calls[0], json.dumps({"segments": SEGMENTS}))

    sizes = {name: len(places) for name, places in table.state.get(Society).segments.items()}
    assert sizes == {"Students": 30, "Retired": 10}
    assert "percents came to 120" in table.state.actions[-1].text
    assert "Today: saw the advert" in table.sent(table.calls[0])


def test_a_failed_persona_is_counted_and_left_out_until_it_is_asked_again():
    table = Population({"size": 10, "days": 1})
    table.report(table.calls[0], "1 price buy quiet\n2 would not buy\n4 need no warn")
    table.run()
    cheap = table.figures["ranking"][0]
    assert (table.figures["failed"], cheap["bought"], cheap["uptake"]) == (3, 1, 1 / 7)
    assert "3 in Cheap" in table.described["outcome"]["caveats"][1]

    table.do("retry_personas")

    assert [len(people_in(prompt)) for prompt in table.run()] == [3, 0, 0]
    assert table.figures["failed"] == 0
    assert [d["status"] for d in table.described["decisions"]] == ["withdrawn", "pending"]
    with pytest.raises(Conflict, match="No persona"):
        table.do("retry_personas")


def test_an_answer_that_was_missed_is_still_counted_once_the_persona_has_answered():
    table = Population({"size": 4, "reach": 1, "talk": 0})
    table.report(table.calls[0], "1 price no quiet")
    table.run()
    assert "answered later: 3." in table.described["outcome"]["caveats"][1]


@pytest.mark.parametrize(("command", "failed"), [("retry_personas", 0), ("skip_personas", 25)])
def test_an_outage_stops_the_day_until_the_moderator_chooses(command, failed):
    table = Population({"days": 1})
    while table.calls:
        table.report(table.calls[0], fault=Fault(message="The key was revoked."))
    assert (table.state.status, len(table.state.probes)) == ("failed", 5)
    assert "The key was revoked." in table.state.hold.reason

    table.do("set_model", seat="Crowd", model="test:two")
    table.do(command)

    assert {call.call.model for call in table.calls} == {"test:two"}
    table.run()
    assert (table.figures["day"], table.figures["failed"]) == (1, failed)


@pytest.mark.parametrize("study", [{}, {"segments": None}])
def test_the_crowd_is_waited_for_as_long_as_any_seat(study):
    table = Population(study)
    call = table.calls[0]
    table.report(call, fault=Fault(message="Slow down.", kind="rate", wait=60))
    assert table.state.probes[call.id].under_way


def test_a_new_price_reaches_one_variant_on_the_next_day_and_the_caveats_say_so():
    table = after_day_one()
    table.do("step_in", variant="dear", price=9, text="A bus strike.")
    assert table.stages == ["queued"]

    prompts = next_day(table)

    assert {("Ride in style" in p, "A bus strike." in p) for p in prompts} == {(0, 0), (1, 1)}
    assert "Price: 29" not in "".join(prompts)
    assert "Before: saw the advert 1x, declined (price). Today: heard the news." in "".join(prompts)
    assert table.stages == ["delivered"]
    next_day(table)
    next_day(table)
    assert "stepped in for Dear" in table.described["outcome"]["caveats"][-1]


def test_news_for_a_segment_wakes_nobody_else():
    table = after_day_one({"reach": 1, "talk": 0})
    table.do("step_in", segment="retired", text="Pensions rise.")
    asked = [line for prompt in next_day(table) for line in people_in(prompt)]
    assert [line.partition(";")[0] for line in asked] == ["Retired"] * 6


def test_what_is_said_during_a_day_waits_so_that_every_variant_hears_it_at_once():
    table = Population({"size": 20})
    table.do("say", text="It has begun to snow.")
    table.do("say", to="Crowd", text="Be harder to please.")
    batches = table.run()[:-2]
    for words in ("> It has begun to snow.", "not to the people:\nBe harder to please."):
        assert {("It is day 2" in p, words in p) for p in batches} == {(0, 0), (1, 1)}
    assert table.stages == ["delivered", "delivered"]


def test_stepping_in_after_the_end_adds_a_day():
    table = concluded()
    table.do("approve", decision="d1")
    table.do("step_in", advert="Now with baskets.")
    assert "Now with baskets." in table.run()[0]
    assert (table.figures["day"], table.described["outcome"]["decision"]) == (2, "d2")


@pytest.mark.parametrize(
    ("command", "fields", "message"),
    [
        ("step_in", {}, "give some news"),
        ("step_in", {"price": 3, "segment": "Retired"}, "for every segment"),
        ("step_in", {"price": 3, "variant": "Cheep"}, "no variant “Cheep”.*Cheap"),
        ("step_in", {"price": -3}, "price"),
        ("interview", {"persona": "99", "variant": "Dear", "text": "Why?"}, "no persona has"),
    ],
)
def test_a_bad_command_is_refused(command, fields, message):
    with pytest.raises(Invalid, match=message):
        Population({"size": 4}).do(command, **fields)


def test_a_persona_is_interviewed_in_a_pause_and_knows_only_its_own_story():
    table = after_day_one({"reach": 1})
    before = table.figures
    table.do("pause")
    table.do("interview", persona="1", variant="Dear", text="Why not?")
    table.reply("Crowd", "Too dear for me.")
    table.do("interview", persona="1", variant="Dear", text="And at 15?")

    prompt = table.prompt("Crowd")
    assert table.state.get(Society).people[0].traits in prompt
    assert "Day 1: saw the advert. Declined (main reason: price)." in prompt
    assert "Too dear for me." in prompt
    assert "Ride for less" not in prompt
    table.reply("Crowd", "Maybe.")
    table.do("interview", persona="2", variant="Dear", text="You?")
    assert "Too dear for me." not in table.prompt("Crowd")
    assert table.described["interviews"][1]["answer"] == "Maybe."
    assert table.figures == before


def test_an_interview_leaves_an_approved_conclusion_standing():
    table = concluded()
    table.do("approve", decision="d1")
    table.do("interview", persona="1", variant="Cheap", text="Why?")
    table.run()
    assert (table.state.status, table.described["outcome"]["decision"]) == ("finished", "d1")


def test_a_pause_and_a_budget_hold_the_next_batch():
    table = Population({"days": 1})
    table.do("pause")
    assert len(table.run()) == 2
    table.do("set_budget", tokens=table.state.usage.tokens + 10)
    table.do("resume")
    assert (table.calls, table.state.hold.cause) == ([], "budget")
    table.do("set_budget", tokens=None)
    assert len(table.run()) == 8


def test_concluding_early_counts_whole_days_only():
    table = after_day_one()
    first = table.figures["ranking"]
    assert NO_FORECAST in (so_far := Results().markdown(table.state))
    assert "stopped" not in so_far
    table.do("next_round")
    table.report(table.calls[0], answers(table.sent(table.calls[0])))
    table.do("conclude")
    table.run()
    assert table.figures["ranking"] == first
    assert "It was stopped after day 1 of 2." in table.described["outcome"]["caveats"]


def test_a_rollback_undoes_days_and_news_and_passes_on_its_lesson():
    table = after_day_one()
    first = table.figures
    table.do("step_in", price=1)
    next_day(table)
    table.do("rollback", round=1, lesson="Nobody cycles in winter.")
    assert table.figures == first
    prompt = next_day(table)[0]
    assert "Nobody cycles in winter." in prompt
    assert "Price: 1\n" not in prompt
    assert ENGINE.describe(table.refolded()) == table.described


def test_a_fork_goes_on_from_its_day_as_the_original_did():
    table = after_day_one()
    second = next_day(table)
    fork = table.fork(round=1)
    assert (fork.figures["day"], fork.calls) == (1, [])
    fork.do("resume")
    assert (fork.run() or next_day(fork)) == second


def test_an_import_that_has_lost_some_of_its_personas_is_refused():
    table = Population()
    log = archive.dump(table.records, {})
    types = [event["type"] for event in log["events"]]
    del log["events"][types.index("day_began") :]
    del log["events"][types.index("personas_added")]["people"][20:]
    with pytest.raises(Invalid, match="damaged"):
        archive.restore(json.dumps(log).encode(), now=table.now)


def test_the_readers_take_the_usual_controls():
    table = Population({"size": 4, "days": 1})
    table.run(until=lambda: table.asked)
    table.do("set_contentiousness", value=0.9)
    table.fail("Analyst")
    assert "Contentiousness: 0.9" in table.prompt("Sceptic")
    doubt = table.reply("Sceptic", "Four is too few.")
    table.do("route", turn=doubt, to="Analyst")
    assert "Four is too few." in table.prompt("Analyst")
    assert "4 simulated personas" in table.prompt("Analyst")
    table.run()
    table.do("challenge", seat="Sceptic")
    assert "sycophantic" in table.prompt("Sceptic")
    table.run()
    table.do("say", text="What of the retired?")
    assert "What of the retired?" in table.prompt("Analyst")
    table.do("stop", turn=table.turn("Analyst").id)
    table.run()
    assert (table.figures["day"], table.state.hold.cause) == (1, "decision")


def test_a_dear_run_makes_no_call_until_its_cost_is_approved():
    table = Population(profile=DEAR)
    assert (table.calls, table.state.hold.cause) == ([], "decision")
    table.do("reject", decision="d1", reason="Too much.")
    assert (table.calls, table.state.hold.cause) == ([], "declined")
    table.do("set_model", seat="Crowd", model="test:two")
    table.do("approve", decision="d2")
    assert table.calls
    assert Population(profile=DEAR, budget={"usd": 50}).calls


def test_the_estimate_for_the_example_is_near_what_it_uses():
    spec = read_example("bike-hire", lambda data: ENGINE.parse_spec(data | {"model": "test:one"}))
    table = Population(spec.population.model_dump() | {"size": 60})
    estimate = estimate_for(table.state)
    table.run(varied)
    assert 0.6 < estimate.usage.tokens / table.state.probe_usage.tokens < 1.6


def test_a_small_model_is_held_to_the_codes():
    table = Population(profile=Profile(context=4096, prices=FREE))
    form = (call := table.calls[0]).cue.form["properties"]
    assert "price buy warn" in form["5"]["enum"]
    table.report(call, json.dumps(dict.fromkeys(form, "price buy warn")))
    assert table.state.get(Timeline).today.answered == 5


@pytest.mark.parametrize(
    ("study", "spec", "message"),
    [
        ({"size": 5001}, {}, "5,?000"),
        ({"variants": ["Only one"]}, {}, "give 2 to 6 variants"),
        ({"variants": [{"name": "A"}, "Hello"]}, {}, "give “A” an advert or a price"),
        ({"variants": ["x", "y"], "rank_by": "revenue"}, {}, "give “A” a price"),
        ({"description": "Everyone"}, {}, "either description or segments"),
        ({"reach": 15}, {}, "reach"),
        ({"segments": [{"name": "A", "share": "60%"}, {"name": "B"}]}, {}, "come to 160%"),
        ({}, {"model": "manual"}, "needs a model"),
        ({"size": 5000, "days": 30}, {"profile": Profile(context=4096)}, "fewer personas"),
    ],
)
def test_a_study_that_cannot_run_is_refused_at_once(study, spec, message):
    with pytest.raises(Invalid, match=message):
        Population({"variants": ["a", "b", "c", "d", "e", "f"]} | study, **spec)


def test_options_serve_as_variants_and_rounds_as_days():
    table = Population({"variants": None, "days": None}, options=["€9", "€12"], rounds=3)
    assert "> €9" in table.sent(table.calls[0])
    assert table.figures["days"] == 3


def test_the_manual_s_example_runs_and_its_table_has_every_key():
    spec, _ = read_session_file(example("population.md", "yaml").encode(), ENGINE.parse_spec)
    table = Population(spec.population.model_dump())
    table.run(lambda prompt, person: f"price {'buy' if 'Price: €9' in prompt else 'no'} quiet")
    assert table.described["outcome"]["answer"] == "Low"
    assert first_column("population.md", "The study") == Study.model_fields.keys()


def test_a_variant_for_which_nobody_answered_has_no_figure_anywhere():
    table = Population({"size": 10, "days": 1})
    table.run(lambda prompt, person: "?" if "in style" in prompt else "need buy quiet")

    words = Results().markdown(table.state) + Results().rows(table.state)[0].text
    assert "Dear no answers" in words
    assert "Dear 0.0%" not in words
    figures = Results().downloads(table.state)[0].rows()
    assert {row[-2] for row in figures if row[1] == "Dear"} == {None}
