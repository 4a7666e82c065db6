"""Opening the running server to the home network."""

import os
import threading
from ipaddress import IPv4Address, IPv4Network
from typing import Protocol

import ifaddr
from django.conf import settings

from moderator.accounts.models import PairingCode, PhoneAccess
from moot.core.errors import Conflict, Invalid

_PRIVATE = [IPv4Network(block) for block in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
_VIRTUAL = ("br-", "bridge", "docker", "tun", "utun", "vbox", "veth", "virbr", "vmnet", "wg")

NOT_SERVED = "This server was not started by “moot serve”, so Moot cannot open it to the network."


class Listener(Protocol):
    port: int
    everywhere: bool

    def listen(self, address: str) -> None:
        """Or raise OSError."""

    def stop(self) -> None:
        """And end the connections that came by that address."""


listener: Listener | None = None  # set by `moot serve`

_lock = threading.RLock()
_address: str | None = None


def addresses() -> dict[str, str]:
    """This machine's private addresses, likeliest first, with the names of their adapters."""
    if chosen := os.environ.get("MOOT_PHONE_ADDRESS", "").strip():
        return {chosen: "MOOT_PHONE_ADDRESS"}
    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), rank, ip.ip, adapter.nice_name)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        for rank, block in enumerate(_PRIVATE)
        if isinstance(ip.ip, str) and IPv4Address(ip.ip) in block
    ]
    return {address: name for *_, address, name in sorted(found)}


def origin() -> str | None:
    """Where a phone reaches this process, while it is open."""
    return f"http://{_address}:{listener.port}" if listener and _address else None


def remembered() -> str | None:
    return PhoneAccess.objects.values_list("address", flat=True).first()


def turn_on(address: str) -> None:
    global _address
    if not listener:
        raise Conflict(NOT_SERVED)
    if address not in addresses():
        raise Invalid(f"This computer does not have the address {address[:50]} now.")
    if not _is_one_address(address):
        raise Invalid("MOOT_PHONE_ADDRESS should be one IPv4 address, such as 192.168.1.20.")
    with _lock:
        if address == _address:
            return
        _close()
        try:
            listener.listen(address)
        except OSError as error:
            where = f"{address} port {listener.port}"
            raise Conflict(f"Could not listen on {where}: {error.strerror}.") from None
        _address = address
        settings.ALLOWED_HOSTS.append(address)
        PhoneAccess.objects.update_or_create(pk=1, defaults={"address": address})


def turn_off() -> None:
    with _lock:
        _close()
        PhoneAccess.objects.all().delete()
        PairingCode.objects.all().delete()


def resume() -> None:
    """Only on the address that was chosen: another may be on a network that nobody trusts."""
    if address := remembered():
        turn_on(address)


def _close() -> None:
    global _address
    if listener and _address:
        settings.ALLOWED_HOSTS.remove(_address)
        _address = None
        listener.stop()


def _is_one_address(address: str) -> bool:
    try:
        return not IPv4Address(address).is_unspecified
    except ValueError:
        return False
