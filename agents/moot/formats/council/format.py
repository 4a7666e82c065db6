"""The rules of a council (after Karpathy's LLM Council)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from moot.blocks import estimates
from moot.blocks.answers import answer_form, number_in
from moot.blocks.forms import as_markdown
from moot.blocks.stages import (
    CONTROLS,
    Task,
    prefaced,
    round_of,
    said_at,
    stage,
    summing_up,
    turns_in,
)
from moot.blocks.verdict import computed, concluded
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.models import Profile, Usage
from moot.core.spec import SEAT_NAMES, SeatSpec, Spec
from moot.core.state import State, Turn
from moot.core.transcript import Row
from moot.core.values import ANY_CASE
from moot.features.conclusion import CONCLUSION, options_now, standing_conclusion
from moot.features.decisions import decisions
from moot.features.dial import AUTO_DIAL
from moot.formats.council import ballots, synthesis
from moot.formats.council.count import CouncilCounted, Counts, count, count_before

ANSWERS, RANKING = "Answers", "Ranking"
_BALLOT = "ballot"
_ANSWER = "Answer the question on your own."


class CouncilSpec(Spec):
    mode: Annotated[Literal["full", "vote"], ANY_CASE] = "full"
    seats: tuple[SeatSpec, ...] = tuple(SeatSpec(name=name) for name in SEAT_NAMES[:4])


@dataclass(frozen=True)
class Mode:
    only_votes: bool = False


class VoteCalled(Event):
    type: Literal["vote_called"] = "vote_called"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Mode(only_votes=True))


class Council(Format):
    name = "council"
    purpose = "Get the best of several answers"
    examples = ("council",)
    spec = CouncilSpec
    uses = CONTROLS
    events = (VoteCalled, CouncilCounted)
    templates = {
        "head": "formats/council/head.html",
        "card:conclusion": "formats/council/conclusion.html",
        f"body:{_BALLOT}": "formats/council/ballot.html",
        "progress": "formats/council/progress.html",
        "unsettled": "formats/council/unsettled.html",
    }

    def plan(self, state: State) -> Move:
        """Sealed answers. Then either a count of them, or a blind ranking and a synthesis."""
        answers = stage(state, ANSWERS, "answer", partial(_answer, state), sealed=True)
        if state.get(Mode).only_votes:
            return answers or computed(state, _result)
        return answers or _ranking(state) or concluded(state, _asking, _proposing)

    def opening(self, state: State, spec: CouncilSpec, now: datetime) -> Sequence[Event]:
        return [VoteCalled()] if spec.mode == "vote" else []

    def estimate(self, spec: CouncilSpec, profiles: Mapping[str, Profile]) -> Usage:
        further = [spec.seats] * (len(spec.seats) > 2) + [estimates.SUMMING_UP]
        return estimates.of_stages(spec, profiles, [spec.seats, *further * (spec.mode == "full")])

    def rows(self, state: State) -> list[Row]:
        rows = []
        for seq, made in state.get(Counts).made:
            turns = [state.turns[turn] for turn in made.turns]
            gone = max((turn.changed for turn in turns if turn.status == "retracted"), default=0)
            template, subject = "formats/council/count.html", {"count": made, "outdated": gone}
            rows.append(Row(f"count{seq}", seq, max(seq, gone), template, subject))
        return rows

    def view(self, state: State) -> dict[str, Any]:
        cast = [t for t in state.turns.values() if t.cue.kind == _BALLOT and t.status == "done"]
        conclusions = decisions(state, CONCLUSION)
        # As it was counted, so that a later way of reading it cannot contradict the table.
        counted = {b.turn: b for _, made in state.get(Counts).made for b in made.ballots.values()}
        return {
            "council_answers": partial(_answered, state),
            "council_counts": {d.id: count_before(state, d.opened) for d in conclusions},
            "council_ballots": lambda: {
                turn.id: (
                    counted.get(turn.id) or ballots.read(state, turn),
                    ballots.unmasked(state, turn, as_markdown(turn)),
                )
                for turn in cast
            },
        }

    def describe(self, state: State) -> dict[str, Any]:
        return {"mode": "vote" if state.get(Mode).only_votes else "full"}

    def outcome(self, state: State) -> dict[str, Any] | None:
        if not (made := _decided_on(state)):
            return None
        said = {seat: each.answer for seat, each in made.positions.items()}
        return {
            "opening_vote": {"answer": made.voted, "seats": said},
            "final_vote": {"answer": made.backed},
            "ranking": [
                {"seat": row.seat, "mean_place": row.mean_place, "score": row.score}
                for row in made.standings
                if row.score is not None
            ],
            "ballots": {
                seat: {"order": list(each.order), "problem": each.problem or None}
                for seat, each in made.ballots.items()
            },
        }

    def markdown(self, state: State) -> str:
        made = _decided_on(state)
        lines = [
            f"- **{row.seat}**{f', mean place {row.mean_place:.1f}' if row.mean_place else ''}: "
            f"{row.position.answer or row.position.problem}"
            for row in (made.standings if made else ())
        ]
        return "\n".join(["**The sealed answers**", "", *lines]) if lines else ""


def _answer(state: State, seat: str) -> Task:
    """In a follow-up it remembers its own answers and the council's, and stays blind to peers."""
    turns = state.turns.values()
    own = (t.id for t in turns if t.cue.kind == CONCLUSION or (t.seat == seat and not t.cue.about))
    form = answer_form(options_now(state))
    return Task(prefaced(state, _ANSWER), form, reads=tuple(own), ignores=(AUTO_DIAL,))


def _ranking(state: State) -> Move | None:
    answers = said_at(state, ANSWERS)
    if not round_of(state, RANKING) and _unanimous(state, answers):
        return None
    reviewers = [name for name in state.seats if sum(t.seat != name for t in answers) > 1]

    def paper(reviewer: str) -> Task:
        task = ballots.paper(state, reviewer, answers)
        return task._replace(text=prefaced(state, task.text))

    return stage(state, RANKING, _BALLOT, paper, seats=reviewers, sealed=True)


def _unanimous(state: State, answers: Sequence[Turn]) -> bool:
    """On one of the given options or on a figure, which no ranking could change."""
    options = options_now(state)
    camps = count(state, answers, (), options).camps
    agreed = next((answer for answer, seats in camps.items() if len(seats) == len(answers)), None)
    exact = agreed and (options or number_in(agreed) is not None)
    return state.spec.stop_early and bool(exact)


def _count(state: State) -> CouncilCounted:
    return count(state, turns_in(state, ANSWERS), turns_in(state, RANKING), options_now(state))


def _answered(state: State) -> CouncilCounted:
    """The answers that are in so far, without waiting for the count."""
    ended = [turn for turn in turns_in(state, ANSWERS) if not turn.under_way]
    return count(state, ended, (), options_now(state))


def _asking(state: State) -> Move:
    if (made := _count(state)) != count_before(state, state.seq):
        return made
    return summing_up(state, synthesis.task(state, made, options_now(state)))


def _proposing(state: State, turn: Turn) -> Move:
    made = count_before(state, turn.started) or _count(state)
    return synthesis.written(state, turn, made, options_now(state))


def _result(state: State) -> Move:
    made = _count(state)
    return made if made != count_before(state, state.seq) else synthesis.voted(state, made)


def _decided_on(state: State) -> CouncilCounted | None:
    decision = standing_conclusion(state)
    return count_before(state, decision.opened) if decision else None
