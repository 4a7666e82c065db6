"""The vote at the close: what the sealed openings said, and the weighted beliefs now."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from moot.core.drafts import Draft
from moot.core.errors import Conflict
from moot.core.feature import Feature
from moot.core.log import Command, Event
from moot.core.prompts import quoted
from moot.core.session import RolledBack, RoundStarted
from moot.core.state import Action, State
from moot.core.values import Text
from moot.core.visibility import alias
from moot.features.conclusion import CONCLUSION, reopened_with, rewritten, standing_conclusion
from moot.features.decisions import decisions
from moot.features.instruments import measures, readings
from moot.features.instruments.answers import belief_of
from moot.features.instruments.readings import said_in
from moot.features.instruments.reliability import reliabilities
from moot.features.instruments.steering import signal
from moot.features.notes import NoteSent

NO_ANSWER = "No answer: the seats were too far apart."

Effect = Literal["changed", "decided", "kept", "unsettled"]


class StoppedEarly(Event):
    type: Literal["stopped_early"] = "stopped_early"
    why: str

    def apply(self, state: State, at: datetime) -> State:
        state = state.put(replace(state.get(Tallies), stopped=self.why))
        return replace(state, last_round=state.round)

    def action(self, state: State) -> Action:
        return Action("stopped the debate early", self.why)


class VoteCounted(Event):
    type: Literal["vote_counted"] = "vote_counted"
    round: int
    opening: dict[str, str | None]  # by seat; None where it was undecided
    final: dict[str, float]
    weights: dict[str, float]
    divergence: float
    apart: bool
    stale: dict[str, int] = {}  # the seats whose belief is older than their last turn, by round
    refusal: bool
    follow_up: bool = False
    stopped: str = ""
    hasty: str = ""  # how they came to agree, if that was too easily

    @property
    def opened_with(self) -> str | None:
        return measures.leader(Counter(filter(None, self.opening.values())))

    @property
    def leader(self) -> str | None:
        return measures.leader(self.final)

    def apply(self, state: State, at: datetime) -> State:
        tallies = state.get(Tallies)
        return state.put(replace(tallies, counts=(*tallies.counts, (state.seq, self))))


class AnswerDemanded(Event):
    type: Literal["answer_demanded"] = "answer_demanded"

    def apply(self, state: State, at: datetime) -> State:
        return state.put(replace(state.get(Tallies), demanded=True))

    def action(self, state: State) -> Action:
        return Action("asked for the best answer, although the seats are apart")


@dataclass(frozen=True)
class Tallies:
    counts: tuple[tuple[int, VoteCounted], ...] = ()  # each with its seq
    stopped: str = ""
    demanded: bool = False


def counted(state: State) -> VoteCounted | None:
    """The count since the rounds were closed."""
    last = state.get(Tallies).counts[-1:]
    return next((vote for seq, vote in last if state.closed and seq > state.closed_at), None)


def count(state: State) -> VoteCounted | None:
    """From each seat's latest belief, so that a dissenter whose last is missing still counts."""
    held = {s: h for s, h in readings.last_beliefs(state).items() if not state.seats[s].muted}
    if len(held) < 2:
        return None
    last = readings.Reading(state.round, {seat: belief for seat, (_, belief) in held.items()})
    spoke = {turn.seat: turn.round for turn in state.turns.values() if turn.status == "done"}
    signals = (signal(state, round_) for round_ in range(state.round, 1, -1))
    weights, tallies = reliabilities(state), state.get(Tallies)
    openings = {t.seat: belief_of(state, t) for t in said_in(state, 1) if t.scheduled}
    apart, follow_up = last.is_apart(state.spec.thresholds), _is_follow_up(state)
    return VoteCounted(
        round=last.round,
        opening={seat: measures.leader(belief) for seat, belief in openings.items() if belief},
        final=dict(measures.ranked(measures.mixture(*last.weighted(weights)))),
        weights={seat: weights[seat] for seat in last.beliefs},
        divergence=last.divergence,
        apart=apart,
        stale={seat: t.round for seat, (t, _) in held.items() if t.round < spoke[seat]},
        refusal=apart and not (tallies.demanded or follow_up),
        follow_up=follow_up,
        stopped=tallies.stopped,
        hasty=next((s.hasty for s in signals if s and s.hasty), "") if last.unanimous else "",
    )


def _is_follow_up(state: State) -> bool:
    """The question had its answer, and the beliefs are not about what was asked since."""
    earlier = [d for d in decisions(state, CONCLUSION) if state.stands(d.opened)][-1:]
    answered = any(d.content.get("answer") and d.status != "rejected" for d in earlier)
    return answered and bool(reopened_with(state))


def votes(state: State) -> dict[str, VoteCounted]:
    """By the decision that each led to."""
    counts, found = state.get(Tallies).counts, {}
    for decision in decisions(state, CONCLUSION):
        source = state.turns.get(decision.source or "")
        for seq, vote in counts:
            if source and seq < source.started and source.round == vote.round:
                found[decision.id] = vote
    return found


def _standing_vote(state: State) -> VoteCounted | None:
    decision = standing_conclusion(state)
    return votes(state).get(decision.id) if decision else None


def effect(state: State) -> Effect | None:
    """What the meeting did to its opening vote, if its conclusion stands and has a count."""
    if not (vote := _standing_vote(state)) or len(vote.opening) < 2:
        return None
    if vote.refusal or not vote.leader:
        return "unsettled"
    if not vote.opened_with:
        return "decided"
    return "kept" if vote.opened_with == vote.leader else "changed"


class AnswerAnyway(Command):
    type: Literal["answer_anyway"] = "answer_anyway"

    def decide(self, state: State, now: datetime) -> list[Event]:
        if not ((vote := counted(state)) and vote.refusal):
            raise Conflict("The session has not declined to answer.")
        return [AnswerDemanded(), *rewritten(state)]


class Settle(Command):
    """Answer one of a refusal's questions, for one more round."""

    type: Literal["settle"] = "settle"
    question: Text
    text: Text
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        return [NoteSent(kind="remark", quote=self.question, text=self.text)]


class Tally(Feature):
    optional = True
    events = (StoppedEarly, VoteCounted, AnswerDemanded)
    commands = (AnswerAnyway, Settle)
    templates = {"card:conclusion": "features/instruments/conclusion.html"}

    def observe(self, state: State, event: Event) -> State:
        if isinstance(event, RoundStarted | RolledBack):
            return state.put(replace(state.get(Tallies), stopped="", demanded=False))
        return state

    def brief(self, state: State, draft: Draft) -> Draft:
        if draft.cue.kind != CONCLUSION or draft.cue.continues or not (vote := counted(state)):
            return draft
        weights = ", ".join(f"{alias(state, seat)} {w:.2f}" for seat, w in vote.weights.items())
        label = f"The speakers’ private beliefs, weighted by how well each argued ({weights})"
        shares = "\n".join(f"{answer}: {share:.0%}" for answer, share in vote.final.items())
        draft = draft.with_brief(quoted(label, shares))
        if vote.refusal or not vote.leader or _is_follow_up(state):
            return draft
        return draft.with_brief("The likeliest of these is the meeting’s answer to the question.")

    def outcome(self, state: State) -> dict[str, Any] | None:
        if not (decision := standing_conclusion(state)):
            return None
        vote = votes(state).get(decision.id)
        return {
            "questions": (decision.content.get("questions") or "").splitlines(),
            "refusal": "questions" in decision.proposal,
            "opening_vote": vote and {"answer": vote.opened_with, "seats": vote.opening},
            "final_vote": vote and {"answer": vote.leader, "shares": vote.final},
        }

    def markdown(self, state: State) -> str:
        if not (vote := _standing_vote(state)):
            return ""
        opening = "; ".join(f"{seat}: {said or 'undecided'}" for seat, said in vote.opening.items())
        final = "; ".join(f"{answer}: {share:.0%}" for answer, share in vote.final.items())
        return (
            f"**Sealed opening vote:** {opening or 'unknown'}\n\n**Final vote, weighted:** {final}"
        )

    def view(self, state: State) -> dict[str, Any]:
        return {"votes": votes(state)}
