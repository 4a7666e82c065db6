"""A hard cap: each call reserves the most that it could use before it starts."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.calls import CallEnded, CallRepeated
from moot.core.cues import Call
from moot.core.drafts import Draft
from moot.core.errors import Invalid
from moot.core.feature import Due, Feature
from moot.core.log import Command, Event
from moot.core.models import Usage, dollars, is_outside
from moot.core.spec import Cap
from moot.core.state import Action, Hold, State

_NO_CAP = Cap()
_SUGGESTED_TOKENS = 200_000  # enough for an ordinary debate


@dataclass(frozen=True)
class Ledger:
    cap: Cap | None = None
    priced: float = 0.0
    unpriced: tuple[tuple[str, Usage], ...] = ()  # by model; they count once it has a price
    barred: str = ""  # why the server lets no call start, whatever the session's own cap


def barred(state: State) -> str:
    return state.get(Ledger).barred


def cap_of(state: State) -> Cap:
    return state.get(Ledger).cap or state.spec.budget or _NO_CAP


def _known_usd(state: State) -> float:
    """What was spent on the models that have a price."""
    ledger = state.get(Ledger)
    late = sum(state.profiles[model].cost(usage) or 0 for model, usage in ledger.unpriced)
    return ledger.priced + late


def _cost_unknown(state: State) -> bool:
    """Before the first call too, or a model with no price would seem to be free."""
    used = dict(state.get(Ledger).unpriced) if state.usage.tokens else state.profiles
    return any(not state.profiles[model].prices for model in used)


def _in_words(cap: Cap) -> str:
    tokens = None if cap.tokens is None else f"{cap.tokens:,} tokens"
    usd = None if cap.usd is None else dollars(cap.usd)
    return " and ".join(limit for limit in (tokens, usd) if limit)


class BudgetSet(Event):
    type: Literal["budget_set"] = "budget_set"
    cap: Cap

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Ledger), cap=self.cap))

    def action(self, state: State) -> Action:
        limits = _in_words(self.cap)
        return Action(f"set the budget to {limits}" if limits else "removed the budget")


class CallsBarred(Event):
    """A limit outside the session, such as its owner's monthly cap, has been reached."""

    type: Literal["calls_barred"] = "calls_barred"
    reason: str

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Ledger), barred=self.reason))


class CallsAllowed(Event):
    type: Literal["calls_allowed"] = "calls_allowed"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Ledger), barred=""))


class SetBudget(Command, Cap):
    """A limit that is left out stays as it is; null removes it."""

    type: Literal["set_budget"] = "set_budget"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if not (limits := self.model_dump(exclude_unset=True, exclude={"type"})):
            raise Invalid("give tokens, usd or both")
        cap = cap_of(state).model_copy(update=limits)
        return [] if cap == cap_of(state) else [BudgetSet(cap=cap)]


def _shortfall(state: State, cap: Cap, calls: list[Call]) -> str | None:
    tokens = state.usage.tokens + sum(call.input_estimate + call.max_tokens for call in calls)
    if cap.tokens is not None and tokens > cap.tokens:
        return f"{tokens:,} tokens, past the budget of {cap.tokens:,}"
    usd = _known_usd(state) + sum(
        state.profiles[c.model].most_it_costs(c.input_estimate, c.max_tokens, c.searches) or 0
        for c in calls
    )
    if cap.usd is not None and usd > cap.usd:
        return f"{dollars(usd)}, past the budget of {dollars(cap.usd)}"
    return None


def _suggested(state: State) -> Cap:
    """A cap that would let the session go on, where this one holds it."""
    cap = cap_of(state)
    tokens, usd = cap.tokens, cap.usd
    if state.hold.cause == "price":
        tokens = round(state.usage.tokens + _SUGGESTED_TOKENS, -3)
    elif state.hold.cause == "budget":
        largest = max((turn.call.max_tokens for turn in state.turns.values()), default=0)
        tokens = None if tokens is None else round(2 * tokens + 10 * largest + 10_000, -3)
        usd = None if usd is None else 2 * usd + 0.5
    return cap.model_copy(update={"tokens": tokens, "usd": usd})


class Budget(Feature):
    events = (BudgetSet, CallsBarred, CallsAllowed)
    commands = (SetBudget,)
    templates = {
        "panel": "features/budget/panel.html",
        "notice": "features/budget/notice.html",
        "dialog:budget": "features/budget/budget.html",
        "dialog:price": "features/budget/price.html",
    }

    def observe(self, state: State, event: Event) -> State:
        if not isinstance(event, CallEnded):
            return state
        ledger = state.get(Ledger)
        if event.usage.usd is not None:
            return state.put(replace(ledger, priced=ledger.priced + event.usage.usd))
        model, totals = state.call(event.turn).call.model, dict(ledger.unpriced)
        totals[model] = totals.get(model, Usage()) + event.usage
        return state.put(replace(ledger, unpriced=tuple(totals.items())))

    def hold(self, state: State, due: Due) -> Hold | None:
        match due:
            case Draft():
                call = due.call
            case CallRepeated():
                call = state.call(due.turn).call
            case _:
                return None
        cap = cap_of(state)
        if is_outside(call.model) or (cap == _NO_CAP and not barred(state)):
            return None
        in_flight = [turn.call for turn in state.open_calls if turn.calling]
        if barred(state):
            return Hold("running") if in_flight else Hold("paused", "barred", barred(state))
        if cap.tokens is None and not state.profiles[call.model].prices:
            reason = (
                f"The price of {call.model} is unknown, so a budget in dollars cannot be kept. "
                "Give its price, or set a token cap."
            )
            return Hold("paused", "price", reason)
        if not (shortfall := _shortfall(state, cap, [call, *in_flight])):
            return None
        if in_flight:
            return Hold("running")
        return Hold("paused", "budget", f"The next call could bring the total to {shortfall}.")

    def view(self, state: State) -> dict[str, Any]:
        return {"suggested": _suggested(state), "cost_unknown": _cost_unknown(state)}

    def describe(self, state: State) -> dict[str, Any]:
        unpriced = [model for model, profile in state.profiles.items() if not profile.prices]
        return {
            "budget": cap_of(state).model_dump(),
            "spent_usd": _known_usd(state),
            "unpriced_models": unpriced,
        }
