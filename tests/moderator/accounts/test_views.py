from datetime import timedelta

import pytest

from moderator.accounts import endpoints, tokens
from moderator.accounts.models import ApiToken, Endpoint
from tests.support.jobs import run_jobs
from tests.support.provider import KEY


def add(owner, provider, key=KEY):
    form = {"name": "Studio", "base_url": f"{provider.url}/v1/", "key": key}
    return owner.post("/settings/endpoints", form)


def test_the_link_signs_the_owner_in_until_it_is_old(db, client, monkeypatch):
    link = tokens.sign_in_link(tokens.owner(), "")
    assert client.get(link + "x").status_code == 403
    assert client.get(link, follow=True).redirect_chain == [("/", 302)]

    client.logout()
    monkeypatch.setattr(tokens, "LINK_LIFETIME", timedelta(seconds=-1))
    assert client.get(link).status_code == 403


def test_a_token_is_not_stored(db):
    token = tokens.new_token(tokens.owner())
    assert token not in str(list(ApiToken.objects.values()))
    assert tokens.user_with_token(token) == tokens.owner()


def test_an_added_endpoint_is_tested_listed_and_used(owner, provider):
    add(owner, provider)
    assert f"studio:{provider.model_id}" in owner.post("/settings/endpoints/studio/check").text

    owner.post("/sessions/start", {"question": "Tram?", "rounds": 1})
    provider.answer_all()
    run_jobs()
    assert [call.headers["Authorization"] for call in provider.calls] == [f"Bearer {KEY}"] * 6


def test_a_key_is_encrypted_and_never_shown(owner, provider):
    add(owner, provider, key="sk-wrong-0123456789")
    checkup = owner.post("/settings/endpoints/studio/check").text

    assert "rejected the API key" in checkup
    assert "sk-wrong" not in checkup + owner.get("/settings").text
    assert "sk-wrong" not in str(list(Endpoint.objects.values()))


def test_the_chosen_model_is_the_default_until_its_endpoint_is_removed(owner, provider):
    add(owner, provider)
    owner.post("/settings/endpoints/studio/choose", {"model": "studio:another"})
    assert endpoints.directory().defaults() == ["studio:another"]

    owner.post("/settings/endpoints/studio/remove")
    assert endpoints.directory().defaults() == []


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"name": "local", "base_url": "http://127.0.0.1/v1"}, "The name takes"),
        ({"name": "box", "base_url": "file:///models"}, "should look like"),
        ({"name": "box", "base_url": "http://me:secret@127.0.0.1/v1"}, "in its own field"),
        ({"name": "openai", "key": "sk-one two"}, "a space"),
        ({"name": "openai"}, "Paste the API key"),
    ],
)
def test_a_bad_endpoint_is_refused_with_its_cause(owner, form, message):
    response = owner.post("/settings/endpoints", form)
    assert (response.status_code, Endpoint.objects.count()) == (422, 0)
    assert message in response.text


def test_the_settings_name_the_mode(owner):
    assert "Embedded" in owner.get("/settings").text
