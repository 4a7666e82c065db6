"""Random sessions: any commands, in any order, with any faults."""

import json
import random
from contextlib import suppress
from itertools import pairwise

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.errors import Refusal
from moot.core.models import FREE, Profile, Usage
from moot.core.prompts import heard, request_for
from moot.features.budget import cap_of
from moot.features.pacing import Tempo
from tests.support.debates import belief, mark, rating
from tests.support.table import Table

SECRET = "For the first seat alone."


def random_command(table, rng):
    state, recent = table.state, rng.choice([3, 99])
    seat, turn = rng.choice(list(state.seats)), rng.choice(list(state.turns)[-recent:] or ["t1"])
    decision = f"d{len(table.described['decisions'])}"
    return rng.choice(
        [
            *({"type_": name} for name in ("pause", "resume", "next_round", "conclude")),
            *({"type_": name, "turn": turn} for name in ("stop", "skip", "retry", "continue")),
            {"type_": "answer", "turn": turn, "text": "Pasted."},
            {"type_": "say", "text": "For all."},
            {"type_": "say", "text": SECRET, "to": "Ada"},
            {"type_": "route", "turn": turn, "to": seat},
            {"type_": "challenge", "seat": seat},
            {"type_": "mute", "seat": seat, "muted": rng.random() < 0.5},
            {"type_": "add_seat", "name": f"Seat {state.seq}"},
            {"type_": "set_model", "seat": seat, "model": rng.choice(["manual", "test:two"])},
            {"type_": "set_pace", "pace": rng.choice(["auto", "round"])},
            {"type_": "set_contentiousness", "value": rng.random()},
            {"type_": "set_budget", "tokens": (cap_of(state).tokens or 0) + 5000},
            {"type_": "rollback", "round": rng.randint(1, max(state.round, 1))},
            {"type_": "draft_lesson", "round": 1},
            {"type_": "replay", "turn": turn, "samples": 1},
            {"type_": "set_reliability", "seat": seat, "value": rng.random()},
            {"type_": "record_outcome", "text": "So it went.", "went": "mixed", "answer": "wait"},
            {"type_": "answer_anyway"},
            {"type_": "approve", "decision": decision},
            {"type_": "reject", "decision": decision, "reason": "Think again."},
        ]
    )


def random_report(table, rng):
    turn = rng.choice(table.calls)
    usage = Usage(input_tokens=turn.call.input_estimate, output_tokens=turn.call.max_tokens)
    if rng.random() < 0.2:
        kind = rng.choice(["rate", "busy", "context", "lost", "final"])
        table.report(turn, fault={"kind": kind, "message": "It broke."})
    elif form := turn.cue.form:
        marks = {name: mark(conduct=rng.randint(1, 7)) for name in turn.cue.about}
        text = rating(form, marks) if "rating" in turn.cue.kind else belief(rng.choice([5, 90]))
        table.report(turn, text, usage=usage)
    else:
        text = f"Point {turn.id}. " + "word " * rng.randrange(150)
        table.report(turn, text, cut_off=rng.random() < 0.2, usage=usage)


def unasked(state):
    """The calls that a pause holds back."""
    return sum(not (call.cue.form and call.cue.cause) for call in state.calls)


def random_session(seed):
    rng = random.Random(seed)
    table = Table(
        seed=seed,
        seats=[{}] * rng.randint(2, 4),
        rounds=rng.randint(1, 6),
        profile=Profile(context=rng.choice([2500, 50_000]), prices=FREE),
        instruments=rng.choice(["off", "standard", "full"]),
        budget={"tokens": rng.choice([8_000, 10**6])},
    )
    sent = {turn.id: request_for(table.state, turn) for turn in table.state.turns.values()}
    for _ in range(70 if table.state.spec.instruments == "off" else 120):
        paused, before = table.state.get(Tempo).paused, unasked(table.state)
        if table.calls and rng.random() < 0.7:
            random_report(table, rng)
        else:
            with suppress(Refusal):
                table.do(**random_command(table, rng))
        state = table.state
        assert state.status != "running" or table.calls, "running, with nothing at work"
        assert state.usage.tokens <= cap_of(state).tokens
        assert len(set(table.asked)) == len(table.asked), "a seat has two turns under way"
        assert not (paused and state.get(Tempo).paused and unasked(state) > before)
        for turn in (call for call in state.calls if call.id not in sent):
            sent[turn.id] = request_for(state, turn)
            if turn.under_way:
                assert all(other.status == "done" for other in heard(state, turn))
    return table, sent


@pytest.mark.parametrize("seed", range(60))
def test_whatever_happens_the_session_keeps_its_promises(seed):
    table, sent = random_session(seed)
    state = table.state

    assert table.refolded() == state
    for turn in state.calls:
        request = request_for(state, turn)
        roles = [message.role for message in request.messages]
        assert request == sent[turn.id], "what a turn was sent has changed since"
        assert roles[0] == roles[-1] == "user"
        assert all(one != other for one, other in pairwise(roles))
        assert turn.seat == "Ada" or SECRET not in request.text

    approvals = [r for r in table.records if r.event.type == "decision_approved"]
    assert all(record.actor == "chair" for record in approvals)
    assert approvals or state.status != "finished"

    exported = json.dumps(archive.dump(table.records, {})).encode()
    restored = archive.restore(exported, now=table.now)
    assert restored.records[: len(table.records)] == table.records
    assert not ENGINE.steps(restored.state)

    for checkpoint in table.described["checkpoints"][-1:]:
        fork = table.fork(round=checkpoint["round"])
        assert (fork.calls, fork.described["outcome"]) == ([], None)
        fork.do("resume")
        assert fork.play().state.status != "running"
