"""A session with evidence, whose errands are run by their real runners."""

from moot.catalog import ENGINE, RUNNERS
from moot.features.evidence.errands import Errand
from moot.providers.hangup import Hangup
from moot.runners.context import Blobs, Context
from tests.support.debates import Debate

REPORT = """\
# The tram study

The line will cost 412 million in all, which is 15% more than the council was told in March.

Fares are expected to cover 61% of running costs. The consultants do not believe that the line \
pays for itself within thirty years.
"""
TUNNEL = "Boring the tunnel under the river overran by 90 million in Zurich."


def file(name="study.md", text=REPORT):
    return {"name": name, "text": text}


def long_file(paragraphs=120, planted=TUNNEL):
    """The planted sentence is far in, and shares no word with the question."""
    filler = "Committee {} met, noted the minutes, and adjourned for lunch at the usual hour. "
    body = [filler.format(n) * 9 for n in range(paragraphs)]
    body.insert(paragraphs * 3 // 4, planted)
    return file("minutes.txt", "\n\n".join(body))


class Hearing(Debate):
    def __init__(self, *, working=True, **spec):
        super().__init__(**{"instruments": "off", "evidence": [file()]} | spec)
        self.working, self.store = working, Blobs()
        self._catch_up()

    @property
    def errands(self):
        return [step for step in ENGINE.steps(self.state).values() if isinstance(step, Errand)]

    def submit(self, command, actor="moot"):
        records = super().submit(command, actor)
        self._catch_up()
        return records

    def _catch_up(self):
        for data in self.blobs.values():
            self.store.put(data)
        while self.working and self.errands:
            self.run(self.errands[0])

    def run(self, step):
        context = Context(self.state, None, Hangup(), print, blobs=self.store)
        super().submit(RUNNERS[type(step)](step, context))

    def checked(self, turn):
        return next(check for check in self.described["sourcing"] if check["turn"] == turn)
