"""A notice as an email. It is plain text, and holds none of what is proposed."""

import smtplib
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.template.loader import render_to_string

from moderator.accounts.models import User
from moderator.notices.channels import MailServer, Undelivered
from moderator.notices.links import link_to
from moderator.sessions.access import owner_of
from moderator.sessions.models import Session
from moot.core.words import clipped
from moot.features.decisions import Decision

_SECONDS = 10  # for each step of the exchange
_MOST_LISTED = 10


def request_approval(to: User, key: UUID, session: Session, waiting: Sequence[Decision]) -> None:
    what = waiting[0].title if len(waiting) == 1 else f"{len(waiting)} decisions wait for you"
    context = {
        "title": _one_line(session.title),
        "whose": _whose(session, to),
        "count": len(waiting),
        "listed": [(_one_line(d.title), d, link_to(session, d)) for d in waiting[:_MOST_LISTED]],
        "more": max(0, len(waiting) - _MOST_LISTED),
        "site": settings.MOOT_PUBLIC_URL,
    }
    subject = clipped(_one_line(f"{what}: {session.title}"), 150)
    send(to.email, key, subject, render_to_string("notices/request.txt", context))


def send_test(to: str, key: UUID) -> None:
    send(to, key, "A test from Moot", "Moot can send approval requests through this mail server.\n")


def send(to: str, key: UUID, subject: str, body: str) -> None:
    """A repeat has the same Message-ID, by which a mailbox can tell that it is one."""
    server = MailServer.required()
    connection = EmailBackend(
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password,
        use_tls=server.security == "starttls",
        use_ssl=server.security == "tls",
        timeout=_SECONDS,
    )
    headers = {
        "Message-ID": f"<{key}@{server.sender.rpartition('@')[2]}>",
        "Auto-Submitted": "auto-generated",
    }
    message = EmailMessage(subject, body, f"Moot <{server.sender}>", [to], headers=headers)
    try:
        connection.open()
        connection.send_messages([message])
    except smtplib.SMTPRecipientsRefused as error:
        raise _refused(*next(iter(error.recipients.values()))) from None
    except smtplib.SMTPResponseException as error:
        raise _refused(error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise Undelivered(f"The mail server could not be used: {error}", passing=True) from None
    except ValueError:
        raise Undelivered("The address is not valid.", passing=False) from None
    finally:
        with suppress(OSError):  # The message's fate is known, whatever QUIT is answered.
            connection.close()


def _refused(code: int, reply: bytes | str) -> Undelivered:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return Undelivered(f"The mail server answered {code}: {text}", passing=code < 500)


def _whose(session: Session, reader: User) -> str:
    owner = owner_of(session)
    return "your" if owner == reader else f"{owner.username}’s" if owner else "the"


def _one_line(text: str) -> str:
    return " ".join(text.split())
