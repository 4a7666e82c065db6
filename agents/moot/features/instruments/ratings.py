"""One call a round, in which a judge scores the arguments and lists the disputes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal, NamedTuple

from moot.core import schemas
from moot.core.cues import Cue, Part
from moot.core.drafts import Draft
from moot.core.log import Event
from moot.core.models import MANUAL, is_outside
from moot.core.probes import (
    Finding,
    Instrument,
    ProbeDropped,
    ProbeStarted,
    probe_draft,
    shown,
    standing,
    unread,
)
from moot.core.session import RolledBack, RoundsClosed
from moot.core.spec import CLERK
from moot.core.state import State, Turn
from moot.core.turns import TurnFinished
from moot.core.visibility import alias
from moot.features.instruments import judging
from moot.features.instruments.judging import Dispute, Rating
from moot.features.instruments.readings import rounds_over, said_in
from moot.features.notes import CHALLENGE
from moot.features.roles import rubric_brief

RATING, SWAPPED = "rating", "swapped rating"
_TINY_CONTEXT = 4096  # A judge with no more is asked briefly.
_ROUNDS_BEHIND = 2


class TurnsRated(Finding):
    type: Literal["turns_rated"] = "turns_rated"
    round: int
    judge: str
    asked: tuple[str, ...]
    swapped: bool = False
    ratings: tuple[Rating, ...] = ()
    disputes: tuple[Dispute, ...] | None = None
    problem: str = ""

    def note(self, state: State) -> State:
        book = state.get(Scorebook)
        scores = dict(book.scores)
        for turn in self.asked:
            rating = next((rating for rating in self.ratings if rating.turn == turn), None)
            scores[turn] = (*scores.get(turn, ()), Judgement(self, rating))
            state = state.with_turn(turn)
        return state.put(
            replace(
                book,
                scores=scores,
                maps=book.maps if self.disputes is None else (*book.maps, self),
                due=tuple(turn for turn in book.due if turn not in self.asked),
                round=max(book.round, self.round),
            )
        )


@dataclass(frozen=True)
class Judgement:
    sitting: TurnsRated
    rating: Rating | None


@dataclass(frozen=True)
class Scorebook:
    due: tuple[str, ...] = ()  # turns that no judge has answered for
    round: int = 0  # the last that had its call
    to_swap: tuple[str, ...] = ()  # probes to repeat with the sides swapped
    scores: Mapping[str, tuple[Judgement, ...]] = field(default_factory=dict)  # by turn
    maps: tuple[TurnsRated, ...] = ()  # those that list disputes


def ratings_of(state: State, turn: str) -> list[Rating]:
    return [each.rating for each in state.get(Scorebook).scores.get(turn, ()) if each.rating]


def mean_of(
    state: State, turn: str, scale: Literal["score", "conduct", "certainty"]
) -> float | None:
    given = [v for rating in ratings_of(state, turn) if (v := getattr(rating, scale)) is not None]
    return fmean(given) if given else None


class Marks(NamedTuple):
    """A turn's ratings as a person reads them."""

    judgements: tuple[Judgement, ...]
    score: float | None
    conduct: str | None
    certainty: str | None


def marks_of(state: State, turn: str) -> Marks:
    conduct, certainty = mean_of(state, turn, "conduct"), mean_of(state, turn, "certainty")
    had_a_peer = not state.turns[turn].cue.sealed
    return Marks(
        state.get(Scorebook).scores.get(turn, ()),
        mean_of(state, turn, "score"),
        judging.CONDUCT[round(conduct) - 1] if conduct and had_a_peer else None,
        judging.CERTAINTY[round(certainty) - 1] if certainty else None,
    )


def open_disputes(state: State) -> Sequence[Dispute]:
    maps = (rated for rated in reversed(state.get(Scorebook).maps) if rated.stands(state))
    return next((rated.disputes or () for rated in maps), ())


def last_problem(state: State) -> str:
    judged = reversed(list(state.get(Scorebook).scores.values()))
    return next((judgements[-1].sitting.problem for judgements in judged), "")


def queued_again(state: State, turn: str) -> State:
    book = state.get(Scorebook)
    scores = {other: judged for other, judged in book.scores.items() if other != turn}
    round_ = min(book.round, rounds_over(state) - 1)
    return state.put(replace(book, due=(*book.due, turn), scores=scores, round=round_))


def can_rate_again(state: State, turn: Turn) -> bool:
    missing = turn.id in state.get(Scorebook).scores and mean_of(state, turn.id, "score") is None
    return missing and turn.round > rounds_over(state) - _ROUNDS_BEHIND


def at_work(state: State) -> bool:
    return bool(unread(state, RATING, SWAPPED) or state.get(Scorebook).to_swap or _batch(state))


def _batch(state: State) -> list[Turn]:
    """The turns that wait for a judge, if a round is over that has not had its call."""
    book, over = state.get(Scorebook), rounds_over(state)
    if over <= book.round or state.clerk.model == MANUAL:
        return []
    asked = {turn for probe in unread(state, RATING) for turn in probe.cue.about}
    due = (state.turns[turn] for turn in book.due if turn not in asked and standing(state, [turn]))
    return [turn for turn in due if over - _ROUNDS_BEHIND < turn.round <= over]


def _judge(state: State, due: list[Turn]) -> tuple[str, list[Turn]]:
    """No model scores its own turn while there is another. Two models judge by turns."""
    seated = [state.clerk, *state.seats.values()]
    models = list(dict.fromkeys(seat.model for seat in seated if not is_outside(seat.model)))
    if len(models) == 1:
        return models[0], due
    others = {model: [turn for turn in due if turn.call.model != model] for model in models}
    able = [model for model in models if others[model]]
    judge = min(able, key=lambda model: (others[model][0].round, -len(others[model])))
    return judge, others[judge]


def _draft(state: State, model: str, rated: list[Turn], beside: list[Turn], kind: str) -> Draft:
    over = rounds_over(state)
    turns = sorted({t.id: t for t in [*rated, *beside]}.values(), key=lambda turn: turn.started)
    turns = turns[::-1] if kind == SWAPPED else turns
    ids, names = [turn.id for turn in turns if turn in rated], [turn.id for turn in turns]
    briefly = state.profiles[model].context <= _TINY_CONTEXT
    # A small judge is slow, so it lists the disputes every other round.
    spared = briefly and over % 2 == 1 and state.last_round > 1
    mapped = kind == RATING and not spared and len({turn.seat for turn in turns}) > 1
    earlier = [dispute.claim for dispute in open_disputes(state)]
    form = judging.form(ids, names, briefly=briefly, mapped=mapped)
    task = judging.wording(ids, earlier, briefly=briefly, mapped=mapped)
    task += "\n\nReply with JSON alone" + ("." if briefly else f": {schemas.outline(form)}")
    cue = Cue(
        seat=CLERK,
        round=over,
        kind=kind,
        task=task,
        aside=True,
        words=(len(ids) + 1) * 50 if briefly else len(ids) * 200 + 300,
        about=tuple(ids),
        form=form,
    )
    parts = [
        Part("user", f"Turn {turn.id}, by {alias(state, turn.seat)}", turn.id) for turn in turns
    ]
    draft = probe_draft(state, cue, model, judging.SYSTEM, parts)
    return draft.with_brief(rubric) if (rubric := rubric_brief(state)) else draft


def _first_sitting(state: State, due: list[Turn]) -> Draft:
    """With fewer turns, if the judge cannot hold them all."""
    model, rated = _judge(state, due)
    beside = said_in(state, rounds_over(state))
    draft = _draft(state, model, rated, beside, RATING)
    while draft.spare_tokens < 0 and (beside or len(rated) > 1):
        beside, rated = [], rated if beside else rated[1:]
        draft = _draft(state, model, rated, beside, RATING)
    return draft


class Ratings(Instrument):
    kinds = (RATING, SWAPPED)
    events = (TurnsRated,)

    def observe(self, state: State, event: Event) -> State:
        if state.spec.instruments == "off":
            return state
        book = state.get(Scorebook)
        match event:
            case TurnFinished() if not state.closed:
                turn = state.turns[event.turn]
                if turn.seat != CLERK and turn.cue.kind != CHALLENGE and not turn.cue.continues:
                    return state.put(replace(book, due=(*book.due[-50:], turn.id)))
            case ProbeStarted() if event.cue.kind == RATING:
                swap = (event.probe,) if state.spec.instruments == "full" else ()
                return state.put(replace(book, round=event.cue.round, to_swap=book.to_swap + swap))
            case ProbeStarted() if event.cue.kind == SWAPPED:
                return state.put(replace(book, to_swap=book.to_swap[1:]))
            case ProbeDropped() if (probe := state.probes[event.probe]).cue.kind == RATING:
                swaps = tuple(other for other in book.to_swap if other != probe.id)
                return state.put(
                    replace(book, round=min(book.round, probe.round - 1), to_swap=swaps)
                )
            case RoundsClosed():
                return state.put(replace(book, due=(), to_swap=()))
            case RolledBack():
                return state.put(replace(book, round=min(book.round, event.round), to_swap=()))
        return state

    def meanwhile(self, state: State) -> Draft | None:
        if to_swap := state.get(Scorebook).to_swap:
            first = state.probes[to_swap[0]]
            rated, beside = (
                [state.turns[t] for t in ids] for ids in (first.cue.about, shown(first))
            )
            return _draft(state, first.call.model, rated, beside, SWAPPED)
        return _first_sitting(state, due) if (due := _batch(state)) else None

    def wanted(self, state: State, probe: Turn) -> bool:
        return not state.closed and super().wanted(state, probe)

    def read(self, state: State, probe: Turn) -> list[Event]:
        ratings, disputes = judging.read(probe.text, probe.cue.about, shown(probe))
        unreadable = len(ratings) < len(probe.cue.about) and "The judge’s reply could not be read."
        rated = TurnsRated(
            probe=probe.id,
            about=shown(probe),
            round=probe.round,
            judge=probe.call.model,
            asked=probe.cue.about,
            swapped=probe.cue.kind == SWAPPED,
            ratings=tuple(ratings),
            disputes=None if disputes is None or probe.cue.kind == SWAPPED else tuple(disputes),
            problem=probe.error or unreadable or "",
        )
        return [rated]

    def describe(self, state: State) -> dict[str, Any]:
        scores = [
            {
                "turn": turn,
                **{
                    scale: mean_of(state, turn, scale)
                    for scale in ("score", "conduct", "certainty")
                },
                "points": [p.model_dump() for each in ratings_of(state, turn) for p in each.points],
            }
            for turn in state.get(Scorebook).scores
        ]
        return {"scores": scores}
