"""What a debate is likely to cost, before it starts."""

from collections.abc import Mapping

from moot.core.models import MANUAL, Profile, Usage, estimate_tokens
from moot.core.spec import WORDS, Spec

_TOKENS_A_WORD = 1.4
_INSTRUCTION_TOKENS = 250
_THINKING_TOKENS = {None: 500, "low": 300, "medium": 1_200, "high": 4_000}


def estimate(spec: Spec, profiles: Mapping[str, Profile]) -> Usage:
    """Assumes every round is used, turns run to their length, and no cache hits."""
    total, heard = Usage(), 0
    fixed = _INSTRUCTION_TOKENS + estimate_tokens(spec.question)
    speakers = [(seat.model, seat.length, seat.effort) for seat in spec.seats]
    for number, (model, length, effort) in enumerate([*speakers * spec.rounds, (None, None, None)]):
        model, effort = model or spec.model or MANUAL, effort or spec.effort
        written = round(WORDS[length or spec.length or "medium"] * _TOKENS_A_WORD)
        if model != MANUAL:
            profile = profiles[model]
            thought = _THINKING_TOKENS[effort] if effort or profile.thinks else 0
            read = min(fixed + (heard if number >= len(speakers) else 0), profile.context)
            call = Usage(input_tokens=read, output_tokens=written + thought, estimated=True)
            total += call.model_copy(update={"usd": profile.cost(call)})
        heard += written
    return total
