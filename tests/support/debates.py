"""What scripted models say to the instruments."""

import json
import re

from tests.support.table import CONCLUSION, Table

OPTIONS = ["build", "wait"]
REFUSAL = (
    "Reasons: Both accept the route.\nDissent: Speaker B doubts the cost.\n"
    "Questions:\n1. What does a kilometre cost?\n2. How many would ride it?"
)


def belief(build):
    """That the tram should be built, in percent."""
    (best, sure), (other, rest) = sorted(
        [("build", build), ("wait", 100 - build)], key=lambda p: -p[1]
    )
    others = [{"answer": other, "percent": rest}]
    return json.dumps({"answer": best, "percent_sure": sure, "others": others})


def mark(validity=8, credibility=5, conduct="open-minded", certainty="measured"):
    scores = {"validity": validity, "credibility": credibility}
    return {
        "claim": "It pays.",
        "reasons": [{"reason": "Riders want it.", "why": "A survey says so.", **scores}],
        "rivals": [{"reason": "Buses are cheaper.", "why": "Not for each rider.", **scores}],
        "conduct": conduct,
        "certainty": certainty,
    }


def dispute(holder, denier, claim="The tram pays for itself"):
    return {
        "claim": claim,
        "held_by": [{"turn": holder, "why": "Fares cover it."}],
        "denied_by": [{"turn": denier, "why": "Costs overrun."}],
        "settled_by": "What did the last line cost?",
    }


def rating(form, marks=None):
    """For the turns that the form asks about. The first holds a claim that the second denies."""
    turns = [name for name in form["properties"] if name != "disputes"]
    rated = {turn: (marks or {}).get(turn, mark()) for turn in turns}
    disputes = {"disputes": [dispute(*turns[:2])] if turns[1:] else []}
    return json.dumps(rated | disputes if "disputes" in form["properties"] else rated)


class Debate(Table):
    """With the instruments on, and two candidate answers."""

    def __init__(self, **spec):
        super().__init__(**{"instruments": "standard", "options": OPTIONS} | spec)

    def probes(self, kind=None):
        return [p for p in self.calls if p.id in self.state.probes and kind in (None, p.cue.kind)]

    def believe(self, seat, build):
        probe = next(probe for probe in self.probes("belief") if probe.seat == seat)
        return self.report(probe, belief(build))

    def rate(self, **marks):
        for probe in self.probes():
            if "rating" in probe.cue.kind:
                self.report(probe, rating(probe.cue.form, marks))

    def round(self, *beliefs, texts=(), **marks):
        """Each seat speaks and gives its belief, and the judge rates them."""
        for n, (seat, build) in enumerate(zip(self.state.seats, beliefs, strict=False)):
            self.reply(seat, texts[n] if texts else f"Point {self.turn(seat).id}.")
            self.believe(seat, build)
        self.rate(**marks)
        return self

    @property
    def alarms(self):
        return [alarm["kind"] for alarm in self.described["alarms"]]


class Seats:
    """A script for the loopback provider. Ben opens against, and then gives way to anything."""

    def __init__(self):
        self.builds = {"Ada": [90], "Ben": [5, 85]}  # by round; the last holds from then on
        self.says, self.marks, self._heard = {}, {}, {}

    def last(self, seat):
        """The latest request for one of its turns."""
        return self._heard[seat]

    def __call__(self, call):
        call.finish(self._probe(call) if call.form else self._turn(call))

    def _turn(self, call):
        self._heard[call.seat] = call.text
        if call.seat == "Clerk":
            return REFUSAL if "the meeting gives no answer" in call.text else CONCLUSION
        if "Kept: <the point>" in call.text:
            return "Withdrawn: That it pays.\nKept: The route.\nPosition: Against."
        return _nth(self.says.get(call.seat, [f"{call.seat} makes a point."]), _turns_taken(call))

    def _probe(self, call):
        fields = call.form["properties"]
        if "lesson" in fields:
            return json.dumps({"lesson": "Cost it first.", "general": "Use base rates."})
        if "query" in fields:
            return json.dumps({"query": "tunnel overran"})
        if "answer" not in fields:
            return rating(call.form, self.marks)
        if "turn" in fields:
            return belief(85 if "Speaker A said" in call.text else 5)
        seat = "Ada" if call.text.startswith("You are Speaker A") else "Ben"
        heard = re.findall(r"Speaker A said in round (\d+)", call.text)
        return belief(_nth(self.builds[seat], int(heard[-1]) - 1 if heard else 0))


def _turns_taken(call):
    return sum(message["role"] == "assistant" for message in call.body["messages"])


def _nth(items, n):
    return items[min(n, len(items) - 1)]
