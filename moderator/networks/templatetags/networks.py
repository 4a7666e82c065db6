"""For a network's pages, and for the templates of its plugins."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from urllib.parse import urlencode
from zlib import crc32

from django.template import Context, Library
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import get_text_list

from moderator.networks.rows import some_of
from moderator.networks.spec import Reach

_COLOURS = 12

register = Library()


@register.simple_tag(takes_context=True)
def act(context: Context, action: str, /, *, then: str | None = None, **fields: Any) -> SafeString:
    """Attributes that make a form or a button call a plugin's action, with these fields too.

    With `then`, such as "?thread={id}", the plugin's tab is opened afterwards. Each `{key}` is
    filled in from the action's answer.
    """
    url = reverse("network_action", args=[context["network"].slug, action])
    url += "" if then is None else f"?{urlencode({'then': then})}"
    values = json.dumps({name: value for name, value in fields.items() if value is not None})
    return format_html('hx-post="{}" hx-vals="{}" hx-sync="this:drop"', url, values)


@register.filter
def hue(name: str | None) -> str:
    """The class that gives a member its colour."""
    return f"seat-{crc32(name.encode()) % _COLOURS}" if name else "seat-clerk"


@register.filter
def when(moment: datetime | str) -> SafeString:
    """The page's script puts it in the reader's time zone."""
    at = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    shown = f"{at.day} {at:%b %H:%M} UTC"
    return format_html('<time datetime="{}" data-local>{}</time>', at.isoformat(), shown)


@register.filter
def some(names: Iterable[str]) -> str:
    return str(get_text_list(some_of(names), "and"))


@register.filter
def groups_in(reach: Reach) -> tuple[str, ...]:
    return () if isinstance(reach, bool) else reach


@register.filter
def whom(reach: Reach) -> str:
    if not reach or reach is True:
        return "everyone" if reach else "nobody"
    return f"{', '.join(reach)} and the moderator"
