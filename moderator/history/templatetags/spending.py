"""What the page of spending needs."""

from django.template import Library

from moderator.history.spending import Total, first_day

register = Library()

register.filter("first_day", first_day)


@register.filter
def with_shares(totals: list[Total]) -> list[tuple[Total, float]]:
    """Each against the largest: in dollars, or where nothing has a cost, in tokens."""
    sizes = [t.usd for t in totals] if any(t.usd for t in totals) else [t.tokens for t in totals]
    return [(total, size / max(sizes)) for total, size in zip(totals, sizes, strict=True)]
