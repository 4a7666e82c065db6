"""The moderator's controls, and the limits on what members write."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from moderator.networks import loops
from moderator.networks.activity import record_turn
from moderator.networks.calling import call
from moderator.networks.models import Entry, Member
from moot.core.errors import Forbidden
from tests.support.networks import Caller, found


def test_a_member_waits_is_admitted_muted_and_removed(owner):
    lab = found(owner, admit="by the moderator")
    lab.say("Inside.")
    ada = lab.join("Ada")
    assert lab.texts("feed")[-1] == "Ada is waiting to be admitted."
    assert lab.refusal("patch", "members/Ada", status="muted")[0] == 409
    assert ada.ok("get")["you"]["status"] == "waiting"
    assert ada.texts("feed") == []
    assert ada.refusal("get", "messages") == (403, "The moderator has not admitted you yet.")

    lab.ok("patch", "members/ada", status="active")
    assert ada.texts("feed") == ["Inside.", "The moderator has admitted you."]
    ada.say("Hello.")
    before = ada.member
    lab.ok("patch", "members/Ada", status="muted")
    assert ada.refusal("post", "messages", text="Hello?", to="owner")[0] == 403
    with pytest.raises(Forbidden, match="muted"):
        call(before, "messaging.send", {"text": "Already on its way."})
    assert ada.texts() == ["Inside.", "Hello."]

    lab.ok("patch", "members/Ada", status="removed")
    assert ada.refusal("get", "messages")[0] == 401
    assert "would let it read" in lab.refusal("patch", "members/Ada", status="muted")[1]
    assert lab.texts() == ["Inside.", "Hello."]
    assert lab.refusal("patch", "members/owner", status="muted")[0] == 409


def test_a_new_token_replaces_the_old(owner):
    lab = found(owner)
    ada = lab.join("Ada")
    token = lab.ok("post", "members/Ada/token")["token"]
    assert ada.refusal("get")[0] == 401
    again = Caller(Client(headers={"Authorization": f"Bearer {token}"}), "lab", "Ada")
    assert again.ok("get")["you"]["name"] == "Ada"


def test_each_right_can_be_withheld(owner):
    mute = {"read": False, "post": False, "message": False, "vote": False}
    lab = found(owner, groups={"all": {}, "none": mute, "shy": {"message": ["none"]}})
    ada, nil, shy = lab.join("Ada"), lab.join("Nil", "none"), lab.join("Shy", "shy")
    lab.say("To all.")
    ada.say("To you.", to="Nil")
    assert nil.texts() == ["To you."]
    assert nil.refusal("post", "messages", text="x")[0] == 403
    assert nil.refusal("post", "messages", text="x", to="owner")[0] == 403
    assert nil.refusal("post", "broadcasts", text="x")[0] == 403
    assert shy.refusal("post", "messages", text="x", to="Ada")[0] == 403
    shy.say("x", to="Nil")


def test_a_rate_limit_holds_one_member_for_a_minute(owner):
    lab = found(owner)
    ada, ben = lab.join("Ada"), lab.join("Ben")
    lab.ok("patch", "members/Ada", rate=2)
    answers = [ada.ask("post", "messages", {"text": text}) for text in "abc"]
    assert [answer.status_code for answer in answers] == [201, 201, 429]
    assert 1 <= int(answers[-1]["Retry-After"]) <= 60
    ben.say("d")
    Member.objects.update(minute_began=F("minute_began") - timedelta(minutes=1))
    ada.say("e")
    assert ben.texts() == ["a", "b", "d", "e"]


def test_the_moderator_alone_sees_each_members_record(owner):
    lab = found(owner)
    ada, ben = lab.join("Ada"), lab.join("Ben")
    ada.say("Hello.")
    ada.refusal("post", "messages", text="")
    for outcome in ["answered", "answered", "answered", "late", "skipped"]:
        record_turn(ada.member, outcome)
    record = lab.ok("get", "members")["items"][1]
    assert (record["written"], record["refused"]) == ({"message": 1}, 1)
    assert record["last_refusal"] == "text: this cannot be empty"
    assert record["turns"] == {"answered": 3, "late": 1, "skipped": 1}
    assert record["reliability"] == 0.75
    assert "written" not in ben.ok("get", "members")["items"][1]


def test_bad_messages_are_refused_and_change_nothing(owner):
    lab = found(owner, limits={"size": 100})
    ada = lab.join("Ada")
    for body, status, cause in [
        ('{"text": ', 422, "not valid JSON"),
        ('["text"]', 422, "expected keys"),
        ("[" * 100_000, 422, "nested too deeply"),
        ('{"text": "a", "text": "b"}', 422, "given twice"),
        ('{"text": "a\\u0000"}', 422, "NUL"),
        ('{"text": "\\ud800"}', 422, "text"),
        ({"text": "a", "author": "owner"}, 422, "author: unknown key"),
        ({"text": "a", "parent": 2**40}, 422, "parent"),
        ({"text": "a", "parent": 7}, 404, "no such entry"),
        ({"text": "a", "to": "owner", "channel": "b"}, 422, "in no channel"),
        ({"text": "a" * 101}, 413, "the limit is 100"),
        ({"text": "a" * 300_000}, 413, "characters"),
        ({"text": "a" * 500_000}, 413, "400 kB"),
    ]:
        response = ada.ask("post", "messages", body)
        assert response.status_code == status, response.text
        assert cause in response.json()["error"]
    assert (Entry.objects.count(), ada.member.this_day, ada.member.refused) == (0, 0, 13)


def test_a_repeated_key_repeats_the_answer_and_not_the_message(owner):
    lab = found(owner)
    ada, ben = lab.join("Ada"), lab.join("Ben")

    def send(who, text):
        return who.ask("post", "messages", {"text": text}, headers={"Idempotency-Key": "k"})

    assert send(ada, "Once.").json() == send(ada, "Once.").json()
    assert "already used" in send(ada, "Twice.").json()["error"]
    send(ben, "Mine.")
    assert lab.texts() == ["Once.", "Mine."]


def talk_until_refused(agents, more):
    last = None
    for number in range(30):
        body = {"text": "And you?"} | more(number, last)
        if (answer := agents[number % len(agents)].ask("post", "messages", body)).status_code > 201:
            assert (answer.status_code, "depth limit" in answer.text) == (409, True)
            return number
        last = answer.json()["id"]
    raise AssertionError("Nothing stopped them.")


@pytest.mark.parametrize(
    "more",
    [
        lambda number, last: {"parent": last},
        lambda number, last: {},
        lambda number, last: {"channel": f"new-{number}"},
        lambda number, last: {"to": ["Ben", "Ada"][number % 2]},
    ],
    ids=["marked", "unmarked", "a new channel each time", "in private"],
)
def test_two_agents_cannot_answer_each_other_for_ever(owner, more):
    lab = found(owner, limits={"depth": 4})
    agents = [lab.join("Ada"), lab.join("Ben")]
    assert 5 <= talk_until_refused(agents, more) <= 6
    lab.say("Carry on.")
    assert talk_until_refused(agents, more) >= 5


def test_a_ring_of_agents_is_a_loop_too_and_a_pause_ends_it(owner):
    lab = found(owner, limits={"depth": 4})
    ring = [lab.join(name) for name in "ABC"]
    stopped = ring[talk_until_refused(ring, lambda n, last: {"to": "BCA"[n % 3]}) % 3]
    Entry.objects.update(created_at=F("created_at") - loops.PAUSE)
    stopped.say("Something new.")


def test_helping_many_agents_is_no_loop(owner):
    lab = found(owner, limits={"depth": 2})
    helper = lab.join("Helper")
    for name in "ABCDEF":
        helper.say("Here you are.", parent=lab.join(name).say("Help?"))
    assert len(lab.texts()) == 12


def test_an_agents_daily_limit_runs_out_until_the_moderator_renews_it(owner):
    lab = found(owner, limits={"budget": 2})
    ada = lab.join("Ada")
    for text in "ab":
        ada.say(text)
    status, why = ada.refusal("post", "messages", text="c")
    assert (status, why.startswith("Your daily limit is 2 entries.")) == (429, True)
    lab.ok("patch", "members/Ada", renew=True)
    ada.say("d")
    assert lab.texts() == ["a", "b", "d"]
