"""Prices and context sizes from the offline genai-prices table."""

from typing import Any

from moot.core.models import SMALLEST_CONTEXT, Price, Profile

_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


def listed_profile(model_id: str, fallback: Profile, **provider: str) -> Profile:
    """`provider` is genai-prices' `provider_id` or `provider_api_url`."""
    import genai_prices

    try:
        found = genai_prices.calc_price(genai_prices.Usage(), model_id, **provider)  # type: ignore[call-overload]
    except LookupError:
        return fallback
    rates = {name: getattr(found.model_price, key, None) for name, key in _RATES.items()}
    starts = {0, *(tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ()))}
    known = rates["input"] is not None and rates["output"] is not None
    prices = [
        Price.model_validate({"above": start, **{k: _at(v, start) for k, v in rates.items()}})
        for start in (sorted(starts) if known else ())
    ]
    context = max(found.model.context_window or fallback.context, SMALLEST_CONTEXT)
    return Profile(context=context, prices=tuple(prices), thinks=fallback.thinks)


def _at(rate: Any, start: int) -> float | None:
    if not hasattr(rate, "tiers"):
        return None if rate is None else float(rate)
    return float([rate.base, *(tier.price for tier in rate.tiers if tier.start <= start)][-1])
