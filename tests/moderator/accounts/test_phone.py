"""With a stand-in for the listening socket. `browser/test_phone.py` has the real one."""

import re
from datetime import timedelta
from unittest.mock import Mock

import ifaddr
import pytest
from django.test import Client
from django.utils import timezone

from moderator.accounts import devices, phone
from moderator.accounts.models import Device, PairingCode
from moot.core.errors import Invalid
from tests.support.environment import PHONE_ADDRESS

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile Safari/604.1"
ON = "/settings/phone/on", {"address": PHONE_ADDRESS}


@pytest.fixture
def listener(db, monkeypatch, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    monkeypatch.setattr(phone, "listener", Mock(port=8000, everywhere=False))
    monkeypatch.setattr(phone, "_address", None)
    return phone.listener


@pytest.fixture
def link(owner, listener):
    return re.search(r"/pair\?code=[\w-]+", owner.post(*ON).text)[0]


@pytest.fixture
def device(link):
    client = Client(headers={"User-Agent": IPHONE})
    assert client.post(link).headers["Location"] == "/inbox"
    return client


@pytest.fixture
def adapters(monkeypatch):
    def having(**addresses):
        found = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in addresses.items()]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)
        monkeypatch.delenv("MOOT_PHONE_ADDRESS", raising=False)

    return having


def test_only_private_addresses_are_offered_likeliest_first(owner, listener, adapters):
    adapters(lo="127.0.0.1", wan="203.0.113.5", six=("fe80::1", 0, 0))
    assert "no address on a private network" in owner.get("/settings/phone").text

    adapters(docker0="172.17.0.1", eth0="10.0.0.4", wlan0="192.168.1.20", wan="203.0.113.5")
    offered = re.findall(r'<option value="(.*?)"', owner.get("/settings/phone").text)
    assert offered == ["192.168.1.20", "10.0.0.4", "172.17.0.1"]
    assert owner.post(ON[0], {"address": "203.0.113.5"}).status_code == 422
    listener.listen.assert_not_called()


@pytest.mark.parametrize("address", ["0.0.0.0", "*", "laptop.local"])
def test_the_override_must_be_one_address(owner, listener, monkeypatch, address):
    monkeypatch.setenv("MOOT_PHONE_ADDRESS", address)
    assert "one IPv4 address" in owner.post(ON[0], {"address": address}).text


def test_another_kind_of_server_says_that_it_cannot_open(owner):
    assert "was not started by" in owner.get("/settings/phone").text
    assert owner.post(*ON).status_code == 409


def test_a_port_in_use_is_reported_and_nothing_is_remembered(owner, listener):
    listener.listen.side_effect = OSError(98, "Address already in use")
    assert owner.post(*ON).text.endswith("port 8000: Address already in use.")
    assert (phone.origin(), phone.remembered()) == (None, None)


def test_the_host_and_the_code_work_only_while_it_is_on(owner, link, client):
    there = {"Host": f"{PHONE_ADDRESS}:8000"}
    assert client.get(link, headers=there).status_code == 200
    owner.post("/settings/phone/off")
    assert client.get(link, headers=there).status_code == 400
    assert client.post(link).status_code == 403
    assert owner.post("/settings/phone/codes").status_code == 409


def test_a_restart_on_another_network_stays_closed(owner, link, adapters, monkeypatch):
    monkeypatch.setattr(phone, "_address", None)
    adapters(wlan0="10.0.0.4")
    with pytest.raises(Invalid, match="does not have the address"):
        phone.resume()
    assert "is not listening there now" in owner.get("/settings/phone").text


def test_a_preview_leaves_the_code_and_a_use_spends_it(link, client):
    assert client.head(link).status_code == client.get(link).status_code == 200
    assert client.get("/inbox").status_code == 302
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    assert [Client().post(link).status_code for _ in range(2)] == [302, 403]


def test_two_uses_that_both_found_the_code_give_one_device(link, monkeypatch):
    found = PairingCode.objects.get()
    monkeypatch.setattr(devices, "find_code", lambda code: found)
    assert [Client().post(link).status_code for _ in range(2)] == [302, 403]
    assert Device.objects.count() == 1


def test_a_wrong_replaced_or_expired_code_is_refused(owner, link, client):
    newer = re.search(r"/pair\?code=[\w-]+", owner.post("/settings/phone/codes").text)[0]
    assert {client.post(url).status_code for url in (link, "/pair", "/pair?code=%00")} == {403}
    PairingCode.objects.update(expires_at=timezone.now())
    assert client.post(newer).status_code == 403


def test_a_device_is_its_user_but_no_administrator(device, owner, start):
    assert device.get(start().get_absolute_url()).status_code == 200
    assert "/settings" not in device.get("/inbox").text
    assert device.get("/settings").status_code == 404
    for path in ("endpoints", "webhook", "phone/codes", "phone/off", "phone/devices/1/revoke"):
        assert device.post(f"/settings/{path}").status_code == 404
    assert owner.get("/settings").status_code == 200


def test_a_device_is_listed_seen_and_revoked(device, owner):
    Device.objects.update(seen_at=(earlier := timezone.now() - timedelta(hours=1)))
    device.get("/inbox/pulse")
    assert Device.objects.get().seen_at > earlier
    assert "Safari on iPhone" in owner.get("/settings/phone").text

    owner.post(f"/settings/phone/devices/{Device.objects.get().pk}/revoke")

    assert device.get("/inbox").headers["Location"].startswith("/sign-in")
