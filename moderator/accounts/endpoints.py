"""The providers that this installation can reach, from the environment and the settings page."""

import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from moderator.accounts.addresses import check_address
from moderator.accounts.caps import note_prices
from moderator.accounts.credentials import check_key
from moderator.accounts.encryption import decrypt, encrypt
from moderator.accounts.models import DefaultModel, Endpoint, User
from moderator.accounts.remote_agents import remote_agents
from moot.core.errors import Invalid
from moot.core.models import Profile
from moot.providers import a2a, hub
from moot.providers.base import Connection
from moot.providers.directory import HOSTED_URLS, RESERVED, Directory, from_environment, kind_of


class _Noting(Directory):
    def profiles(self, models: Iterable[str]) -> dict[str, Profile]:
        note_prices(found := super().profiles(models))
        return found


def directory() -> Directory:
    """Where both name a provider, the settings page wins."""
    found = {connection.name: connection for connection in from_environment(os.environ)}
    for endpoint in Endpoint.objects.order_by("pk"):
        name = endpoint.name
        url = endpoint.base_url
        if name in HOSTED_URLS:
            url = url or os.environ.get(f"{name.upper()}_BASE_URL", "").strip()
        key = decrypt(endpoint.encrypted_key)
        found[name] = Connection(
            name, kind_of(name, url), url or HOSTED_URLS[name], key, "settings"
        )
    if agents := tuple(remote_agents().values()):
        found[a2a.NAME] = Connection(a2a.NAME, "a2a", source="settings", agents=agents)
    connections = sorted(found.values(), key=lambda connection: connection.name in RESERVED)
    return _Noting(connections, dict(DefaultModel.objects.values_list("connection", "model_id")))


def is_built_in(model: str) -> bool:
    return model.startswith("local:")


def barred_model(user: User, model: str) -> str | None:
    """Why they may not use it. Naming a built-in model downloads it, or loads a folder."""
    if user.is_superuser or not is_built_in(model):
        return None
    model_id = model.removeprefix("local:")
    offered = any(offer.id == model_id and hub.locate(offer.id) for offer in hub.OFFERS)
    if offered or DefaultModel.objects.filter(connection="local", model_id=model_id).exists():
        return None
    return f"{model} is not set up on this server. Choose another model, or ask an administrator."


def check_models(user: User, models: Iterable[str]) -> None:
    for model in models:
        if problem := barred_model(user, model):
            raise Invalid(problem)


def save_endpoint(name: str, base_url: str, key: str) -> Endpoint:
    name, base_url, key = "-".join(name.lower().split()), base_url.strip(), key.strip()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) or name in RESERVED:
        raise Invalid(f"The name takes letters, digits and dashes, and not {', '.join(RESERVED)}.")
    check_key(key)
    if base_url or name not in HOSTED_URLS:
        base_url = _checked_url(base_url)
    elif not key:
        raise Invalid("Paste the API key.")
    fields = {"base_url": base_url, "encrypted_key": encrypt(key)}
    return Endpoint.objects.update_or_create(name=name, defaults=fields)[0]


def remove_endpoint(name: str) -> None:
    Endpoint.objects.filter(name=name).delete()
    DefaultModel.objects.filter(connection=name).delete()


def choose_default(connection: str, model_id: str) -> None:
    if not 0 < len(model_id) <= 250 or not model_id.isprintable():
        raise Invalid("Choose a model.")
    DefaultModel.objects.update_or_create(connection=connection, defaults={"model_id": model_id})


def _checked_url(url: str) -> str:
    check_address(url, like="http://localhost:1234/v1", longest=500)
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query:
        raise Invalid("Put the key in its own field, not in the address.")
    return url.rstrip("/").removesuffix("/chat/completions")
