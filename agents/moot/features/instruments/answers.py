"""The candidate answers: those given, and those that the seats propose, merged."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from moot.core.errors import Invalid
from moot.core.log import Command, Event
from moot.core.state import Action, State, Turn
from moot.core.values import Line, suggest
from moot.core.words import label_key
from moot.features.conclusion import rewritten
from moot.features.instruments.measures import Belief, normalised


@dataclass(frozen=True)
class Answers:
    spelt: Mapping[str, str] = field(default_factory=dict)  # a label's key -> the answer it means


def noted(state: State, labels: Iterable[str]) -> State:
    """An answer keeps the first spelling that it was given."""
    spelt = dict(state.get(Answers).spelt)
    for label in labels:
        spelt.setdefault(label_key(label), label)
    return state.put(Answers(spelt))


def answer_for(state: State, label: str) -> str:
    return state.get(Answers).spelt.get(label_key(label), label)


def belief_of(state: State, turn: Turn) -> Belief | None:
    if turn.status != "done" or not turn.belief:
        return None
    return normalised((answer_for(state, label), p) for label, p in turn.belief.items()) or None


def candidates(state: State) -> list[str]:
    """An answer that only retracted turns proposed is no candidate."""
    held = dict.fromkeys(
        label
        for turn in state.turns.values()
        if turn.status == "done"
        for label in turn.belief or ()
    )
    return list(dict.fromkeys(answer_for(state, label) for label in [*state.spec.options, *held]))


class AnswersMerged(Event):
    type: Literal["answers_merged"] = "answers_merged"
    answer: str
    into: str

    def apply(self, state: State, at: datetime) -> State:
        spelt = state.get(Answers).spelt.items()
        merged = {key: self.into if answer == self.answer else answer for key, answer in spelt}
        return state.put(Answers(merged))

    def action(self, state: State) -> Action:
        return Action(f"counted “{self.answer}” as “{self.into}”")


class MergeAnswers(Command):
    type: Literal["merge_answers"] = "merge_answers"
    answer: Line
    into: Line

    def decide(self, state: State, now: datetime) -> list[Event]:
        known = candidates(state)
        answer, into = answer_for(state, self.answer), answer_for(state, self.into)
        for name, label in (("answer", answer), ("into", into)):
            if label not in known:
                hint = suggest(label, known) if known else ""
                raise Invalid(f"“{label}” is not a candidate answer. {hint}".strip(), (name,))
        return (
            [] if answer == into else [AnswersMerged(answer=answer, into=into), *rewritten(state)]
        )
