from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from typer.testing import CliRunner

from moderator.accounts import devices, tokens
from moderator.accounts.models import ApiToken, User
from moderator.cli import app, startup
from tests.support.people import PASSWORD, is_in, shown_once, sign_in, twice, works


def test_a_token_is_named_shown_once_and_revoked_only_by_its_user(ada, outsider):
    browser = sign_in().client
    assert browser.post("/account/tokens", {"name": " "}).status_code == 422
    token = shown_once(browser.post("/account/tokens", {"name": "Nightly"}))
    page, revoke = (
        browser.get("/account").text,
        f"/account/tokens/{ada.apitoken_set.get().pk}/revoke",
    )
    assert ("<strong>Nightly<" in page, token in page) == (True, False)

    assert outsider.post(revoke).status_code == 404
    assert works(token)
    assert "· last used" in browser.get("/account").text
    browser.post(revoke)
    assert not works(token)


def test_use_is_noted_once_a_minute(ada):
    token = tokens.new_token(ada)

    def writes():
        with CaptureQueriesContext(connection) as queries:
            tokens.user_with_token(token)
        return sum(query["sql"].startswith("UPDATE") for query in queries)

    assert [writes(), writes()] == [1, 0]
    ApiToken.objects.update(used_at=ApiToken.objects.get().used_at - timedelta(minutes=2))
    assert writes() == 1


def test_the_email_changes_and_nothing_else_does(ada):
    browser = sign_in().client
    assert browser.post("/account/email", {"email": "nobody"}).status_code == 422
    browser.post("/account/email", {"email": "a@example.com", "username": "moot", "cap_usd": 9})
    assert User.objects.values_list("username", "email").get() == ("ada", "a@example.com")


def test_changing_a_password_needs_the_old_one_and_signs_others_out(ada):
    here, elsewhere, new = sign_in().client, sign_in().client, twice("nine blue buses")
    assert "not your current" in here.post("/account/password", new).text
    here.post("/account/password", new | {"current": PASSWORD})

    assert (is_in(here), is_in(elsewhere)) == (True, False)
    assert is_in(sign_in(password="nine blue buses").client)


def test_the_owner_is_asked_for_no_password_but_may_set_one(owner, client):
    assert 'type="password"' not in client.get("/sign-in").text
    owner.post("/account/password", twice())
    assert 'type="password"' in client.get("/sign-in").text
    assert is_in(sign_in("owner").client)


def test_a_paired_phone_cannot_give_itself_another_way_in(owner):
    phone = Client().post(f"/pair?code={devices.new_code(owner.user)[1]}").client
    form = twice() | {"name": "Mine", "email": "a@example.com"}
    for part in ("tokens", "password", "email"):
        assert phone.post(f"/account/{part}", form).status_code == 409
    assert "paired device" in phone.get("/account").text


@pytest.fixture
def moot_command(db, monkeypatch):
    monkeypatch.setattr(startup, "set_up", lambda: None)
    return lambda *words: CliRunner().invoke(app, words)


def test_a_fresh_server_is_set_up_from_a_terminal(moot_command, settings, client):
    settings.MOOT_PUBLIC_URL = "https://moot.example"
    link = moot_command("invite", "--admin").stdout.strip()
    assert link.startswith("https://moot.example/join?")
    assert moot_command("link").stdout.startswith("https://moot.example/enter?")
    client.post(link, {"username": "ada"} | twice())
    assert client.get("/team").status_code == 200

    token = moot_command("token", "--user", "ada", "--name", "Backups").stdout.strip()
    assert tokens.user_with_token(token).apitoken_set.get().name == "Backups"
    assert tokens.user_with_token(token).username == "ada"
    assert 'value="ada"' in client.get(moot_command("invite", "--reset", "ada").stdout.strip()).text
    refused = moot_command("token", "--user", "nobody")
    assert (refused.exit_code, refused.stdout) == (2, "")
