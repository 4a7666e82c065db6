"""A review at the engine's table, and replies in the forms that its seats are asked for."""

import re

from moot.core.documents import Document, digest_of
from moot.features.evidence.sources import Contents, ReadReport, sources
from moot.formats.review.ledger import Ledger
from moot.formats.review.manuscript import Manuscript
from tests.support.table import CONCLUSION, Table

TEXT = """\
# The bridge

The main span is 4,250 metres long, and rests on two towers.

Steel never rusts, so the deck needs no paint.

The toll will repay the loan within a year.

Nobody lives near the northern ramp.

Crossing the main span of 4,250 metres takes an hour on foot.
"""
FAULTS = {
    "Steel never rusts": "Steel rusts slowly",
    "within a year": "within a generation",
    "Nobody lives": "Few people live",
    "two towers": "three towers",
}


def critique(*quotes):
    points = (f"Quote: {quote}\nObjection: “{quote}” is false. Check it." for quote in quotes)
    return "\n\n".join(points) or "None"


def edit(objection, new, old=None):
    replaced = f"Old:\n```\n{old}\n```\n" if old else ""
    return f"{objection}: Edit\nWhy: It was wrong.\n{replaced}New:\n```\n{new}\n```\n"


def ruling(word, *items):
    return "\n\n".join(f"{item}: {word}\nWhy: That is how {item} stands." for item in items)


def stock(prompt):
    """A reply that gives the review nothing more to do."""
    if "You are the verifier" in prompt:
        return ruling("Real", *re.findall(r"^Edit (E\d+)", prompt, re.MULTILINE))
    if "Write the conclusion" in prompt:
        return CONCLUSION
    word = "Rebut" if "You are the author" in prompt else "Concede"
    return ruling(word, *re.findall(r"^Objection (O\d+)", prompt, re.MULTILINE)) or "None"


class Review(Table):
    def __init__(self, text=TEXT, *, kind="markdown", figures=(), **spec):
        document = {"name": "bridge.md", "text": text or " "}
        super().__init__(**{"format": "review", "document": document, "rounds": 1} | spec)
        if text:
            self.read(text, kind=kind, figures=figures)

    def read(self, text, **facts):
        """Play the runner that reads the latest file."""
        source = list(sources(self.state).values())[-1]
        document = Document(**{"kind": "markdown", "text": text} | facts)
        sizes = {"size": len(text), "pages": 0, "passages": 1, "tokens": 1}
        contents = Contents(file=source.file, text=digest_of(b""), kind=document.kind, **sizes)
        self.submit(ReadReport(source=source.id, attempt=1, contents=contents, document=document))

    def revise(self, text):
        self.do("revise_document", document={"name": "bridge-2.md", "text": text})
        self.read(text)

    def play(self, until=lambda: False):
        while self.calls and not until():
            self.report(self.calls[0], stock(self.sent(self.calls[0])))
        return self

    def propose(self, faults=FAULTS, verdict="Real"):
        """From the first critique until an edit for each fault is pending."""
        first, edits = len(self.ledger.objections) + 1, len(self.ledger.edits) + 1
        self.reply("Ada", critique(*faults))
        self.reply(
            "Ben", "".join(edit(f"O{n}", new) for n, new in enumerate(faults.values(), first))
        )
        self.reply("Cy", ruling(verdict, *(f"E{n + edits}" for n in range(len(faults)))))
        return self

    @property
    def ledger(self):
        return self.state.get(Ledger)

    @property
    def text(self):
        return self.state.get(Manuscript).text

    @property
    def statuses(self):
        return [objection.status for objection in self.ledger.objections.values()]

    @property
    def edits(self):
        return [each.status for each in self.ledger.edits.values()]

    def passage(self, objection):
        span = self.ledger.objections[objection].span
        return span and self.text[span.start : span.end]
