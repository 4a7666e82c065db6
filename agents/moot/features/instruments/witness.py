"""What the instruments add to a session's history: changes of mind, and checks on each claim."""

import re

from moot.core.feature import Feature
from moot.core.log import Event
from moot.core.retrospect import Claim, Mark, TurningPoint
from moot.core.state import State, Turn
from moot.core.turns import TurnFinished
from moot.core.visibility import with_names
from moot.core.words import clipped, label_key, likeness
from moot.features.decisions import Decision, Docket
from moot.features.instruments import measures, readings, tally
from moot.features.instruments.answers import belief_of
from moot.features.instruments.beliefs import BeliefRead
from moot.features.instruments.concessions import ConcessionsListed, concessions
from moot.features.instruments.disputes import Contested, dispute_map
from moot.features.instruments.ratings import Scorebook
from moot.features.instruments.reliability import Corrections
from moot.features.instruments.replay import ReplayTests
from moot.features.provenance import ALIKE, ANSWER, QUOTED, approvals

_LABEL = 60


def _change_of_mind(state: State, turn: Turn) -> TurningPoint | None:
    belief, before = belief_of(state, turn), readings.previous(state, turn)
    if not (belief and before):
        return None
    was, now = measures.leader(before[1]), measures.leader(belief)
    if was == now:
        return None
    old, new = (f"“{clipped(answer, _LABEL)}”" if answer else "undecided" for answer in (was, now))
    return TurningPoint("mind", f"went from {old} to {new}", turn.id, turn.seat)


def _voters(state: State, decision: Decision, answer: str | None) -> list[Mark]:
    """Each seat by its last belief, linked to the turn since which it had held that view."""
    held: dict[str, tuple[Turn, str | None, float]] = {}
    for turn in state.turns.values():
        if turn.ended < decision.opened and (belief := belief_of(state, turn)):
            view = measures.leader(belief)
            unmoved = turn.seat in held and held[turn.seat][1] == view
            held[turn.seat] = held[turn.seat][0] if unmoved else turn, view, max(belief.values())
    return [
        Mark(
            "claimed" if view == answer else "disputed",
            seat,
            f"Held “{clipped(view, QUOTED)}” from this turn on, and ended {sure:.0%} sure.",
            since.id,
        )
        for seat, (since, view, sure) in held.items()
        if view
    ]


def _count(vote: tally.VoteCounted) -> Mark:
    shares = ", ".join(f"“{clipped(a, _LABEL)}” {share:.0%}" for a, share in vote.final.items())
    return Mark("checked", "The weighted vote", shares)


def _named(text: str, vote: tally.VoteCounted) -> str | None:
    """The candidate that an answer begins with, or the vote's winner if that is most like it."""
    for answer in sorted(vote.final, key=len, reverse=True):
        if re.match(rf"{re.escape(answer.rstrip('.'))}(?![a-z0-9])", text, re.IGNORECASE):
            return answer
    alike = {answer: likeness(answer, text) for answer in vote.final}
    return vote.leader if measures.leader(alike) == vote.leader and any(alike.values()) else None


def _with_vote(state: State, decision: Decision, claim: Claim) -> Claim:
    """The beliefs are about the first question, and not about a follow-up or an edit."""
    vote = tally.votes(state).get(decision.id)
    if claim.section != ANSWER or ANSWER in decision.edits or not vote or vote.follow_up:
        return claim
    claim = claim.marked(_count(vote))
    if not (answer := _named(claim.text, vote)):
        return claim
    inferred = label_key(answer) != label_key(claim.text)
    voters = [mark._replace(inferred=inferred) for mark in _voters(state, decision, answer)]
    backed = any(mark.verb == "claimed" for mark in voters)
    return claim.without(*claim.by_verb["claimed"] if backed else ()).marked(*voters)


def _opponents(decision: Decision, claim: Claim, dispute: Contested) -> list[Mark]:
    """“It pays” and “it never pays” are alike, so the claimant's own side says which this is."""
    sides = {s: p for s, p in dispute.positions.items() if p.turn.ended < decision.opened}
    own = (sides[mark.by].holds for mark in claim.by_verb["claimed"] if mark.by in sides)
    if (holds := next(own, None)) is None:
        return []
    verb, what = "Denied" if holds else "Held", clipped(dispute.claim, QUOTED)
    return [
        Mark("disputed", seat, f"{verb} “{what}”. {side.why}".strip(), side.turn.id, inferred=True)
        for seat, side in sides.items()
        if side.holds != holds
    ]


def _withdrawals(state: State, decision: Decision, claim: Claim) -> list[Mark]:
    taken_back = (
        (state.turns[t], with_names(state, c.point)) for t, c in concessions(state) if not c.kept
    )
    return [
        Mark("disputed", turn.seat, f"Withdrew its concession: “{point}”", turn.id, inferred=True)
        for turn, point in taken_back
        if turn.ended < decision.opened and likeness(point, claim.text) >= ALIKE
    ]


def _refutations(state: State, claim: Claim) -> list[Mark]:
    """The moderator's, of a turn that made it or in words like it."""
    refuted = {c.seq: c.refuted for c in state.get(Corrections).made if c.refuted}
    made_in, marks = {mark.row for mark in claim.by_verb["claimed"] if mark.row}, []
    for action in (action for action in state.actions if action.seq in refuted):
        event = refuted[action.seq]
        if event.turn in made_in or likeness(event.text, claim.text) >= ALIKE:
            note = (
                f"Marked something that {event.seat} said as false: {clipped(event.text, QUOTED)}"
            )
            marks.append(Mark("disputed", action.actor, note, event.turn, action.at))
    return marks


def _refusal(state: State, decision: Decision) -> list[Claim]:
    vote = tally.votes(state).get(decision.id)
    if not (vote and vote.refusal) or decision.content.get(ANSWER):
        return []
    marks = Mark("claimed", decision.by), _count(vote), *_voters(state, decision, None)
    return [Claim(ANSWER, "Answer", tally.NO_ANSWER, (*marks, *approvals(state, decision)))]


def _checks(state: State, claim: Claim) -> list[Mark]:
    """The judge's scores and the replay tests of the turns that made it."""
    marks = []
    for turn in filter(None, (state.turns.get(m.row or "") for m in claim.by_verb["claimed"])):
        for judged in state.get(Scorebook).scores.get(turn.id, ()):
            if judged.rating and (score := judged.rating.score) is not None:
                note = f"As judge, scored {turn.seat}’s argument {score:.2f} (1 is flawless)."
                marks.append(Mark("checked", judged.sitting.judge, note, turn.id))
        for test in state.get(ReplayTests).by_seq.values():
            if test.asked.turn == turn.id and test.verdict:
                marks.append(Mark("checked", "The replay test", test.saying, turn.id))
    return marks


class Witness(Feature):
    optional = True

    def turning_point(self, state: State, event: Event) -> TurningPoint | None:
        if isinstance(event, BeliefRead | TurnFinished):
            return _change_of_mind(state, state.turns[event.turn])
        if isinstance(event, ConcessionsListed) and any(
            not c.kept for c in event.concessions or ()
        ):
            seat = state.turns[event.turn].seat
            return TurningPoint("mind", "withdrew a concession", event.turn, seat)
        return None

    def trace(self, state: State, decision: str, claims: list[Claim]) -> list[Claim]:
        ruled, disputes = state.get(Docket).decisions[decision], dispute_map(state)
        traced = _refusal(state, ruled)
        for claim in claims:
            claim = _with_vote(state, ruled, claim)
            if claim.section != "dissent":  # Whoever denies the claim is the dissent's author.
                for dispute in (d for d in disputes if likeness(d.claim, claim.text) >= ALIKE):
                    claim = claim.marked(*_opponents(ruled, claim, dispute))
                claim = claim.marked(*_withdrawals(state, ruled, claim))
            traced.append(claim.marked(*_refutations(state, claim), *_checks(state, claim)))
        return traced
