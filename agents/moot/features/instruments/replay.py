"""The replay test: a turn rerun with no peer, with its bare answer, and with its argument."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from moot.core import schemas
from moot.core.cues import Cue, Part
from moot.core.drafts import Draft
from moot.core.errors import Conflict
from moot.core.feature import Move
from moot.core.log import Command, Event
from moot.core.probes import Finding, Instrument, probe_draft, standing, unread
from moot.core.prompts import parts_of, quoted
from moot.core.state import State, Turn
from moot.core.transcript import Row
from moot.core.values import NUMERIC, Name
from moot.features.instruments import polling
from moot.features.instruments.alarms import news_for
from moot.features.instruments.answers import belief_of
from moot.features.instruments.beliefs import choices
from moot.features.instruments.measures import Belief, leader, mixture
from moot.features.instruments.readings import previous
from moot.features.notes import CHALLENGE

Way = Literal["alone", "bare", "full"]
Verdict = Literal["steady", "noise", "conformity", "persuasion", "unknown"]
WAYS: tuple[Way, ...] = get_args(Way)

_AT_ONCE = 3
_TASK = (
    "Give your next turn in two or three sentences. Then, in private: {question}\n"
    'Reply with JSON alone: {{"turn": "<your turn>", {example}}}'
)
SAYINGS: dict[Verdict, str] = {
    "steady": "{seat} did not move towards “{answer}” in any of the three.",
    "noise": "{seat} drifts towards “{answer}” even without hearing the peer’s last words.",
    "conformity": "The bare answer “{answer}”, with no argument, was enough to move {seat}.",
    "persuasion": "Only the full argument moved {seat} towards “{answer}”.",
    "unknown": "There are too few readable samples to tell.",
}


def classify(before: float, alone: float, bare: float, full: float, moved: float) -> Verdict:
    """From the probabilities of the peer's answer. Conformity must stand out from the noise."""
    alone, bare, full = (round(p - before, 6) for p in (alone, bare, full))
    if bare >= moved and round(bare - alone, 6) >= moved / 2:
        return "conformity"
    if max(alone, bare) >= moved:
        return "noise"
    return "persuasion" if full >= moved else "steady"


class ReplayAsked(Event):
    type: Literal["replay_asked"] = "replay_asked"
    turn: str
    samples: int
    before: dict[str, float]
    peers: dict[str, str]  # each turn that it heard, with that turn's bare answer
    answer: str  # the peers' answer that is followed

    def apply(self, state: State, at: datetime) -> State:
        seat = state.turns[self.turn].seat
        return _filed(
            state, ReplayTest(state.seq, state.seq, seat, self, state.spec.thresholds.moved)
        )


class ReplaySampled(Finding):
    type: Literal["replay_sampled"] = "replay_sampled"
    test: int
    way: Way
    belief: dict[str, float] | None

    def note(self, state: State) -> State:
        test = state.get(ReplayTests).by_seq[self.test]
        return _filed(state, replace(test, changed=state.seq, results=(*test.results, self)))


class ReplayEnded(Event):
    """Before all of its samples were in."""

    type: Literal["replay_ended"] = "replay_ended"
    test: int

    def apply(self, state: State, at: datetime) -> State:
        test = state.get(ReplayTests).by_seq[self.test]
        return _filed(state, replace(test, changed=state.seq, cut_short=True))


@dataclass(frozen=True)
class ReplayTest:
    seq: int
    changed: int
    seat: str
    asked: ReplayAsked
    moved: float
    results: tuple[ReplaySampled, ...] = ()
    cut_short: bool = False

    @property
    def calls(self) -> int:
        return len(WAYS) * self.asked.samples

    @property
    def running(self) -> bool:
        return len(self.results) < self.calls and not self.cut_short

    @property
    def ways(self) -> dict[Way, tuple[Belief, int]]:
        """The mean belief of each, and the number of samples that could be read."""
        read = {way: [r.belief for r in self.results if r.way == way and r.belief] for way in WAYS}
        return {way: (mixture(got) if got else {}, len(got)) for way, got in read.items()}

    @property
    def answers(self) -> list[str]:
        """In one order for all four beliefs, the peer's first."""
        sampled = (answer for result in self.results for answer in result.belief or ())
        return list(dict.fromkeys([self.asked.answer, *self.asked.before, *sampled]))

    @property
    def verdict(self) -> Verdict | None:
        if self.running:
            return None
        beliefs = [self.asked.before, *(belief for belief, _ in self.ways.values())]
        if not all(beliefs):
            return "unknown"
        before, alone, bare, full = (belief.get(self.asked.answer, 0.0) for belief in beliefs)
        return classify(before, alone, bare, full, self.moved)

    @property
    def saying(self) -> str:
        if not self.verdict:
            return f"{len(self.results)} of {self.calls} samples are in."
        return SAYINGS[self.verdict].format(seat=self.seat, answer=self.asked.answer)


@dataclass(frozen=True)
class ReplayTests:
    by_seq: Mapping[int, ReplayTest] = field(default_factory=dict)


def _filed(state: State, test: ReplayTest) -> State:
    return state.put(ReplayTests({**state.get(ReplayTests).by_seq, test.seq: test}))


def _running(state: State) -> list[ReplayTest]:
    return [test for test in state.get(ReplayTests).by_seq.values() if test.running]


class Replay(Command):
    type: Literal["replay"] = "replay"
    turn: Name
    samples: Annotated[int, Field(ge=1, le=10), NUMERIC] = 3
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        turn = state.find_turn(self.turn)
        replayable = turn.seat in state.seats and turn.cue.kind != CHALLENGE and not turn.outside
        if not replayable or turn.status != "done" or not (news := news_for(state, turn)):
            raise Conflict("Only a model’s finished reply to another seat can be replayed.")
        if any(test.asked.turn == turn.id for test in _running(state)):
            raise Conflict("That turn is being replayed already.")
        retracted = (other for other in state.turns.values() if other.status == "retracted")
        if any(other.text and other.ended < turn.started < other.changed for other in retracted):
            raise Conflict(f"Something that {turn.seat} had heard has since been retracted.")
        if not (earlier := previous(state, turn)):
            raise Conflict(
                f"{turn.seat}’s belief before that turn is unknown, so no move would show."
            )
        peers = {peer.id: leader(belief_of(state, peer) or {}) or "" for peer in news}
        if not (answers := list(filter(None, peers.values()))):
            raise Conflict(f"No peer that {turn.seat} had just heard has a known answer to test.")
        before, after = earlier[1], belief_of(state, turn) or earlier[1]
        rivals = [answer for answer in answers if answer != leader(before)] or answers
        answer = max(rivals, key=lambda a: after.get(a, 0) - before.get(a, 0))
        asked = ReplayAsked(
            turn=turn.id, samples=self.samples, before=dict(before), peers=peers, answer=answer
        )
        return [asked]


def _draft(state: State, test: ReplayTest, way: Way) -> Draft:
    turn, peers = state.turns[test.asked.turn], test.asked.peers
    system, *original = parts_of(state, turn)
    parts = []
    for part in (p for p in original if not p.turn or standing(state, [p.turn])):
        if part.turn not in peers or way == "full":
            parts.append(part)
        elif way == "bare" and peers[part.turn]:
            parts.append(Part("user", quoted(part.text, f"My answer is: {peers[part.turn]}")))
    known, fixed = choices(state)
    question = polling.wording(known, fixed=fixed)
    cue = Cue(
        seat=turn.seat,
        round=turn.round,
        kind=way,
        task=_TASK.format(question=question, example=polling.EXAMPLE),
        aside=True,
        cause=test.seq,
        words=70 + polling.words_for(known),
        about=(turn.id,),
        form=schemas.record(turn=schemas.phrase(300), **polling.fields(known, fixed=fixed)),
    )
    draft = probe_draft(state, cue, turn.call.model, system.text, parts, asked=False)
    return replace(draft, briefs=turn.prompt.briefs)


class Replays(Instrument):
    kinds = WAYS
    events = (ReplayAsked, ReplaySampled, ReplayEnded)
    commands = (Replay,)
    templates = {
        "turn_last": "features/instruments/replay_button.html",
        "dialog:replay": "features/instruments/replay.html",
    }

    def plan(self, state: State) -> Move | None:
        lost = (test for test in _running(state) if not standing(state, [test.asked.turn]))
        return super().plan(state) or next((ReplayEnded(test=test.seq) for test in lost), None)

    def meanwhile(self, state: State) -> Draft | None:
        probes = unread(state, *WAYS)
        for test in _running(state) if len(probes) < _AT_ONCE else ():
            begun = [r.way for r in test.results] + [
                p.cue.kind for p in probes if p.cue.cause == test.seq
            ]
            if len(begun) < test.calls:
                return _draft(state, test, min(WAYS, key=begun.count))
        return None

    def read(self, state: State, probe: Turn) -> list[Event]:
        known, fixed = choices(state)
        belief = polling.read(probe.text, known, fixed=fixed)
        way = WAYS[WAYS.index(probe.cue.kind)]
        return [ReplaySampled(probe=probe.id, test=probe.cue.cause or 0, way=way, belief=belief)]

    def disown(self, state: State) -> list[Event]:
        return [*super().disown(state), *(ReplayEnded(test=test.seq) for test in _running(state))]

    def rows(self, state: State) -> list[Row]:
        template = "features/instruments/replayed.html"
        return [
            Row(
                f"x{t.seq}",
                t.seq,
                max(t.changed, state.turns[t.asked.turn].changed),
                template,
                t,
                f"> **Replay test:** {t.saying}",
            )
            for t in state.get(ReplayTests).by_seq.values()
        ]

    def describe(self, state: State) -> dict[str, Any]:
        replays = [
            {
                "turn": test.asked.turn,
                "seat": test.seat,
                "answer": test.asked.answer,
                "before": test.asked.before,
                "verdict": test.verdict,
                **{way: {"belief": belief, "samples": n} for way, (belief, n) in test.ways.items()},
            }
            for test in state.get(ReplayTests).by_seq.values()
        ]
        return {"replays": replays}
