"""For search results, spending, recordings and a session's downloads."""

from django.template import Library
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from moderator.history.recordings import recordings
from moderator.history.spending import Total, first_day
from moderator.history.tables import downloads
from moot.search import Piece

register = Library()

register.filter(downloads)
register.filter(first_day)


@register.filter
def nearest_recording(format_: str) -> str:
    return format_ if format_ in recordings() else "debate"


@register.filter
def with_shares(totals: list[Total]) -> list[tuple[Total, float]]:
    """Each against the largest: in dollars, or where nothing has a cost, in tokens."""
    sizes = [t.usd for t in totals] if any(t.usd for t in totals) else [t.tokens for t in totals]
    return [(total, size / max(sizes)) for total, size in zip(totals, sizes, strict=True)]


@register.filter
def marked(pieces: list[Piece]) -> SafeString:
    parts = (f"<mark>{escape(text)}</mark>" if match else escape(text) for text, match in pieces)
    return mark_safe("".join(parts))
