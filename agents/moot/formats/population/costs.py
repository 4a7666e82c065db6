"""What a run will cost, worked out before the first call. A dear one waits for approval."""

from collections.abc import Mapping
from math import ceil, exp
from typing import NamedTuple

from moot.blocks.estimates import priced
from moot.core.errors import Invalid
from moot.core.feature import Move
from moot.core.models import Profile, Usage, dollars, estimate_tokens
from moot.core.spec import Cap
from moot.core.state import Hold, State
from moot.features.budget import cap_of
from moot.features.decisions import (
    DecisionOpened,
    DecisionWithdrawn,
    decisions,
    next_decision_id,
    pending,
)
from moot.features.quorum import Standing
from moot.formats.population import batches, briefing, casting
from moot.formats.population.design import CROWD, Design
from moot.formats.population.people import Society
from moot.formats.population.timeline import Timeline

COST = "cost"
MAX_CALLS = 8_000  # Each is four events of the log.

_ASK_ABOVE_USD = 1
_ASK_ABOVE_TOKENS = 500_000  # where the price is unknown
_BUYING, _DECLINING, _TALKING = 0.15, 0.45, 0.3  # guesses, as shares of the answers
_LINE_TOKENS = 30  # to tell a persona's day, and its income
_TRAIT_TOKENS = 25  # for a persona that has not been made yet
_ANSWER_TOKENS, _JSON_TOKENS = 8, 12
_THINKING_TOKENS = 500
_SAMPLE = 200  # personas, whose traits stand for all


class Estimate(NamedTuple):
    calls: int
    usage: Usage
    ceiling: Usage  # were every persona asked on every day

    def __str__(self) -> str:
        calls = f"About {self.calls:,} calls and {_in_words(self.usage)}"
        return f"{calls}. If every persona had to be asked every day: {_in_words(self.ceiling)}."


def _in_words(usage: Usage) -> str:
    tokens = f"{round(usage.tokens, 2 - len(str(usage.tokens))):,} tokens"
    if usage.usd is None:
        return f"{tokens}, at an unknown price"
    return f"{tokens}, for {dollars(usage.usd)}" if usage.usd else f"{tokens}, free"


def _asked_daily(design: Design) -> list[float]:
    """The share of the personas to whom something happens, if they were evenly mixed."""
    bought = declined = talking = 0.0
    shares = []
    for _ in range(design.days):
        told = 1 - exp(-talking * design.neighbours * design.talk)
        willing = (1 - bought - declined) * (1 - (1 - design.reach) * (1 - told))
        shares.append(asked := willing + declined * told)
        declined += asked * _DECLINING - declined * told
        bought, talking = bought + asked * _BUYING, asked * _TALKING
    return shares


def estimate(society: Society, profile: Profile, *, thinks: bool = False) -> Estimate:
    design, people = society.design, society.people
    sample = people[:: len(people) // _SAMPLE + 1]
    traits = sum(estimate_tokens(p.segment + p.traits) for p in sample) // max(len(sample), 1)
    each = _LINE_TOKENS + (traits or _TRAIT_TOKENS)
    answer = _JSON_TOKENS if profile.small else _ANSWER_TOKENS
    thought = _THINKING_TOKENS * (thinks or profile.thinks)
    most = batches.batch_size(profile, design.size)

    def total(shares: list[float]) -> tuple[int, Usage]:
        calls, usage = 0, Usage()
        if not (people or design.segments):
            calls, usage = 1, priced(profile, 400, casting.WORDS + thought)
        for variant in design.variants:
            fixed = batches.SYSTEM + batches.TASK + briefing.offer_text(design, variant)
            for asked in filter(None, (ceil(share * design.size) for share in shares)):
                count = ceil(asked / most)
                read = estimate_tokens(fixed) + each * asked // count
                usage += priced(profile, read, answer * asked // count + thought, times=count)
                calls += count
        return calls, usage

    return Estimate(*total(_asked_daily(design)), total([1.0] * design.days)[1])


def estimate_for(state: State) -> Estimate:
    seat = state.seat(CROWD)
    return estimate(state.get(Society), state.profiles[seat.model], thinks=bool(seat.effort))


def within_limits(found: Estimate) -> Estimate:
    if found.calls > MAX_CALLS:
        raise Invalid(
            f"this needs about {found.calls:,} calls, and a session has room for {MAX_CALLS:,}. "
            "Use fewer personas, variants or days, or a model with a longer context",
            ("population",),
        )
    return found


def _proposed(state: State) -> Mapping[str, str | None] | None:
    """None where there is no need to ask.

    Whoever has set a budget has said what they will pay, but cannot say it for other approvers.
    """
    budgeted = cap_of(state) != Cap() and not state.get(Standing).ever_set
    if state.closed or state.get(Timeline).days or budgeted:
        return None
    found = estimate_for(state)
    usd = found.usage.usd
    dear = found.usage.tokens > _ASK_ABOVE_TOKENS if usd is None else usd > _ASK_ABOVE_USD
    return {"estimate": str(found), "model": state.seat(CROWD).model} if dear else None


def agreed(state: State) -> Move | None:
    proposal, waiting = _proposed(state), pending(state, COST)
    if waiting and waiting[0].proposal != proposal:
        return DecisionWithdrawn(decision=waiting[0].id, reason="It no longer applies.")
    if not proposal:
        return None
    ruled = {d.status for d in decisions(state, COST) if d.proposal["model"] == proposal["model"]}
    if "approved" in ruled:
        return None
    if waiting:
        return Hold("waiting", "decision", "The cost is waiting for a decision.")
    if "rejected" in ruled:
        advice = f"To go on, set a budget, or give {CROWD} another model."
        return Hold("paused", "declined", f"The cost was rejected. {advice}")
    return DecisionOpened(
        decision=next_decision_id(state),
        subject=COST,
        title="Approve the cost",
        proposal=dict(proposal),
        editable=False,
        final=True,
    )
