"""What the templates of a session need, on the console, in a replay and in a report alike."""

from collections import defaultdict
from typing import Any

from moderator.accounts.webhook import webhook
from moderator.sessions.models import Session
from moot.catalog import ENGINE
from moot.core.spec import MAX_SEATS
from moot.core.state import State


def scene(
    session: Session, state: State, *, viewer: str, can_moderate: bool = False
) -> dict[str, Any]:
    """It names no feature: each brings its templates, by the place where they go."""
    places: dict[str, list[str]] = defaultdict(list)
    views: dict[str, Any] = {}
    for feature in ENGINE.features(state):
        views |= feature.view(state)
        for place, template in feature.templates.items():
            places[place].append(template)
    fixed_seats = ENGINE.formats[state.spec.format].fixed_seats
    return views | {
        "has_webhook": lambda: webhook() is not None,
        "session": session,
        "console_url": session.get_absolute_url(),
        "state": state,
        "described": ENGINE.describe(state),
        "rows": ENGINE.transcript(state),
        "needs": lambda: ENGINE.needs(state),
        "places": dict(places),
        "viewer": "" if session.recording else viewer,
        "can_moderate": can_moderate,
        "table_full": fixed_seats or len(state.seats) >= MAX_SEATS,
    }
