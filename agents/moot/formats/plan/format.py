"""The rules of a plan."""

from datetime import datetime
from typing import Any

from pydantic import field_validator

from moot.blocks import menus
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.session import RoundStarted
from moot.core.spec import SeatSpec
from moot.core.state import Hold, State, Turn
from moot.core.turns import TurnRetracted, awaited
from moot.features.consultations import (
    Broadcast,
    Consultations,
    Menu,
    SeatConsulted,
    called_off,
    consult,
    consulted,
    is_settled,
    without_redo,
)
from moot.features.notes import NoteSent
from moot.features.plans import bookings
from moot.features.plans.approvals import (
    Approvals,
    PlanImpossible,
    PlanProposed,
    Record,
    at_rest,
    latest,
)
from moot.features.plans.items import Credit, Version
from moot.features.plans.showing import Showing
from moot.features.plans.spec import PlanningSpec
from moot.formats.plan import drafting, versions
from moot.formats.plan.brief import (
    Brief,
    ChangePlan,
    DescribePlan,
    ProblemSet,
    RiskNamed,
    ScheduleChosen,
    SchedulesFound,
    TasksDrafted,
    at_stage,
)
from moot.scheduling.check import violations
from moot.scheduling.problem import Problem
from moot.scheduling.schedule import Impasse
from moot.scheduling.solver import solve

CHOICE, RISK = "choice", "risk"

_SEATS = (
    SeatSpec(name="Planner", expertise="breaking a goal into tasks, and choosing a schedule"),
    SeatSpec(name="Critic", expertise="finding where a schedule will slip"),
)
_LINES_CRITICISED = 60


class PlanSpec(PlanningSpec):
    seats: tuple[SeatSpec, ...] = _SEATS
    plan: Problem | None = None

    @field_validator("seats")
    @classmethod
    def _two(cls, seats: tuple[SeatSpec, ...]) -> tuple[SeatSpec, ...]:
        if len(seats) != len(_SEATS):
            raise ValueError("a plan has two seats: a planner and a critic")
        return seats


class Plan(Format):
    name = "plan"
    purpose = "Schedule a busy day"
    examples = ("dinner", "wedding")
    spec = PlanSpec
    uses = (Consultations, Approvals, bookings.Bookings, Showing)
    fixed_seats = True
    events = (TasksDrafted, ProblemSet, SchedulesFound, ScheduleChosen, RiskNamed)
    commands = (DescribePlan, ChangePlan)
    templates = {
        "notice": "formats/plan/notice.html",
        "tools": "formats/plan/tools.html",
        "chart": "formats/plan/timeline.html",
        "item": "formats/plan/item.html",
        "dialog:details": "formats/plan/details.html",
    }

    def opening(self, state: State, spec: PlanSpec, now: datetime) -> list[Event]:
        stated = [ProblemSet(problem=spec.plan)] if spec.plan else []
        return [RoundStarted(round=1), *spec.opening(), *stated]

    def plan(self, state: State) -> Move:
        brief, (planner, critic) = state.get(Brief), state.seats
        stale = {"due": (drafting.DRAFT, CHOICE, RISK), "draft": (CHOICE, RISK)}
        if move := called_off(state, *stale.get(brief.stage, ())) or consulted(state, _read):
            return move
        match brief.stage:
            case "draft":
                return drafting.ask_for_tasks(state, planner, brief.problem)
            case "confirm":
                return awaited(state) or Hold("waiting", "details", "Check the tasks.")
            case "due" if brief.solved == state.round:
                return RoundStarted(round=state.round + 1)
            case "due":
                return _solve(state, brief)
            case "choose":
                return _choose(state, brief, planner)
            case "criticise":
                return _criticise(state, brief, critic)
            case "propose":
                return _propose(state, brief, planner, critic)
        return awaited(state) or at_rest(state)

    def observe(self, state: State, event: Event) -> State:
        match event:
            case NoteSent() if not event.earns_turn:
                return at_stage(state, "draft")
            case PlanProposed() | PlanImpossible():
                return at_stage(state, "rest", solved=state.round)
            case bookings.BookingMoved(status="failed" | "cancelling"):
                return at_stage(state, "due") if state.get(Brief).stage == "rest" else state
            case TurnRetracted() if is_settled(state, turn := state.turns[event.turn]):
                drafted = turn.cue.kind == drafting.DRAFT or not state.get(Brief).problem
                return at_stage(without_redo(state, turn), "draft" if drafted else "due")
        return state

    def view(self, state: State) -> dict[str, Any]:
        version, brief = latest(state), state.get(Brief)
        tasks = {task.name: task for task in brief.problem.tasks} if brief.problem else {}
        timeline = version and versions.timeline(version)
        return {"brief": brief, "tasks": tasks, "timeline": timeline, "no_clerk": True}

    def describe(self, state: State) -> dict[str, Any]:
        brief = state.get(Brief)
        problem = brief.problem and brief.problem.model_dump(mode="json")
        return {"problem": problem, "understood": brief.draft}


def _problem(brief: Brief) -> Problem:
    assert brief.problem
    return brief.problem


def _solve(state: State, brief: Brief) -> Event:
    """Before anything is approved or under way, there is nothing to keep."""
    problem = _problem(brief)
    previous = brief.schedule if state.get(Record).approved or brief.now else ()
    found = solve(problem, previous=previous, now=brief.now, keep=bookings.held(state).keys())
    if isinstance(found, Impasse):
        return PlanImpossible(reason=found.reason, remedy=found.remedy)
    return SchedulesFound(options=tuple(found[:1] if previous else found))


def _choose(state: State, brief: Brief, planner: str) -> Event:
    if len(brief.options) == 1:
        return ScheduleChosen(option=0, credit=Credit(why=f"{brief.options[0].label}."))
    menu = Menu(slot=CHOICE, options=tuple((option.label,) for option in brief.options))
    labels = [versions.label(option) for option in brief.options]
    task = menus.wording([menu], ["Each of these schedules is valid"], [labels])
    pattern, blanks = menus.pattern([menu]), menus.blanks([menu])
    return consult(state, planner, CHOICE, task, [menu], words=80, pattern=pattern, blanks=blanks)


def _version(state: State, brief: Brief, by: str) -> Version:
    problem = _problem(brief)
    items = versions.items(problem, brief.schedule, brief.credits)
    return Version(
        title=f"{len(problem.tasks)} tasks, {versions.finish(brief.schedule)}",
        items=items,
        currency=problem.currency,
        cap=problem.cap,
        fees=bookings.fees(state, bookings.dropped_by(state, items)),
        by=by,
        checks=versions.CHECKS,
        alternatives=tuple(
            versions.label(option) for option in brief.options if option.schedule != brief.schedule
        ),
    )


def _criticise(state: State, brief: Brief, critic: str) -> Event:
    version = _version(state, brief, critic)
    lines = [version.line(item) for item in version.items if item.kind == "task"]
    more = len(lines) - _LINES_CRITICISED
    lines = lines[:_LINES_CRITICISED] + [f"… and {more} more"] * (more > 0)
    task = (
        "This schedule meets every stated constraint:\n" + "\n".join(lines) + "\n\n"
        "Name the one place where it is most likely to go wrong, and what would guard against it."
    )
    return consult(state, critic, RISK, task, words=60)


def _propose(state: State, brief: Brief, planner: str, critic: str) -> Event:
    if problems := violations(_problem(brief), brief.schedule, now=brief.now):
        reason = f"The schedule failed Moot’s check: {' '.join(problems[:3])}"
        return PlanImpossible(reason=reason, remedy="Change the tasks that it names.")
    version = _version(state, brief, planner)
    if version.cap is not None and version.spare < 0:
        reason = f"With {version.money(version.fees)} in cancellation fees, it passes the cap."
        return PlanImpossible(reason=reason, remedy=f"Raise it by {version.money(-version.spare)}.")
    newest = {b.item.key: b for b in bookings.bookings(state)}.values()
    notes = {
        "dissent": (f"{critic}: {brief.risk}",) * bool(brief.risk),
        "caveats": tuple(
            f"{b.item.name} could not be booked." for b in newest if b.status == "failed"
        ),
    }
    return PlanProposed(version=version.model_copy(update=notes))


def _read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    seat, text, brief = asked.cue.seat, turn.text if turn else "", state.get(Brief)
    if asked.cue.kind == RISK:
        return [RiskNamed(risk=menus.reasons(text))]
    if asked.cue.kind == drafting.DRAFT:
        changes = drafting.read_changes(text)
        unread = (
            [] if changes else [Broadcast(seat=seat, summary="gave no tasks that could be read")]
        )
        return [*unread, TasksDrafted(form=drafting.merged(brief.form, changes))]
    (chosen,), why = menus.read(text, asked.menus)
    credit = Credit(by=seat, why=why) if chosen else Credit(why=f"{seat} gave no valid choice.")
    option = chosen[0] if chosen else 0
    verb = "chose" if chosen else "took the solver’s choice"
    return [
        ScheduleChosen(option=option, credit=credit.model_copy(update={"turn": turn and turn.id})),
        Broadcast(seat=seat, summary=f"{verb}: {versions.label(brief.options[option])}"),
    ]
