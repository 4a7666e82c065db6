"""What a meeting is likely to cost, before it starts."""

from collections.abc import Iterable, Mapping, Sequence

from moot.core.models import MANUAL, Profile, Usage, estimate_tokens, is_outside
from moot.core.spec import WORDS, SeatSpec, Spec

_TOKENS_A_WORD = 1.4
_INSTRUCTION_TOKENS = 250
_BELIEF_TOKENS = 50
_RATING_TOKENS = 250
_THINKING_TOKENS = {None: 500, "low": 300, "medium": 1_200, "high": 4_000}

SUMMING_UP = (SeatSpec(name="The clerk"),)


def of_stages(
    spec: Spec, profiles: Mapping[str, Profile], stages: Iterable[Sequence[SeatSpec]]
) -> Usage:
    """Each seat hears the stages before its own. Turns run to their length, with no cache hits."""
    total, heard = Usage(), 0
    fixed = _INSTRUCTION_TOKENS + estimate_tokens(spec.question)
    for seats in stages:
        read = fixed + heard
        for seat in seats:
            model, effort = seat.model or spec.model or MANUAL, seat.effort or spec.effort
            written = round(WORDS[seat.length or spec.length or "medium"] * _TOKENS_A_WORD)
            if not is_outside(model):
                profile = profiles[model]
                thought = _THINKING_TOKENS[effort] if effort or profile.thinks else 0
                total += priced(profile, min(read, profile.context), written + thought)
            heard += written
    return total


def of_instruments(spec: Spec, profiles: Mapping[str, Profile]) -> Usage:
    """A belief after each turn and a rating after each round, which each read one round."""
    rating = spec.model, _RATING_TOKENS * (len(spec.seats) + 1)
    ratings = [rating] * (2 if spec.instruments == "full" else 1) * spec.rounds
    return of_beliefs(spec, profiles, spec.seats * spec.rounds) + _probes(spec, profiles, ratings)


def of_beliefs(spec: Spec, profiles: Mapping[str, Profile], turns: Iterable[SeatSpec]) -> Usage:
    return _probes(spec, profiles, [(seat.model or spec.model, _BELIEF_TOKENS) for seat in turns])


def _probes(
    spec: Spec, profiles: Mapping[str, Profile], calls: Iterable[tuple[str | None, int]]
) -> Usage:
    if spec.instruments == "off":
        return Usage()
    said = sum(WORDS[seat.length or spec.length or "medium"] for seat in spec.seats)
    read = _INSTRUCTION_TOKENS + estimate_tokens(spec.question) + round(said * _TOKENS_A_WORD)
    total = Usage()
    for model, written in calls:
        if model and not is_outside(model):
            thought = _THINKING_TOKENS[None] if profiles[model].thinks else 0
            total += priced(profiles[model], read, written + thought)
    return total


def priced(profile: Profile, read: int, written: int, times: int = 1) -> Usage:
    usd = profile.cost(Usage(input_tokens=read, output_tokens=written))
    return Usage(
        input_tokens=read * times,
        output_tokens=written * times,
        usd=usd and usd * times,
        estimated=True,
    )
