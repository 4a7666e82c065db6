"""The check of one question, in turns that the moderator can watch, stop and redo."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Literal

from moot.blocks.footing import in_full
from moot.blocks.stages import Task, prefaced, stage, turns_in
from moot.blocks.verdict import proposal
from moot.core.feature import Move
from moot.core.log import Event
from moot.core.models import MANUAL
from moot.core.state import State
from moot.features.agenda import Passes
from moot.features.conclusion import options_now
from moot.features.decisions import DecisionOpened
from moot.formats.dual_check import tasks
from moot.formats.dual_check.answers import (
    STEPS,
    TITLES,
    Rule,
    Said,
    Step,
    Tolerance,
    Verdict,
    heard,
    latest,
    seats_at,
)

_KINDS: dict[Step, str] = {"agreed": "answer", "recount": "recount", "third": "answer"}
_HEADINGS = {"answer": "Answer", "summary": "The check", "dissent": "Dissent"}
_HOW: dict[Step, str] = {
    "agreed": "Two seats gave this answer, each without seeing the other’s.",
    "recount": "The first answers did not match. After a recount, they do.",
    "third": "The two seats still differed after a recount. The third agrees with one of them.",
}


class AnswersCompared(Event):
    type: Literal["answers_compared"] = "answers_compared"
    said: tuple[Said, ...]
    verdict: Verdict | None

    def apply(self, state: State, at: datetime) -> State:
        if any(each.call not in state.turns for each in self.said):
            raise ValueError("it names a turn that is out of order")
        return state.put(Comparisons((*state.get(Comparisons).made, (state.seq, self))))

    @property
    def candidates(self) -> list[str]:
        return list(dict.fromkeys(each.answer for each in self.said if each.answer))

    @property
    def outcome(self) -> dict[str, Any]:
        first = {each.seat: each.answer for each in self.said if each.step == "agreed"}
        given = list(filter(None, first.values()))
        agreed = len(given) == 1 or (self.verdict and self.verdict.step == "agreed")
        fields = {"seat", "step", "answer", "problem"}
        return {
            "opening_vote": {"answer": given[0] if agreed else None, "seats": first},
            "result": self.verdict.step if self.verdict else "open",
            "answers": [each.model_dump(include=fields) for each in self.said],
        }


@dataclass(frozen=True)
class Comparisons:
    made: tuple[tuple[int, AnswersCompared], ...] = ()  # each with its seq


def compared_before(state: State, seq: int) -> AnswersCompared | None:
    return next((made for at, made in reversed(state.get(Comparisons).made) if at <= seq), None)


def _rule(state: State) -> Rule:
    return Rule(options_now(state), state.get(Tolerance).most)


def _said(state: State, steps: tuple[Step, ...]) -> list[Said]:
    found = ((step, in_full(state, t)) for step in steps for t in turns_in(state, TITLES[step]))
    options = options_now(state)
    return [
        heard(turn, step, text, options, cut_off=end.cut_off) for step, (turn, end, text) in found
    ]


def unless_settled(state: State, step: Step) -> Move | None:
    said = _said(state, STEPS[: STEPS.index(step)])
    if _rule(state).verdict(said):
        return None
    task, seats = partial(_task, state, step, said), seats_at(state, step)
    return stage(state, TITLES[step], _KINDS[step], task, seats=seats, sealed=True)


def _task(state: State, step: Step, said: list[Said], seat: str) -> Task:
    """It sees its own earlier passes and replies to the moderator, but no answer under check."""
    first = state.get(Passes).starts[-1]
    own = (turn for turn in state.turns.values() if turn.seat == seat)
    reads = tuple(turn.id for turn in own if turn.round < first or turn.cue.cause)
    task = tasks.task(state, step, options_now(state), said)
    return task._replace(text=prefaced(state, task.text), reads=reads)


def so_far(state: State) -> AnswersCompared:
    said = [each for each in _said(state, STEPS) if not state.turns[each.call].under_way]
    return AnswersCompared(said=tuple(said), verdict=_rule(state).verdict(said))


def result(state: State) -> Move:
    made = so_far(state)
    return made if made != compared_before(state, state.seq) else _proposal(state, made)


def _proposal(state: State, made: AnswersCompared) -> DecisionOpened:
    rule, verdict = _rule(state), made.verdict
    taken = next((each for each in made.said if verdict and each.answer == verdict.answer), None)
    others = (each for each in made.said if each.answer and not (taken and rule.agree(each, taken)))
    dissent = "\n".join(f"- {_who(each)}: “{each.answer}”" for each in others)
    caveats = [f"No answer from {_who(each)}. {each.problem}" for each in made.said if each.problem]
    if verdict:
        summary, title = _HOW[verdict.step], "Approve the checked answer"
        behind = (each for each in latest(made.said) if taken and rule.agree(each, taken))
        models = {state.turns[each.call].call.model for each in behind}
        if len(models) == 1 and MANUAL not in models:
            summary += " They are the same model, so they may share a mistake."
    else:
        summary, title = (
            "No two seats agreed, so it was left to the moderator.",
            "Choose the answer",
        )
        caveats += ["The check was concluded before its end."] * state.get(Passes).cut_short
    answer = verdict.answer if verdict else None
    texts = {"answer": answer, "summary": summary, "dissent": dissent or None}
    return proposal(state, texts, caveats=caveats, title=title, headings=_HEADINGS)


def _who(said: Said) -> str:
    return f"{said.seat}, at the recount" if said.step == "recount" else said.seat
