"""A page of someone's sessions."""

from urllib.parse import urlencode

from django.db.models import Q

from moderator.accounts.models import User
from moderator.sessions.access import visible_sessions
from moderator.sessions.models import Session
from moot.core.errors import Invalid

SESSIONS_A_PAGE = 50
MAX_QUERY = 300


def find_sessions(user: User, query: str, offset: int) -> tuple[list[Session], str | None]:
    """The page, and the query string of the next one if there is one."""
    if len(query) > MAX_QUERY:
        raise Invalid(f"a search may be at most {MAX_QUERY} characters", ("q",))
    sessions = visible_sessions(user)
    for word in query.replace("\0", " ").split():
        sessions = sessions.filter(
            Q(title__icontains=word) | Q(question__icontains=word) | Q(outcome__icontains=word)
        )
    end = offset + SESSIONS_A_PAGE
    found = list(sessions[offset : end + 1])
    more = urlencode({"q": query, "offset": end}) if len(found) > SESSIONS_A_PAGE else None
    return found[:SESSIONS_A_PAGE], more
