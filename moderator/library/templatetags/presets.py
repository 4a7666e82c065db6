"""Presets for the home page, whose own app knows nothing of the library."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest
from django.template import Library

from moderator.accounts.tokens import signed_in
from moderator.library.models import Preset
from moderator.library.owned import by_name
from moot.catalog import ENGINE
from moot.core.models import dollars

register = Library()


@register.simple_tag
def presets_of(request: HttpRequest) -> list[Preset]:
    return by_name(Preset, signed_in(request))


@register.simple_tag
def chosen_preset(request: HttpRequest, format_: str) -> Preset | None:
    wanted = request.GET.get("preset")
    own = presets_of(request) if wanted else []
    return next((p for p in own if (str(p.pk), p.line_up["format"]) == (wanted, format_)), None)


@register.filter
def format_title(line_up: dict[str, Any]) -> str:
    """Empty if the format is no longer installed."""
    format_ = ENGINE.formats.get(line_up["format"])
    return format_.title if format_ else ""


@register.filter
def settings_in(line_up: dict[str, Any]) -> list[str]:
    return list(_flat({k: v for k, v in line_up.items() if k not in ("format", "seats")}))


def _flat(keys: dict[str, Any], within: str = "") -> Iterator[str]:
    for key, value in keys.items():
        name = within + key.replace("_", " ")
        if isinstance(value, dict):
            yield from _flat(value, f"{name} ")
        elif isinstance(value, list):
            yield f"{name}: {', '.join(map(str, value)) or 'none'}"
        elif name == "budget usd":
            yield f"budget: {dollars(value)}"
        else:
            yield f"{name}: {('no', 'yes')[value] if isinstance(value, bool) else value}"
