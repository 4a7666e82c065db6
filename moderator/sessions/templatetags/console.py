"""What the console's templates need beyond the state itself."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.template import Context, Library
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from moderator.sessions.markup import finished_html
from moot.blocks import forms
from moot.catalog import ENGINE
from moot.core import models, prompts, turns, visibility, words
from moot.core.log import SYSTEM
from moot.core.state import State, Turn
from moot.features.decisions import Decision

_DENIED = mark_safe("disabled data-denied")

register = Library()

register.filter("dollars", models.dollars)
register.filter("plain", words.plain)
register.filter("labelled", forms.as_markdown)


def _denied(context: Context, type_: str) -> bool:
    kind, allowed = ENGINE.commands.get(type_), context.get("allowed")
    return kind is not None and allowed is not None and kind.permission not in allowed


def opener(context: Context, path: str, query: Mapping[str, object]) -> SafeString:
    if context.get("in_a_file"):  # There is no server to ask.
        return mark_safe("disabled")
    url = f"{context['console_url']}{path}?{urlencode(query)}"
    return format_html('hx-get="{}" hx-target="#dialog" hx-swap="innerHTML"', url)


@register.simple_tag(takes_context=True)
def command(context: Context, type_: str, **fields: Any) -> SafeString:
    """Attributes that make a button or a form send this command, or hide it from who may not."""
    if _denied(context, type_):
        return _DENIED
    values = json.dumps({"type": type_, **fields})
    return format_html('hx-post="{}commands" hx-vals="{}"', context["console_url"], values)


@register.simple_tag(takes_context=True)
def dialog(context: Context, name: str, **subject: object) -> SafeString:
    """Attributes that make a button open this dialog, or hide it as its namesake command is."""
    if _denied(context, name):
        return _DENIED
    subject |= {"at": moment} if (moment := context.get("moment")) else {}
    return opener(context, f"dialogs/{name}", subject)


@register.simple_tag(takes_context=True)
def live_part(context: Context, element_id: str) -> SafeString:
    """Attributes that keep a part of a dialog up to date while it is open."""
    fetch = (
        'data-live hx-get="{}" hx-trigger="moot:changed" hx-sync="this:queue last" '
        'hx-select="#{} > *" hx-swap="innerHTML"'
    )
    return format_html(fetch, context["request"].get_full_path(), element_id)


@register.simple_tag(takes_context=True)
def swappable(context: Context, element_id: str) -> SafeString:
    """An element's id, and in a page of changes the mark that it replaces its namesake."""
    pattern = 'id="{}" hx-swap-oob="true"' if context.get("oob") else 'id="{}"'
    return format_html(pattern, element_id)


@register.filter
def at(table: Any, key: object) -> Any:
    return table.get(key) if table else None


@register.filter
def body_for(places: dict[str, list[str]], turn: Turn) -> list[str] | None:
    return places.get(f"body:{turn.cue.kind}")


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def percent(share: float | None) -> str:
    return f"{share or 0:.0%}"


@register.filter
def card_for(places: dict[str, list[str]], decision: Decision) -> list[str] | None:
    return places.get(f"card:{decision.subject}")


@register.filter
def aliases(state: State) -> list[tuple[str, str]]:
    return [(name, visibility.alias(state, name)) for name in state.seats]


@register.filter
def roughly(count: int) -> int:
    return round(count, 2 - len(str(count)))


@register.filter
def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(finished_html(text))


@register.filter
def with_names(text: str, state: State) -> str:
    return visibility.with_names(state, text)


@register.filter
def colour(name: str, state: State) -> str:
    return f"seat-{state.seats[name].index}" if name in state.seats else "seat-clerk"


@register.filter
def can_continue(turn: Turn, state: State) -> bool:
    return turns.can_continue(state, turn)


@register.filter
def request_sent(turn: Turn, state: State) -> prompts.Request:
    return prompts.request_for(state, turn)


@register.filter
def current_turn(name: str, state: State) -> Turn | None:
    return next((turn for turn in state.under_way if turn.seat == name), None)


@register.filter
def who(actor: str, viewer: str) -> str:
    """A recording has no viewer of its own."""
    if actor == SYSTEM:
        return "Moot"
    return "You" if actor == viewer else actor if viewer else "The moderator"


@register.filter
def short_model(model: str) -> str:
    if models.is_agent(model):
        return f"outside agent {model.partition('/')[2]}"
    return model.split(":", 1)[-1].rstrip("/").rpartition("/")[2]


@register.filter
def seconds_since(moment: datetime) -> str:
    """Relative, so that the page's timers do not depend on the browser's clock."""
    return f"{(timezone.now() - moment).total_seconds():.1f}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.{seconds < 10:d}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"
