import pytest
from django.test import Client

from moderator.accounts import tokens
from moderator.accounts.models import User
from moderator.sessions.submit import line_up, open_session
from moot.catalog import ENGINE
from tests.support.jobs import run_jobs


def _client(user):
    client = Client(headers={"Authorization": f"Bearer {tokens.new_token(user)}"})
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def owner(db):
    return _client(tokens.owner())


@pytest.fixture
def outsider(db):
    return _client(User.objects.create(username="outsider"))


@pytest.fixture
def keyed(provider, monkeypatch):
    """This process has the provider's key."""
    for name, value in provider.environment.items():
        monkeypatch.setenv(name, value)
    return provider


@pytest.fixture
def start(owner, keyed):
    def start(**spec):
        defaults = {"question": "Should we build the tram?", "instruments": "off"}
        spec = ENGINE.parse_spec(defaults | spec)
        return open_session(line_up(spec), actor=owner.user)

    return start


@pytest.fixture
def concluded(start, keyed):
    session = start(rounds=2)
    keyed.answer_all()
    run_jobs()
    session.refresh_from_db()
    return session
