"""Opening a passage from a template."""

from urllib.parse import urlencode

from django.template import Context, Library
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = Library()

_QUOTE_LENGTH = 600  # It travels in a URL.


@register.simple_tag(takes_context=True)
def passage(context: Context, *label: object, **query: str) -> SafeString:
    """Attributes that make a button open a passage: `S1.12`, or `S1` and `12`."""
    if context.get("in_a_file"):
        return mark_safe("disabled")
    short = {key: value for key, value in query.items() if 0 < len(value) <= _QUOTE_LENGTH}
    url = f"{context['console_url']}evidence/{'.'.join(map(str, label))}?{urlencode(short)}"
    return format_html('hx-get="{}" hx-target="#dialog" hx-swap="innerHTML"', url)
