"""Running the days, and the moderator's hand in them: stepping in, and asking again."""

from dataclasses import replace
from datetime import datetime
from typing import Literal, Self

from pydantic import model_validator

from moot.blocks.bulk import FULL, has_room
from moot.core.drafts import Draft
from moot.core.errors import Conflict
from moot.core.feature import Move
from moot.core.log import Command, Event
from moot.core.models import is_outside
from moot.core.probes import Instrument, ProbeDropped, ProbeStarted
from moot.core.session import RolledBack, RoundsClosed, RoundsReopened, RoundStarted
from moot.core.state import Hold, Stage, State, Turn
from moot.core.turns import TurnStopped
from moot.core.values import Line
from moot.core.words import clipped
from moot.features.lessons import lessons
from moot.features.notes import NoteSent, Sent
from moot.formats.population.batches import BATCH, next_batch, read_answers
from moot.formats.population.casting import Cast, SegmentsWanted
from moot.formats.population.design import CROWD, MAX_DAYS, Money, Wording
from moot.formats.population.people import Society
from moot.formats.population.spreading import nudged
from moot.formats.population.timeline import (
    Day,
    DayBegan,
    DayEnded,
    News,
    PersonasAnswered,
    PersonasRetried,
    PersonasSkipped,
    SteppedIn,
    Timeline,
    changed,
    ending_on,
    fresh_news,
    last_day,
    launched,
    with_news,
    with_today,
    worlds_of,
)

_BAD_CALLS = 4  # in a row, which is an outage and not bad luck


def days_are_due(state: State) -> bool:
    timeline = state.get(Timeline)
    unfinished = len(timeline.days) < last_day(state) or (timeline.today and timeline.today.open)
    return bool(unfinished) and not state.closed


def voiced(state: State) -> Hold | None:
    seat = state.seat(CROWD)
    if is_outside(seat.model):
        return Hold("waiting", "crowd", f"{CROWD} speaks for every persona. Give it a model.")
    if seat.muted:
        return Hold("waiting", "crowd", f"{CROWD} is muted, so no persona can answer.")
    return None


def day_by_day(state: State) -> Move:
    timeline = state.get(Timeline)
    today, number = timeline.today, len(timeline.days) + 1
    if state.seq > FULL:
        return RoundsClosed(early=True)
    if today and today.open:
        return _outage(state, today) or (Hold("running") if today.left else DayEnded())
    stage = Stage(title=f"Day {number}", seats=())
    if state.stages[-1:] != (stage,):
        return RoundStarted(round=state.round + 1, stage=stage)
    due = nudged(state.get(Society), worlds_of(state), number, fresh_news(timeline))
    return DayBegan(due=due, directions=_directions(state))


def _directions(state: State) -> tuple[str, ...]:
    """No lesson from another session: it might tell the personas what won there."""
    notes = (note for _, note in state.get(Sent).notes if note.kind == "remark")
    learnt = (each.text for each in lessons(state) if each.active and each.origin == "rollback")
    return *(note.text for note in notes if note.to == CROWD), *learnt


def _outage(state: State, today: Day) -> Hold | None:
    silent = today.streak and not (today.answered or today.left or today.ended)
    if today.asking or not (silent or today.streak >= _BAD_CALLS):
        return None
    problem = next(reversed(list(state.get(Timeline).problems.values())), "")
    return Hold("failed", "personas", f"On day {today.number}, personas are failing. {problem}")


def _resuming(state: State) -> list[Event]:
    """Once the days are over, new answers put the analyses and the conclusion out of date."""
    if days_are_due(state):
        return []
    stopped = (TurnStopped(turn=turn.id) for turn in state.under_way if turn.seat != CROWD)
    return [*stopped, RoundsReopened(last_round=state.round + 1)]


class StepIn(Command):
    """It takes effect on the next day, and adds one if there is none left."""

    type: Literal["step_in"] = "step_in"
    text: Wording | None = None
    price: Money | None = None
    advert: Wording | None = None
    variant: Line | None = None
    segment: Line | None = None
    when_finished = True

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        alters = self.price is not None or self.advert
        if not (alters or self.text):
            raise ValueError("give some news as text, a new price or a new advert")
        if alters and self.segment:
            raise ValueError("a price or an advert is for every segment. Only text can go to one")
        return self

    def decide(self, state: State, now: datetime) -> list[Event]:
        society = state.get(Society)
        if not society.people:
            raise Conflict("The personas have not been made yet.")
        if len(state.get(Timeline).days) >= MAX_DAYS:
            raise Conflict(f"A population runs for at most {MAX_DAYS} days.")
        variant = society.variant_named(self.variant) if self.variant else None
        segment = society.segment_named(self.segment) if self.segment else None
        news = News(self.text or "", variant, segment, self.price, self.advert)
        return [*_resuming(state), SteppedIn(news=news)]


class RetryPersonas(Command):
    type: Literal["retry_personas"] = "retry_personas"
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        if state.get(Cast).problem:
            return [*_resuming(state), SegmentsWanted()]
        today = state.get(Timeline).today
        if not (count := sum(map(len, today.failures)) if today else 0):
            raise Conflict("No persona is without an answer.")
        return [*_resuming(state), PersonasRetried(count=count)]


class SkipPersonas(Command):
    type: Literal["skip_personas"] = "skip_personas"

    def decide(self, state: State, now: datetime) -> list[Event]:
        today = state.get(Timeline).today
        if not (today and today.open and _outage(state, today)):
            raise Conflict("The day is not held up by failed personas.")
        return [PersonasSkipped()]


def _keeping(state: State, count: int) -> State:
    return changed(state, days=state.get(Timeline).days[:count])


def _cut_short(state: State) -> State:
    """Half a day would favour whichever variant was asked first, so none of it counts."""
    state = _keeping(state, len(state.get(Timeline).results))
    if not (today := state.get(Timeline).today):
        return state
    worlds = tuple(today.result.worlds) if today.result else today.worlds
    idle = replace(today, worlds=worlds, waiting=((),) * len(worlds), asking={}, open=False)
    return ending_on(with_today(state, idle), today.number)


def _rewound(state: State, round_: int) -> State:
    timeline = state.get(Timeline)
    return changed(
        _keeping(state, sum(day.round <= round_ for day in timeline.days)),
        news=tuple(each for each in timeline.news if state.stands(each[0])),
        limits=tuple(each for each in timeline.limits if state.stands(each[0])),
    )


class Days(Instrument):
    kinds = (BATCH,)
    events = (
        DayBegan,
        PersonasAnswered,
        DayEnded,
        PersonasRetried,
        PersonasSkipped,
        SteppedIn,
    )
    commands = (StepIn, RetryPersonas, SkipPersonas)

    def observe(self, state: State, event: Event) -> State:
        timeline = state.get(Timeline)
        match event:
            case ProbeStarted() if event.cue.kind == BATCH:
                return launched(state, state.probes[event.probe])
            case ProbeDropped() if (today := timeline.today) and event.probe in today.asking:
                variant, nudges = today.asking[event.probe]
                today = today.without(event.probe).queued(variant, nudges + today.waiting[variant])
                return with_today(state, today)
            case NoteSent(kind="remark", to=None) if not state.closed:
                coming = len(timeline.days) < last_day(state)
                return with_news(state, News(event.text)) if coming else state
            case RoundsClosed(early=True):
                return _cut_short(state)
            case RolledBack():
                return _rewound(state, event.round)
        return state

    def meanwhile(self, state: State) -> Draft | None:
        today = state.get(Timeline).today
        if not today or not any(today.waiting) or today.streak >= _BAD_CALLS or voiced(state):
            return None
        return next_batch(state, today) if has_room(state, CROWD, len(today.asking)) else None

    def wanted(self, state: State, probe: Turn) -> bool:
        today = state.get(Timeline).today
        return bool(today and probe.id in today.asking)

    def read(self, state: State, probe: Turn) -> list[Event]:
        answers = read_answers(probe.text, len(probe.cue.items) - 1)
        problem = ""
        if not all(answers):
            reply = f"“{clipped(probe.text, 120)}”" if probe.text.strip() else "nothing."
            problem = probe.error or f"An answer could not be read. The model sent {reply}"
        return [PersonasAnswered(probe=probe.id, answers=answers, problem=problem)]
