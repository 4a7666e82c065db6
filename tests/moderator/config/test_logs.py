import io
import json
import logging
from contextvars import Context

import pytest
from django.db import OperationalError

from moderator.accounts import actors
from moderator.config.logs import JsonLines, WithoutPaths


@pytest.fixture
def lines():
    handler = logging.StreamHandler(stream := io.StringIO())
    handler.setFormatter(JsonLines())
    handler.addFilter(WithoutPaths())
    logging.root.addHandler(handler)
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    logging.root.removeHandler(handler)


def test_a_crash_names_its_route_place_and_user_but_not_what_it_held(owner, lines, monkeypatch):
    def crash():
        raise KeyError("hush") from OperationalError("disk is full\nDETAIL: hush")

    monkeypatch.setattr("moderator.accounts.endpoints.directory", crash)
    owner.raise_request_exception = False
    (request := Context()).run(actors.begin)
    assert request.run(owner.post, "/settings/endpoints/hush/check?hush").status_code == 500

    [line] = lines()
    assert line["message"] == "A request for /settings/endpoints/<str:name>/check failed."
    assert [(error["type"], error.get("text")) for error in line["errors"]] == [
        ("KeyError", None),
        ("django.db.utils.OperationalError", "disk is full"),
    ]
    assert line["user"] == owner.user.pk
    assert line["errors"][0]["stack"][-1].endswith("in crash")
    assert "hush" not in str(line)


def test_no_message_quotes_an_address_or_an_error(lines):
    daphne, error = logging.getLogger("daphne.server"), ValueError("hush")
    daphne.warning("%s took too long.", "<WebRequest method=GET uri=/enter?key=hush HTTP/1.1>")
    daphne.error("Exception inside application: %s", error, exc_info=error)
    logging.getLogger("moderator.sessions").error("It failed: %s", error, exc_info=error)
    assert len(lines()) == 3
    assert "hush" not in str(lines())
