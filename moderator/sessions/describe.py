"""The session object of the API and the command line."""

from typing import Any

from moderator.sessions import log
from moderator.sessions.models import Session
from moderator.sessions.streams import broadcaster
from moot.catalog import ENGINE
from moot.core.state import State


def session_object(session: Session, state: State | None = None) -> dict[str, Any]:
    state = state or log.current_state(session)
    described = ENGINE.describe(state)
    for turn in described["turns"]:
        if state.turns[turn["id"]].calling:
            turn["text"] = broadcaster().partial(session.pk, turn["id"], turn["attempt"])
    return {
        "id": str(session.pk),
        "created_at": session.created_at.isoformat(),
        "recording": session.recording,
        **described,
    }
