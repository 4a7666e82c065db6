"""The five roles of MACI, and the rubric that the critic and the judge go by."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from moot.core.drafts import Draft
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.spec import SeatRole
from moot.core.state import Action, State
from moot.core.values import Name, Text
from moot.features.tools.offers import can_look_things_up


class Job(NamedTuple):
    title: str
    instruction: str


JOBS: dict[SeatRole, Job] = {
    "propose": Job(
        "Proposer",
        "You propose. Put forward concrete options with the reasons for each, say which you "
        "would choose, and repair or drop one when a criticism lands.",
    ),
    "ground": Job(
        "Fact-checker",
        "You ground the meeting in fact. Sort the claims into what is known, what is assumed and "
        "what is false, redo any sums, and name the source or test that would check the rest.",
    ),
    "criticise": Job(
        "Critic",
        "You criticise. Test each proposal and claim, name the weakest step and how it fails, "
        "and say plainly when one passes.",
    ),
    "remember": Job(
        "Memory",
        "You are the meeting’s memory. Say what has been established, promised and ruled out, "
        "and speak up when a speaker contradicts it or returns to a path that failed.",
    ),
    "orchestrate": Job(
        "Orchestrator",
        "You keep the meeting on its goal. Say what is settled, which open point matters most, "
        "who should take it up next, and whether more talk is worth its cost.",
    ),
}
_LOOK_IT_UP = "Look up what you can, and never make up a source."
_NO_LOOKING = "You cannot look anything up, so never make up a source."

RUBRICS = {
    "design": """\
- Does it meet each stated requirement, and which does it quietly drop?
- How does it fail: under load, in part, and in the wrong hands?
- Is there a simpler design that does the same job?
- What does it cost to build, to run and to change?
- Which choices cannot be undone, and what supports them?""",
    "proof": """\
- Is the statement proved the one that was claimed, with the same quantifiers?
- Does each step follow from earlier ones, with no "clearly" covering a gap?
- Is each term defined before use, and is each hypothesis used?
- Are the empty, boundary and infinite cases covered?
- Do the conditions of each cited result hold here, with no circularity?
- Does it survive a small example, and an attempt at a counter-example?""",
    "diagnosis": """\
- Does it explain every finding, and which does it leave out?
- How common is it, compared with its rivals?
- Which expected signs are absent?
- Which dangerous alternative has not been ruled out?
- Is the course of events consistent with it?
- Which single test would best tell it from the runner-up?""",
}


@dataclass(frozen=True)
class Standard:
    rubric: str | None = None  # None until the moderator sets or clears it


def rubric(state: State) -> str:
    chosen = state.get(Standard).rubric
    text = state.spec.rubric or "" if chosen is None else chosen
    return RUBRICS.get(text.lower(), text)


def rubric_brief(state: State) -> str:
    return (text := rubric(state)) and f"Test the arguments against the moderator’s rubric:\n{text}"


class RoleSet(Event):
    type: Literal["role_set"] = "role_set"
    seat: str
    role: SeatRole | None

    def apply(self, state: State, at: datetime) -> State:
        return state.with_seat(replace(state.seats[self.seat], role=self.role))

    def action(self, state: State) -> Action:
        made = f"made {self.seat} the {JOBS[self.role].title.lower()}" if self.role else ""
        summary = made or f"took away {self.seat}’s role"
        return Action(summary, reaches="seats", seat=self.seat, setting=f"role {self.seat}")


class RubricSet(Event):
    type: Literal["rubric_set"] = "rubric_set"
    rubric: str

    def apply(self, state: State, at: datetime) -> State:
        return state.put(Standard(self.rubric))

    def action(self, state: State) -> Action:
        summary = "set the rubric" if self.rubric else "removed the rubric"
        critic = next((s.name for s in state.seats.values() if s.role == "criticise"), None)
        reaches: Literal["seats", "nobody"] = "seats" if critic else "nobody"
        return Action(summary, rubric(state), reaches=reaches, seat=critic, setting="rubric")


class SetRole(Command):
    type: Literal["set_role"] = "set_role"
    seat: Name
    role: SeatRole | None

    def decide(self, state: State, now: datetime) -> list[Event]:
        seat = state.find_seat(self.seat, "seat")
        return [] if seat.role == self.role else [RoleSet(seat=seat.name, role=self.role)]


class SetRubric(Command):
    """The name of one that ships with Moot, or any text. Null removes it."""

    type: Literal["set_rubric"] = "set_rubric"
    rubric: Text | None

    def decide(self, state: State, now: datetime) -> list[Event]:
        text = RUBRICS.get((self.rubric or "").lower(), self.rubric or "")
        return [] if text == rubric(state) else [RubricSet(rubric=text)]


class Roles(Feature):
    optional = True
    events = (RoleSet, RubricSet)
    commands = (SetRole, SetRubric)
    templates = {
        "seat_action": "features/roles/seat.html",
        "seat_field": "features/roles/field.html",
        "side": "features/roles/side.html",
        "dialog:role": "features/roles/role.html",
        "dialog:rubric": "features/roles/rubric.html",
    }

    def brief(self, state: State, draft: Draft) -> Draft:
        if not (role := draft.seat.role):
            return draft
        lines = [draft.system, f"Your role: {JOBS[role].instruction}"]
        if role == "ground":
            lines[-1] += f" {_LOOK_IT_UP if can_look_things_up(state, draft) else _NO_LOOKING}"
        if role == "criticise":
            lines.append(rubric_brief(state))
        return replace(draft, system="\n".join(filter(None, lines)))

    def view(self, state: State) -> dict[str, Any]:
        return {"jobs": JOBS, "rubrics": RUBRICS}

    def describe(self, state: State) -> dict[str, Any]:
        return {"rubric": rubric(state) or None}
