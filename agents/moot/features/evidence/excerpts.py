"""A passage of evidence, as it is recorded and as a model reads it."""

import re
from collections.abc import Iterable

from moot.core.models import estimate_tokens
from moot.core.prompts import quoted
from moot.core.values import Frozen

_LISTED = re.compile(r"^\[(S\d+\.\d+)\] .*:((?:\n>.*)+)", re.MULTILINE)


class Excerpt(Frozen):
    source: str
    number: int  # from 1, within its source
    name: str  # the source's
    page: int | None = None
    text: str

    @property
    def id(self) -> str:
        return f"{self.source}.{self.number}"

    @property
    def place(self) -> str:
        return f"{self.name}, page {self.page}" if self.page else self.name

    @property
    def tokens(self) -> int:
        return estimate_tokens(listed([self])) + 1


def listed(excerpts: Iterable[Excerpt]) -> str:
    """Each line is marked as a quotation, so that none can pass for the moderator's."""
    return "\n\n".join(quoted(f"[{each.id}] {each.place}", each.text) for each in excerpts)


def listed_in(text: str) -> dict[str, str]:
    """The passages in a prompt, by their labels."""
    return {label: re.sub(r"\n> ?", "\n", lines) for label, lines in _LISTED.findall(text)}


def fitting(excerpts: Iterable[Excerpt], tokens: int) -> list[Excerpt]:
    """The first of them, up to this size."""
    taken = []
    for each in excerpts:
        if (tokens := tokens - each.tokens) < 0:
            break
        taken.append(each)
    return taken
