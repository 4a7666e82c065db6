import html
from base64 import b64decode

import pytest

from moderator.accounts.models import Webhook
from moderator.accounts.webhook import set_webhook, webhook

URL = "https://me:hunter2@hooks.example:8443/t0ps3cret?key=k3y"


def test_the_secret_is_shown_once_and_then_only_the_host(owner):
    made = owner.post("/settings/webhook", {"url": URL})

    url, secret = webhook()
    assert url == URL
    assert len(b64decode(secret.removeprefix("whsec_"), validate=True)) == 32
    assert secret in html.unescape(made.text)
    page = owner.get("/settings").text
    assert "hooks.example:8443" in page
    for hidden in ("whsec_", "hunter2", "t0ps3cret", "key=k3y"):
        assert hidden not in page + str(Webhook.objects.values().get())


def test_setting_it_again_makes_a_new_secret_and_removing_it_leaves_none(owner):
    assert set_webhook(URL) != set_webhook(URL) == webhook()[1]
    assert "Set the webhook" in owner.post("/settings/webhook/remove").text
    assert webhook() is None


@pytest.mark.parametrize("url", ["", "example.com", "ftp://a.example", "http://[", "http://a b"])
def test_a_bad_address_is_refused(owner, url):
    assert owner.post("/settings/webhook", {"url": url}).status_code == 422
    assert webhook() is None


def test_under_another_secret_key_there_is_no_webhook(db, settings):
    set_webhook(URL)
    settings.SECRET_KEY = "another"
    assert webhook() is None
