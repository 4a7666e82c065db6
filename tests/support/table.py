"""The engine alone, with the test playing every model."""

import json
from copy import copy
from datetime import UTC, datetime, timedelta

from moot import forks
from moot.archive import read_event
from moot.catalog import ENGINE
from moot.core.calls import Ask, Fault, Report
from moot.core.log import VERSION, Record
from moot.core.models import FREE, MANUAL, Profile
from moot.core.prompts import request_for
from moot.core.transcript import Receipt

CONCLUSION = "Answer: Build it.\nReasons: Riders want it.\nDissent: Speaker B doubts the cost."


class Table:
    """A reply from a seat that was not asked is an error."""

    def __init__(self, *, seed=1, profile=None, profiles=None, now=None, known=(), **spec):
        defaults = {"question": "Should we build the tram?", "model": "test:one"}
        defaults["instruments"] = "off"
        spec = ENGINE.parse_spec(defaults | spec)
        self.profile, self.profiles = profile or Profile(prices=FREE), profiles or {}
        self.now = now or datetime(2026, 1, 1, tzinfo=UTC)
        profiles = self._look_up(spec.model_names)
        change = ENGINE.open(
            spec, seed=seed, profiles=profiles, actor="chair", now=self.now, known=known
        )
        self.state, self.records, self.blobs = change.state, change.records, change.blobs

    def _look_up(self, models):
        known = {MANUAL: Profile(context=10**8, prices=FREE), **self.profiles}
        return {model: known.get(model, self.profile) for model in models}

    def submit(self, command, actor="moot"):
        self.now += timedelta(seconds=1)
        profiles = self._look_up(command.model_names())
        change = ENGINE.advance(self.state, command, actor=actor, now=self.now, profiles=profiles)
        self.state = change.state
        self.records += change.records
        self.blobs = self.blobs | change.blobs
        return change.records

    def do(self, type_, **fields):
        return self.submit(ENGINE.parse_command({"type": type_, **fields}), "chair")

    def fork(self, **fields):
        request, fork = forks.Fork(**fields), copy(self)
        profiles = self._look_up(request.models.values())
        change = forks.fork(
            self.records, self.state, request, profiles=profiles, actor="chair", now=self.now
        )
        fork.state, fork.records = change.state, change.records
        return fork

    @property
    def calls(self):
        steps = ENGINE.steps(self.state).values()
        return [self.state.call(step.turn) for step in steps if isinstance(step, Ask)]

    @property
    def asked(self):
        return [turn.seat for turn in self.state.under_way]

    def turn(self, seat):
        """The seat's latest."""
        return [turn for turn in self.state.turns.values() if turn.seat == seat][-1]

    def request(self, seat):
        assert seat in self.asked, f"{seat} was not asked; {self.asked} were"
        return request_for(self.state, self.turn(seat))

    def sent(self, call):
        return request_for(self.state, call).text

    def prompt(self, seat):
        return self.request(seat).text

    def reply(self, seat, text="", **report):
        turn = next((t for t in self.calls if t.seat == seat and t.id in self.state.turns), None)
        assert turn, f"{seat} was not asked; {self.asked} were"
        return self.report(turn, text, **report)

    def report(self, turn, text="", **report):
        self.submit(Report(turn=turn.id, attempt=turn.attempt, text=text, **report))
        return turn.id

    def fail(self, seat, message="It broke.", kind="final", wait=None, **report):
        return self.reply(seat, fault=Fault(message=message, kind=kind, wait=wait), **report)

    def play(self, until=lambda: False):
        """Stock replies, until nothing is asked."""
        while self.calls and not until():
            turn = self.calls[0]
            stock = CONCLUSION if turn.cue.kind == "conclusion" else f"Point {turn.id}."
            self.report(turn, stock)
        return self

    def play_to(self, round_):
        return self.play(until=lambda: self.state.round == round_)

    @property
    def described(self):
        return ENGINE.describe(self.state)

    @property
    def stages(self):
        """How far each of the moderator's actions has got."""
        subjects = [row.subject for row in ENGINE.transcript(self.state)]
        return [s.stage for s in subjects if isinstance(s, Receipt) and s.stage]

    def refolded(self):
        """The state, from the log as it would be stored."""
        return ENGINE.fold(
            Record(r.seq, r.at, r.actor, read_event(json.loads(r.event.model_dump_json()), VERSION))
            for r in self.records
        )
