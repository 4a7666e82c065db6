"""Opening a passage from a template."""

from django.template import Context, Library
from django.utils.safestring import SafeString

from moderator.sessions.templatetags.console import opener

register = Library()

_QUOTE_LENGTH = 600  # It travels in a URL.


@register.simple_tag(takes_context=True)
def passage(context: Context, *label: object, **query: str) -> SafeString:
    """Attributes that make a button open a passage: `S1.12`, or `S1` and `12`."""
    short = {key: value for key, value in query.items() if 0 < len(value) <= _QUOTE_LENGTH}
    return opener(context, f"evidence/{'.'.join(map(str, label))}", short)
