from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from moderator.accounts import limits, tokens
from moderator.accounts.limits import ApiRate
from moderator.accounts.models import Attempts
from moot.core.errors import TooMany
from tests.support.people import PASSWORD, is_in, sign_in, twice, works


@pytest.fixture
def wait(monkeypatch):
    def wait(response):
        later = timezone.now() + timedelta(seconds=int(response.headers["Retry-After"]))
        monkeypatch.setattr(timezone, "now", lambda: later)

    return wait


def test_guessing_stops_that_address_and_not_the_accounts_owner(ada, wait):
    codes = [sign_in("Ada", "guess").status_code for _ in range(30)]
    assert codes == [200] * 8 + [429] * 22
    refused = sign_in()
    assert "Too many wrong passwords. Try again in 10 minutes." in refused.text
    assert not is_in(refused.client)
    assert is_in(sign_in(address="192.0.2.1").client)

    wait(refused)
    assert is_in(sign_in().client)


@pytest.mark.parametrize("name", ["ada", "nobody"])
def test_one_account_cannot_be_guessed_from_many_addresses(ada, name):
    codes = [sign_in(name, "guess", f"192.0.2.{n}").status_code for n in range(21)]
    assert codes == [200] * 20 + [429]


def test_many_accounts_cannot_be_guessed_from_one_network(db):
    codes = [sign_in(f"u{n}", "guess", f"2001:db8::{n}").status_code for n in range(51)]
    assert codes == [200] * 50 + [429]


def test_signing_in_rightly_is_not_counted(ada):
    assert all(sign_in().status_code == 302 for _ in range(10))


def test_the_current_password_cannot_be_guessed_from_an_open_browser(ada):
    browser = sign_in().client
    for _ in range(8):
        browser.post("/account/password", twice() | {"current": "guess"})
    assert browser.post("/account/password", twice() | {"current": PASSWORD}).status_code == 429


@pytest.mark.parametrize("path", ["/join?code=x", "/reset?code=x", "/enter?key=x", "/pair?code=x"])
def test_bad_links_are_limited_and_a_good_one_still_works(db, client, path):
    assert {client.get(path).status_code for _ in range(20)} == {403}
    refused = client.get(path)
    assert (refused.status_code, "Too many bad links" in refused.text) == (429, True)
    assert 0 < int(refused.headers["Retry-After"]) <= 600
    assert client.get(tokens.sign_in_link(tokens.owner(), "")).status_code == 302


def test_bad_tokens_are_limited_and_a_good_one_still_works(ada):
    script = Client(headers={"Authorization": "Bearer stale"})
    assert [script.get("/api/sessions").status_code for _ in range(101)] == [401] * 100 + [429]
    assert works(tokens.new_token(ada))


def test_the_api_is_limited_by_user(owner, outsider, settings, monkeypatch, wait):
    settings.MOOT_API_RATE = 3
    monkeypatch.setattr("moderator.accounts.limits._api_rate", ApiRate())
    assert [owner.get("/api/sessions").status_code for _ in range(3)] == [200] * 3

    refused = owner.get("/api/sessions")
    assert refused.status_code == 429
    assert "the limit is 3 a minute" in refused.json()["error"]
    assert not works(tokens.new_token(owner.user))
    assert outsider.get("/api/sessions").status_code == 200
    wait(refused)
    assert owner.get("/api/sessions").status_code == 200


def test_processes_share_the_limit_to_within_a_hundredth_each(ada, settings):
    settings.MOOT_API_RATE, processes, served = 1_000, [ApiRate(), ApiRate()], 0
    for process in processes * 1_000:
        try:
            process.count(ada)
            served += 1
        except TooMany:
            pass
    assert 1_000 <= served <= 1_020


def test_old_counts_are_forgotten(db, django_capture_on_commit_callbacks):
    Attempts.objects.create(key="old", until=timezone.now() - timedelta(hours=1))
    with django_capture_on_commit_callbacks(execute=True):
        limits.BAD_LINKS.count("192.0.2.1")
    assert Attempts.objects.get().key != "old"
