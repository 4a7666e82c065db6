"""The thread, in every server and worker, that empties the outbox."""

import logging
import threading
import time

from django.db import close_old_connections, connections

from moderator.history.summaries import UNREADABLE
from moderator.notices import hook, mail, outbox
from moderator.notices.channels import Undelivered
from moderator.notices.models import Notice
from moderator.sessions import log
from moderator.sessions.approvers import able
from moderator.sessions.models import Session
from moot.features.decisions import Decision, pending

_POLL_SECONDS = 3

logger = logging.getLogger(__name__)


def start_sending() -> None:
    threading.Thread(target=_keep_sending, name="moot-notices", daemon=True).start()


def send_due() -> None:
    """A channel that is down waits for the next pass, so that it cannot hold up the other."""
    down: set[str] = set()
    while notice := outbox.claim(skip=down):
        try:
            if _deliver(notice):
                outbox.sent(notice)
            else:
                outbox.drop(notice)
        except Undelivered as problem:
            logger.warning("A notice by %s was not sent. %s", notice.channel, problem)
            outbox.failed(notice, problem)
            if problem.passing:
                down.add(notice.channel)
        outbox.forget_old()


def _deliver(notice: Notice) -> bool:
    """False if there is no longer anything to tell, or anyone to tell it to."""
    if notice.attempts > outbox.MAX_ATTEMPTS:
        raise Undelivered("Moot was interrupted as it sent this.", passing=False)
    session, user = notice.session, notice.user
    if not (waiting := _still_waiting(notice)):
        return False
    if user is None:
        hook.request_approval(notice.pk, session, waiting, able(session))
        return True
    theirs = [decision for decision in waiting if decision.awaits(user.username)]
    if not (theirs and outbox.readers(session).contains(user)):
        return False
    mail.request_approval(user, notice.pk, session, theirs)
    return True


def _still_waiting(notice: Notice) -> list[Decision]:
    try:
        waiting = [] if notice.session.archived else pending(log.current_state(notice.session))
    except Session.DoesNotExist:
        return []
    except UNREADABLE:
        raise Undelivered("Its session cannot be read.", passing=False) from None
    return [decision for decision in waiting if notice.first <= decision.asked <= notice.last]


def _keep_sending() -> None:
    failing = False
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            send_due()
            close_old_connections()
            failing = False
        except Exception:
            if not failing:
                logger.exception("The outbox could not be emptied. Moot will keep trying.")
            failing = True
            connections.close_all()
