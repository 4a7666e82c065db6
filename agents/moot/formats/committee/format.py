"""The rules of a committee and of a trading desk: argument, the map of disputes, then the memo."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from moot.blocks import estimates
from moot.blocks.stages import (
    CONTROLS,
    FOLLOW_UP,
    Task,
    prefaced,
    reopened,
    round_of,
    stage,
    summing_up,
)
from moot.blocks.verdict import concluded
from moot.core.cues import Cue
from moot.core.feature import Download, Format, Move
from moot.core.log import Event
from moot.core.models import Profile, Usage
from moot.core.session import RoundStarted
from moot.core.spec import Spec
from moot.core.state import Hold, State
from moot.core.words import listed
from moot.features.agenda import Passes, own_turns
from moot.features.checkpoints import Forked
from moot.features.conclusion import standing_conclusion
from moot.features.dial import lapped
from moot.features.evidence.cutoff import CutoffSet
from moot.features.evidence.sources import evidence, shelved
from moot.features.instruments import beliefs
from moot.features.instruments.tally import Settle
from moot.features.notes import Sent
from moot.formats.committee import memo, minutes, papers, tasks
from moot.formats.committee.market import Market, PricesRead
from moot.formats.committee.seats import ADVOCATES, ANALYSTS, CIO, DESK, MANAGER, MEMBERS, RISKS
from moot.formats.committee.spec import CommitteeSpec

_MAP = "Map of disputes"


@dataclass(frozen=True)
class Branch:
    forked: int = 0  # a seq


class Item(NamedTuple):
    title: str
    kind: str
    seats: Sequence[str]
    task: str | Task  # A seat that is given plain text ends with its rating.
    sealed: bool = False
    lap: int | None = None  # of its own argument, by which the dial cools. None is after the last.


def _arguments(spec: Spec) -> Iterator[Item]:
    if len(spec.seats) == len(DESK):
        yield Item("Analysts’ reports", "report", ANALYSTS, tasks.REPORT, sealed=True, lap=1)
        for n in range(1, spec.rounds + 1):
            yield Item(_nth("Bull and bear", n), "case", ADVOCATES, tasks.CASE, lap=n)
        yield Item("Research plan", "plan", [MANAGER], tasks.PLAN)
        yield Item("Trader’s proposal", "proposal", ["Trader"], tasks.TRADE)
        yield Item("Risk views", "risk view", RISKS, tasks.RISK, lap=1)
    else:
        yield Item("Opening views", "opening", MEMBERS, tasks.OPENING, sealed=True, lap=1)
        for n in range(1, spec.rounds):
            yield Item(_nth("Rebuttals", n), "rebuttal", MEMBERS, tasks.REBUTTAL, lap=n + 1)


def _nth(title: str, n: int) -> str:
    return title if n == 1 else f"{title} {n}"


def _argued(state: State) -> Move | None:
    if reopened(state):
        return _follow_up(state)
    for title, kind, seats, task, sealed, _ in _arguments(state.spec):
        asked = partial(tasks.with_a_rating, state, task) if isinstance(task, str) else task
        if move := stage(state, title, kind, asked, seats=seats, sealed=sealed):
            return move
    return _follow_up(state) if round_of(state, FOLLOW_UP) or _unargued(state) else None


def _unargued(state: State) -> bool:
    """A fork brought a new assumption, when only the CIO was left to speak."""
    if not (forked := state.get(Branch).forked) or round_of(state, _MAP):
        return False
    last = max((turn.started for turn in minutes.rated(state)), default=0)
    return last < forked and any(seq > forked and not n.to for seq, n in state.get(Sent).notes)


def _follow_up(state: State) -> Move | None:
    items = (item for item in _arguments(state.spec) if item.kind in minutes.RATED)
    raters = dict.fromkeys(seat for item in items for seat in item.seats)
    task = partial(tasks.with_a_rating, state, prefaced(state, tasks.FOLLOW_UP))
    return stage(state, FOLLOW_UP, "follow-up", task, seats=raters)


def _mapped(state: State) -> Move | None:
    seats = [CIO] if len(tasks.speakers(state)) > 1 else []
    return stage(state, _MAP, minutes.MAP, lambda _: tasks.mapping(state), seats=seats)


def _polled(state: State) -> Move | None:
    """Closing drops the beliefs still to come, and the track record is made of them."""
    if not (seats := dict.fromkeys(turn.seat for turn in beliefs.awaited(state))):
        return None
    return Hold("running", "beliefs", f"Asking {listed(list(seats))} in private, before the memo.")


def _memo(state: State) -> Cue:
    """A meeting that was cut short has its disputes mapped first all the same."""
    this_pass = range(state.get(Passes).starts[-1], state.round + 1)
    mapped = any(turn.cue.kind == minutes.MAP for n in this_pass for turn in own_turns(state, n))
    if not mapped and tasks.author(state) == CIO and len(tasks.speakers(state)) > 1:
        return tasks.mapping(state).cue(state, CIO, state.round, minutes.MAP)
    return summing_up(state, tasks.memo(state), tasks.author(state))


class Committee(Format):
    name = "committee"
    purpose = "Decide on an investment"
    examples = ("ferries", "ferries-desk")
    spec = CommitteeSpec
    uses = (*CONTROLS, beliefs.Beliefs, minutes.Minutes)
    fixed_seats = True
    events = (PricesRead,)
    commands = (Settle,)
    templates = {
        "head": "formats/committee/head.html",
        "stage": "formats/committee/stage.html",
        "card:conclusion": "formats/committee/memo.html",
        "body:map": "formats/committee/mapped.html",
        "findings": "formats/committee/rating.html",
        "progress": "formats/committee/progress.html",
        "export": "history/downloads.html",
        "dialog:settle": "features/instruments/settle.html",
    }
    desk = DESK  # for the home form

    @property
    def title(self) -> str:
        return "Committee or trading desk"

    def opening(self, state: State, spec: CommitteeSpec, now: datetime) -> list[Event]:
        events: list[Event] = [CutoffSet(day=spec.as_of)] if spec.as_of else []
        if spec.market:
            events += [spec.market, *shelved(state, [spec.market.sheet], computed=True)]
        return events

    def observe(self, state: State, event: Event) -> State:
        if isinstance(event, Forked):
            return state.put(Branch(state.seq))
        if not (isinstance(event, RoundStarted) and event.stage):
            return state
        laps = {item.title: item.lap for item in _arguments(state.spec)}
        return lapped(state, laps.get(event.stage.title) or state.spec.rounds + 1)

    def plan(self, state: State) -> Move:
        return (
            _argued(state)
            or _mapped(state)
            or _polled(state)
            or concluded(state, _memo, memo.proposed)
        )

    def estimate(self, spec: Spec, profiles: Mapping[str, Profile]) -> Usage:
        seats = {seat.name: seat for seat in spec.seats}
        stages: list[Sequence[str]] = []
        for item in _arguments(spec):
            stages += [item.seats] if item.sealed else [[name] for name in item.seats]
        called = [[seats[name] for name in names] for names in [*stages, [CIO], [CIO]]]
        turns = estimates.of_stages(spec, profiles, called)
        return turns + estimates.of_beliefs(spec, profiles, list(chain(*called[:-1])))

    def describe(self, state: State) -> dict[str, Any]:
        prices = state.get(Market).prices
        return {
            "disputes": [each.described for each in minutes.disputes(state)],
            "ratings": [each._asdict() for each in minutes.stands(state)],
            "unreadable_ratings": len(minutes.unrated(state)),
            "prices": prices and prices.described,
        }

    def view(self, state: State) -> dict[str, Any]:
        return {
            "stage_name": "memo",
            "conclusion_name": "memo",
            "committee": {
                "book": state.get(minutes.Book),
                "map": next(reversed(minutes.maps(state)), None),
                "memo": standing_conclusion(state),
                "failed": minutes.failed(state),
                "notes": memo.standing_notes(state),
                "cited": partial(memo.in_the_memo, state),
                "uncited": partial(memo.leads, state),
                "prices": state.get(Market).prices,
                "sheet": next((s for s in evidence(state) if s.computed), None),
            },
        }

    def markdown(self, state: State) -> str:
        return papers.markdown(state)

    def downloads(self, state: State) -> Sequence[Download]:
        return list(papers.downloads(state))
