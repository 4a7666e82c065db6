"""What is to be scheduled, how far the seats have got with it, and the commands that change it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

from moot.core.errors import Conflict, Invalid
from moot.core.log import Command, Event
from moot.core.state import Action, State
from moot.core.values import parse
from moot.features.plans.approvals import Record, latest, outdate
from moot.features.plans.items import Credit, day_name
from moot.formats.plan.drafting import TABLES, as_form, merged
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Option, Schedule
from moot.scheduling.times import Moment

Stage = Literal["draft", "confirm", "due", "choose", "criticise", "propose", "rest"]

_UNREAD = "No change was read in your words, so the plan does not allow for them. Enter it by hand."
_LABELS = {  # on the form, where they are not the keys
    "arrives": "Free from",
    "leaves": "Free until",
    "earliest": "Not before",
    "starts": "Starts at exactly",
    "since": "Closed from",
    "who": "Any one of",
    "along": "Also needs",
    "at": "Place",
    "to": "Drives on to",
    "passive": "Only needs watching",
    "book": "Needs booking",
}


@dataclass(frozen=True)
class Brief:
    stage: Stage = "draft"
    problem: Problem | None = None
    draft: Mapping[str, Any] | None = None  # as a form, until the person confirms it
    now: datetime | None = None  # what began before this is history
    solved: int = 0  # the round in which it last was
    options: tuple[Option, ...] = ()
    chosen: int = 0
    credits: Mapping[str, Credit] = field(default_factory=dict)
    risk: str = ""

    @property
    def schedule(self) -> Schedule:
        return self.options[self.chosen].schedule if self.options else ()

    @property
    def drafted(self) -> list[str]:
        """What the draft would change, in words."""
        if not self.problem:
            return [f"{task.get('name', '')}." for task in self.form.get("tasks", ())]
        try:
            return _news(self.problem, parse(Problem, self.form)) or [_UNREAD]
        except Invalid as error:
            return [str(error)]

    @property
    def form(self) -> Mapping[str, Any]:
        if self.draft is not None or not self.problem:
            return self.draft or {}
        return as_form(self.problem.model_dump(mode="json", exclude_defaults=True))


def at_stage(state: State, stage: Stage, **changes: Any) -> State:
    return state.put(replace(state.get(Brief), stage=stage, **changes))


class TasksDrafted(Event):
    type: Literal["plan_tasks_drafted"] = "plan_tasks_drafted"
    form: dict[str, str | list[dict[str, str]]]

    def apply(self, state: State, at: datetime) -> State:
        return at_stage(state, "confirm", draft=self.form)


class ProblemSet(Event):
    type: Literal["plan_problem_set"] = "plan_problem_set"
    problem: Problem
    now: datetime | None = None
    news: tuple[str, ...] = ()

    def apply(self, state: State, at: datetime) -> State:
        if self.news:
            state = outdate(state, " ".join(self.news[:3]))
        return at_stage(state, "due", problem=self.problem, draft=None, now=self.now)

    def action(self, state: State) -> Action:
        summary = "changed the facts" if self.news else f"set out {len(self.problem.tasks)} tasks"
        return Action(summary, text="\n".join(self.news))


class SchedulesFound(Event):
    type: Literal["plan_schedules_found"] = "plan_schedules_found"
    options: tuple[Option, ...]

    def apply(self, state: State, at: datetime) -> State:
        return at_stage(state, "choose", options=self.options, chosen=0, solved=state.round)


class ScheduleChosen(Event):
    """It gets the credit for each task that it places anew."""

    type: Literal["plan_schedule_chosen"] = "plan_schedule_chosen"
    option: int
    credit: Credit

    def apply(self, state: State, at: datetime) -> State:
        brief, last = state.get(Brief), latest(state)
        same = {(item.name, item.start, item.who) for item in last.items} if last else set()
        slots = brief.options[self.option].schedule
        moved = [s.task for s in slots if s.task and (s.task, s.start, s.who) not in same]
        credits = {**brief.credits, **dict.fromkeys(moved, self.credit)}
        return at_stage(state, "criticise", chosen=self.option, credits=credits)


class RiskNamed(Event):
    type: Literal["plan_risk_named"] = "plan_risk_named"
    risk: str

    def apply(self, state: State, at: datetime) -> State:
        return at_stage(state, "propose", risk=self.risk)


def _news(old: Problem, new: Problem) -> list[str]:
    before, after = (as_form(problem.model_dump(mode="json")) for problem in (old, new))
    news = _altered("The plan", before, after)
    for key in TABLES:
        was, now = ({r.get("between", r.get("name")): r for r in f[key]} for f in (before, after))
        kind = {"travel": "The road ", "closures": "The closure of "}.get(key, "")
        for name in dict.fromkeys([*was, *now]):
            if name in was and name in now:
                news += _altered(kind + name, was[name], now[name])
            else:
                news.append(f"{kind}{name} was {'added' if name in now else 'removed'}.")
    return news or ["The facts changed."] * (old != new)


def _altered(name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    keys = (key for key in {**old, **new} if key not in TABLES and old.get(key) != new.get(key))
    return [
        f"{name}: “{_LABELS.get(key, key.capitalize())}” is now {_shown(new.get(key))}."
        for key in keys
    ]


def _shown(value: str | None) -> str:
    try:
        when = datetime.strptime(value or "", "%Y-%m-%d %H:%M")  # noqa: DTZ007
    except ValueError:
        return value or "not set"
    return f"{day_name(when.date())} {when:%H:%M}"


class _Restating(Command):
    now: Moment | None = None
    when_finished = True

    def _set(self, state: State, problem: Problem, now: datetime) -> list[Event]:
        brief = state.get(Brief)
        if problem == brief.problem and brief.stage not in ("draft", "confirm"):
            return []
        as_of = self.now or now.astimezone(UTC).replace(tzinfo=None, second=0, microsecond=0)
        under_way = brief.schedule and problem.start < as_of < max(s.end for s in brief.schedule)
        history = as_of if under_way and (self.now or state.get(Record).approved) else None
        news = _news(brief.problem, problem) if brief.problem else []
        return [ProblemSet(problem=problem, now=history, news=tuple(news))]


class DescribePlan(_Restating):
    type: Literal["describe_plan"] = "describe_plan"
    plan: Problem

    def decide(self, state: State, now: datetime) -> list[Event]:
        return self._set(state, self.plan, now)


class ChangePlan(_Restating):
    """Only what changed. Tasks and people are found by their names."""

    type: Literal["change_plan"] = "change_plan"
    plan: dict[str, Any]

    def decide(self, state: State, now: datetime) -> list[Event]:
        if not (problem := state.get(Brief).problem):
            raise Conflict("Confirm the tasks first.")
        try:
            changed = parse(Problem, merged(problem.model_dump(mode="json"), self.plan))
        except Invalid as error:
            raise Invalid(
                error.problem, ("plan", *error.path[error.path[:1] == ("plan",) :])
            ) from None
        return self._set(state, changed, now)
