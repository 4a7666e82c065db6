import pytest

from moot.core.models import FREE, Profile, Usage
from tests.support.table import Table
from tests.support.trips import OFFERS, REQUEST, approve, items, pending, told, trip

SEARCHES = {"profile": Profile(prices=FREE, context=10**6, searches=True)}


def test_plain_words_are_read_and_wait_for_the_person():
    table = Table(format="trip", question="Lisbon in May with our two kids")
    table.reply(
        "Clerk", "**To:** Lisbon\nStart: 2027-05-03\nChildren: 7, 10\nDiet: none\nPace: Relaxed"
    )

    assert (table.state.status, table.calls) == ("waiting", [])
    assert table.described["understood"] == {
        "to": "Lisbon",
        "start": "2027-05-03",
        "children": "7, 10",
        "pace": "relaxed",
    }
    table.do("describe_trip", trip=REQUEST | {"diet": "vegan"}, offers=OFFERS)
    assert "Diet: vegan" in table.prompt("Sights")


@pytest.mark.parametrize("context", [4096, 200_000])
def test_a_date_fits_the_form_and_a_small_model_invents_no_needs(context):
    table = Table(format="trip", question="Lisbon, with no meat", profile=Profile(context=context))
    table.reply("Clerk", "To: Lisbon\nStart: 3 May 2027\nEnd: YYYY-05-09\nDiet: vegetarian")

    inferred = {"diet": "vegetarian"} if context > 4096 else {}
    assert table.described["understood"] == {"to": "Lisbon", "start": "2027-05-03"} | inferred


def test_what_is_plainly_stated_overrules_a_small_model():
    question = (
        "A week in Lisbon from Berlin, 3 to 9 May 2027. "
        "Two adults and children of 7 and 10, at most €4,000."
    )
    table = Table(format="trip", question=question, profile=Profile(context=4096))
    table.reply("Clerk", "From: Lisbon\nTo: Beirut\nBudget: 40000")

    assert table.described["understood"] == {
        "from": "Berlin",
        "to": "Lisbon",
        "start": "2027-05-03",
        "end": "2027-05-09",
        "travellers": "4",
        "children": "7, 10",
        "cap": "4000",
        "currency": "EUR",
    }


def test_words_that_could_not_be_read_are_said_to_be_so():
    table = Table(format="trip")
    table.reply("Clerk", "What a lovely idea!")
    assert "could not read a trip" in table.state.hold.reason


def test_without_offers_estimates_are_labelled_until_the_real_price_is_entered():
    table = trip([])
    assert table.asked == ["Transport", "Stays", "Sights"]
    table.reply("Stays", "Sure:\n1 | Casa Azul | €90 | https://made.up\n1 | Palace | lots")
    (stay,) = items(table.play()).values()

    assert (stay["source"], stay["confirmed"], stay["total"]) == ("Estimate by Stays", False, 270)
    assert "Casa+Azul" in stay["url"]
    assert "gave 1 offer that could not be read" in told(table)
    assert "budget is unconfirmed" in table.described["outcome"]["caveats"][0]
    table.do("report_change", offer="Casa Azul", price=90)
    assert "unconfirmed" not in str(table.described["outcome"]["caveats"])


def test_a_real_stay_displaces_a_cheaper_estimate():
    table = trip([])
    table.reply("Stays", "1 | Dream | 5")
    table.play().do("add_offers", offers=[OFFERS[4]])
    assert list(items(table.play())) == ["inn"]


def test_a_model_that_can_search_gives_offers_with_their_links():
    table = trip([], SEARCHES)
    assert table.request("Stays").call.searches
    table.reply("Stays", "1 | Casa | 90 | [site](https://casa.test/a)", usage=Usage(searches=1))
    (stay,) = items(table.play()).values()
    assert (stay["source"], stay["url"]) == ("Web search by Stays", "https://casa.test/a")


def test_a_pasted_message_changes_nothing_until_the_person_confirms_it():
    table = approve(trip())
    table.do("read_message", text="Your early flight is cancelled.")
    assert "> Your early flight is cancelled." in table.prompt("Clerk")
    table.reply("Clerk", "1: cancelled")
    assert items(table)["out"]["status"] == "approved"

    table.do("approve", decision=pending(table)["id"])
    assert "late" in items(table.play())
    assert table.described["decisions"][0]["status"] == "withdrawn"


def test_a_recheck_revisits_links_and_says_what_it_cannot():
    table = approve(trip([OFFERS[4] | {"url": "https://inn.test"}, OFFERS[6]], SEARCHES))
    table.do("recheck")
    assert "https://inn.test" in table.prompt("Stays")
    assert "cannot recheck these Zoo" in told(table)
    table.reply("Stays", "1: price €95.")
    assert pending(table)["content"]["answer"] == "Inn rose from €80 to €95."

    table.do("reject", decision=pending(table)["id"], reason="No.")
    assert (table.state.status, items(table)["inn"]["total"]) == ("finished", 240)


def test_a_reading_that_newer_news_overtakes_is_withdrawn():
    table = approve(trip())
    table.do("read_message", text="Now 1,240.")
    table.reply("Clerk", "1: price €1,240\n2: sort of late")
    assert "could not be read" in told(table)
    table.do("report_change", offer="out", price=140)
    assert [d["status"] for d in table.described["decisions"] if d["subject"] == "change"] == [
        "withdrawn"
    ]


def test_when_no_seat_can_look_for_offers_the_session_fails_until_a_retry():
    table = trip([])
    for seat in table.asked:
        table.fail(seat, "Bad key.")
    assert table.state.status == "failed"
    table.do("retry", turn=table.turn("Stays").id)
    table.reply("Stays", "1 | Casa | 90")
    assert table.described["plan"]["total"] == 270


def test_the_seats_can_be_sent_to_look_for_more_offers():
    table = trip(spec=SEARCHES).play()
    table.do("find_offers")
    assert "Search the web" in table.prompt("Stays")
    table.reply("Stays", "1 | Casa | 60 | https://casa.test", usage=Usage(searches=1))
    for seat in ("Transport", "Sights"):
        table.reply(seat, "Nothing.")
    assert "Casa" in table.prompt("Stays")
