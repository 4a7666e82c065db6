import hmac
import json
import re
from base64 import b64decode, b64encode
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from moderator.notices import channels, outbox
from moderator.notices.channels import Undelivered
from moderator.notices.models import Notice
from moderator.notices.sender import send_due
from moderator.sessions import members
from moderator.sessions.models import Session
from moderator.sessions.submit import submit
from moot.core.calls import Report
from moot.core.prompts import request_for
from moot.features.decisions import pending
from moot.formats.review.ledger import Ledger
from tests.support.jobs import run_jobs
from tests.support.mailbox import Mailbox
from tests.support.populations import STUDY
from tests.support.receiver import Receiver
from tests.support.reviews import Review, critique, edit, stock
from tests.support.table import Table


@pytest.fixture
def mailbox(db, settings):
    settings.MOOT_PUBLIC_URL = "https://moot.example"
    with Mailbox() as mailbox:
        channels.set_mail_server(mailbox.fields)
        yield mailbox


@pytest.fixture
def receiver(db):
    with Receiver() as receiver:
        receiver.secret = channels.set_webhook(receiver.url).secret
        yield receiver


@pytest.fixture
def later(monkeypatch):
    """Move the clock on, and send what is then due."""

    def later(**time):
        then = timezone.now() + timedelta(**time)
        monkeypatch.setattr(timezone, "now", lambda: then)
        send_due()

    return later


def test_a_conclusion_is_mailed_once_to_the_approver(mailbox, team, start, keyed, later):
    session = start(rounds=1, question="Tram <b>or</b> bus?\nBcc: spy@example.com")
    members.add(session, "al", "approver", actor=team.owner.user)
    members.add(session, "vi", "viewer", actor=team.owner.user)
    keyed.answer_all()
    run_jobs()

    later(seconds=11)
    later(hours=1)

    [message] = mailbox.messages
    assert message.recipients == ["al@example.com"]
    assert message["Subject"].startswith("Approve the conclusion: Tram <b>or</b> bus?")
    assert f"in {team.owner.user.username}’s session “Tram" in message.get_content()
    assert message.get_content_type() == "text/plain"
    assert f"https://moot.example/approve/{session.pk}/d1/" in message.get_content()


def test_a_decision_that_a_session_opens_with_is_announced(receiver, start, later):
    start(format="population", population=STUDY | {"size": 2000, "days": 10})
    assert Session.objects.get().status == "waiting"
    later(seconds=11)
    assert len(receiver.requests) == 1


def test_a_change_that_asks_nothing_makes_no_query_for_notices(mailbox, share, team, do):
    session = share()
    with CaptureQueriesContext(connection) as queries:
        do(team.owner, session, "rename", title="Trams")
    assert not [query for query in queries if "notices_" in query["sql"]]


def test_a_change_that_is_rolled_back_leaves_no_notice(mailbox, share, team, do):
    session = share()
    Notice.objects.all().delete()
    with transaction.atomic():
        do(team.owner, session, "set_approvers", needed=2)
        assert Notice.objects.count() == 3
        transaction.set_rollback(True)
    assert not Notice.objects.exists()


def test_nobody_is_told_who_is_no_longer_asked(mailbox, share, team, do, later):
    do(team.owner, session := share(), "set_approvers", needed=3)
    do(team.al, session, "approve", decision="d1")
    members.remove(session, "bo", actor=team.owner.user)
    later(seconds=11)
    assert mailbox.recipients == ["mo@example.com"]


def test_a_person_turns_their_emails_off_and_on(mailbox, share, team, later):
    share()
    for client, choice in [(team.al, "off"), (team.bo, "off"), (team.bo, "on")]:
        client.post("/notices/email", {"email": choice})
    later(seconds=11)
    assert mailbox.recipients == ["bo@example.com", "mo@example.com"]
    assert "Turn on emails" in team.al.get("/inbox").text


def test_a_settled_decision_is_dropped(mailbox, receiver, share, team, do, later):
    do(team.al, share(), "approve", decision="d1")
    assert Notice.objects.count() == 4
    later(seconds=11)
    assert (mailbox.messages, receiver.requests, Notice.objects.count()) == ([], [], 0)


def test_a_review_with_forty_edits_sends_one_email_each(mailbox, share, later):
    facts = {f"O{n}": f"Fact number {n + 100} is so." for n in range(1, 41)}
    table = Review("# Facts\n\n" + "\n\n".join(facts.values()))
    session, state = share(table), table.state
    while len(pending(state)) < 40:
        turn = state.under_way[0]
        prompt = request_for(state, turn).text
        raised = re.findall(r"^Objection (O\d+)", prompt, re.MULTILINE)
        replies = {
            "Ada": critique(*list(facts.values())[len(state.get(Ledger).objections) :]),
            "Ben": "".join(edit(objection, f"Claim {objection}.") for objection in raised),
            "Cy": stock(prompt),
        }
        state = submit(
            session.pk, Report(turn=turn.id, attempt=1, text=replies[turn.seat]), actor=None
        )

    later(seconds=11)

    assert mailbox.recipients == ["al@example.com", "bo@example.com", "mo@example.com"]
    assert mailbox.messages[0]["Subject"].startswith("40 decisions wait for you")
    assert "And 30 more." in mailbox.messages[0].get_content()


def test_more_about_the_same_session_waits_five_minutes(mailbox, share, team, do, later):
    do(team.owner, session := share(), "set_approvers", approvers=["al"])
    later(seconds=11)
    for names in (["al", "bo"], ["al"]):
        do(team.owner, session, "set_approvers", approvers=names)
        later(seconds=5)
    later(minutes=4)
    assert len(mailbox.messages) == 1
    later(minutes=1)
    assert mailbox.recipients == ["al@example.com"] * 2


def test_the_webhook_is_signed_and_repeats_keep_their_key(receiver, share, team, do, later):
    do(team.owner, session := share(), "set_approvers", approvers=["al", "bo"])
    do(team.al, session, "approve", decision="d1")
    receiver.status = 503
    later(seconds=11)
    receiver.status = 204
    later(seconds=21)

    [told], (headers, body) = receiver.acted.values(), receiver.requests[1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(b64decode(receiver.secret.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{b64encode(digest).decode()}"
    assert told == json.loads(body)
    [decision] = told["data"]["decisions"]
    assert (decision["approved"], decision["awaited"], decision["url"]) == (["al"], ["bo"], None)


def test_it_backs_off_gives_up_and_tells_the_administrator(receiver, share, team, later):
    share(Table(question="A private matter?", rounds=1).play())
    receiver.status = 500
    for seconds, tries in [
        (11, 1),
        (19, 1),
        (2, 2),
        (59, 2),
        (2, 3),
        *((9000, n) for n in range(4, 8)),
    ]:
        later(seconds=seconds)
        assert len(receiver.requests) == tries
    later(days=1)

    page = team.owner.get("/settings/notices").text
    assert (len(receiver.requests), "Given up" in page) == (7, True)
    assert "The webhook answered 500." in page
    assert "private matter" not in page

    receiver.status = 200
    team.owner.post("/settings/notices/retry")
    later(seconds=1)
    assert "The last request went out" in team.owner.get("/settings/notices").text


@pytest.mark.parametrize(("reply", "status"), [("451 Later", "waiting"), ("550 Never", "failed")])
def test_a_refusing_mail_server_does_not_hold_up_the_webhook(
    mailbox, receiver, share, later, reply, status
):
    mailbox.reply = reply
    share()
    later(seconds=11)

    assert len(receiver.requests) == 1
    error = f"The mail server answered {reply.replace(' ', ': ')}"
    assert set(outbox.troubled().values_list("status", "error")) == {(status, error)}


def test_a_lease_keeps_others_off_until_its_holder_is_given_up(receiver, share, later):
    share()
    Notice.objects.update(due_at=timezone.now())
    frozen = outbox.claim()
    later(minutes=2)
    assert receiver.requests == []

    receiver.status = 503
    later(minutes=2)
    outbox.failed(frozen, Undelivered("It woke up.", passing=False))

    assert list(Notice.objects.values_list("status", "attempts")) == [("waiting", 2)]
