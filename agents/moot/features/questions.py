"""Asking a seat about a decision that it proposed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from moot.core.cues import Cue
from moot.core.errors import Conflict
from moot.core.feature import Feature, Move
from moot.core.log import Event
from moot.core.prompts import quoted
from moot.core.state import Action, State
from moot.core.values import Text
from moot.features.decisions import Docket, OnDecision


@dataclass(frozen=True)
class Questions:
    cues: tuple[Cue, ...] = ()


class DecisionQuestioned(Event):
    type: Literal["decision_questioned"] = "decision_questioned"
    decision: str
    text: str

    def apply(self, state: State, at: datetime) -> State:
        decision = state.get(Docket).decisions[self.decision]
        proposal = "\n".join(f"{head}: {text}" for _, head, text in decision.sections if text)
        task = (
            f"{quoted(f'The {decision.subject} that was put to the moderator', proposal)}\n\n"
            f"Before deciding on it, the moderator asks you:\n{self.text}\n\n"
            "Answer the question directly. Say so if you do not know."
        )
        cue = Cue(seat=decision.by, round=state.round, kind="answer", task=task, cause=state.seq)
        return state.put(Questions((*state.get(Questions).cues, cue)))

    def action(self, state: State) -> Action:
        subject = state.get(Docket).decisions[self.decision].subject
        return Action(
            f"asked about the {subject}", text=self.text, reaches="own turn", rewinds=True
        )


class Question(OnDecision):
    """Ask whoever proposed it. The decision stays as it is."""

    type: Literal["ask"] = "ask"
    text: Text

    def decide(self, state: State, now: datetime) -> list[Event]:
        decision = self._find(state)
        if decision.source and state.turns[decision.source].at_its_tools:
            raise Conflict(f"{decision.by} is in mid-turn. Reject the call, with your question.")
        return [DecisionQuestioned(decision=decision.id, text=self.text)]


class Questioning(Feature):
    events = (DecisionQuestioned,)
    commands = (Question,)
    templates = {"dialog:ask": "features/decisions/ask.html"}

    def plan(self, state: State) -> Move | None:
        if not (cues := [cue for cue in state.get(Questions).cues if state.stands(cue.cause or 0)]):
            return None
        begun = {turn.cue.cause for turn in state.turns.values()}
        busy = {turn.seat for turn in state.under_way}
        return next((cue for cue in cues if cue.cause not in begun and cue.seat not in busy), None)
