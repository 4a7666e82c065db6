"""Bringing an exported session back. It gets a new id, and starts no work."""

from importlib.resources import files

from django.utils import timezone

from moderator.accounts.models import User
from moderator.sessions.access import visible_sessions
from moderator.sessions.models import Session
from moderator.sessions.submit import create
from moot import archive


def import_session(data: bytes, *, owner: User, recording: bool = False) -> Session:
    return create(
        archive.restore(data, now=timezone.now()), owner=owner, copied=True, recording=recording
    )


def open_recording(user: User) -> Session:
    """The user's copy of the recorded debate that ships with Moot."""
    if existing := visible_sessions(user).filter(recording=True).first():
        return existing
    data = files("moot").joinpath("examples/recording.json").read_bytes()
    return import_session(data, owner=user, recording=True)
