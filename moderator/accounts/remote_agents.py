"""The A2A agents that an administrator has added."""

import json
import re
from urllib.parse import urlsplit

from moderator.accounts.addresses import check_address
from moderator.accounts.credentials import check_key
from moderator.accounts.encryption import decrypt, encrypt
from moderator.accounts.models import RemoteAgent
from moot.core.errors import Conflict, Invalid
from moot.providers import a2a
from moot.providers.base import Connection

MOST = 100


def remote_agents() -> dict[str, Connection]:
    """By name. One that was stored under another secret key has no address."""
    found = {}
    for row in RemoteAgent.objects.order_by("name"):
        url, key = json.loads(decrypt(row.encrypted_access) or '["", ""]')
        found[row.name] = Connection(f"{a2a.NAME}:{row.name}", "a2a", url, key, "settings")
    return found


def save_agent(name: str, url: str, key: str) -> None:
    """It replaces one of the same name, key and all, so an old key never goes to a new address."""
    name, url, key = "-".join(name.lower().split()), url.strip(), key.strip()
    if not a2a.sdk_installed():
        raise Conflict(a2a.NO_SDK)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise Invalid("The name takes up to 40 letters, digits and dashes.")
    check_key(key)
    check_address(url, like="https://agent.example.com", longest=500)
    if "@" in urlsplit(url).netloc or re.search("[?#]", url):
        raise Invalid("Put the key in its own field, and end the address before any ? or #.")
    if RemoteAgent.objects.exclude(name=name).count() >= MOST:
        raise Conflict(f"There are already {MOST} agents. Remove one first.")
    access = encrypt(json.dumps([url.rstrip("/"), key]))
    RemoteAgent.objects.update_or_create(name=name, defaults={"encrypted_access": access})


def remove_agent(name: str) -> None:
    RemoteAgent.objects.filter(name=name).delete()
