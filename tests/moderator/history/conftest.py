import pytest

from moderator.sessions.submit import create
from moot.core.engine import Change


@pytest.fixture
def keep(owner):
    """Store what a `Table` has played, as a session of its own."""

    def keep(table, client=owner):
        return create(Change(table.state, table.records), owner=client.user)

    return keep


@pytest.fixture
def send(owner):
    def send(session, type_, **fields):
        url = f"/api/sessions/{session.pk}/commands"
        response = owner.post(url, {"type": type_} | fields, content_type="application/json")
        assert response.status_code == 200, response.text

    return send


@pytest.fixture
def found(owner):
    """The titles that a search lists."""

    def found(client=owner, **filters):
        return [item["title"] for item in client.get("/api/sessions", filters).json()["items"]]

    return found
