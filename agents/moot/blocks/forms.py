"""A reply in labelled lines: how it is asked for, enforced on a small model, and read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from moot.core.cues import Blanks
from moot.core.replies import records, text_of, whole_json
from moot.core.state import Turn


class Line(NamedTuple):
    label: str
    hint: str
    choices: tuple[str, ...] = ()  # none for prose
    shape: str = "¶"  # a pattern for the built-in sampler, where there are no choices


@dataclass(frozen=True)
class Form:
    lines: tuple[Line, ...]
    least: int = 1  # times that the lines repeat
    most: int = 1

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(line.label for line in self.lines)

    @property
    def wording(self) -> str:
        times = f"{self.least} to {self.most}" if self.least < self.most else self.most
        repeated = f", {times} times over" if self.most > 1 else ""
        lines = "\n".join(f"{line.label}: <{line.hint}>" for line in self.lines)
        return f"Reply in exactly this form{repeated}, with the labels in English:\n{lines}"

    @property
    def pattern(self) -> str:
        once = r"\n".join(f"{escaped(line.label)}: {_either(line)}" for line in self.lines)
        more = rf"(\n\n{once}){{{max(self.least - 1, 0)},{self.most - 1}}}"
        return once + more * (self.most > 1)

    @property
    def blanks(self) -> Blanks:
        labels = tuple((line.label, line.choices) for line in self.lines)
        return Blanks(labels=labels, least=self.least, most=self.most)

    def read(self, text: str) -> dict[str, str]:
        """By label. One that is missing is left out, and of one given twice the last counts."""
        return {label: body for label, body in _fields(text, self.labels) if label and body}

    def read_all(self, text: str) -> list[dict[str, str]]:
        """For lines that repeat. A label that comes again begins the next record."""
        found: list[dict[str, str]] = []
        for label, body in _fields(text, self.labels):
            if label and (not found or label in found[-1]):
                found.append({})
            if label:
                found[-1][label] = body
        return [{label: body for label, body in each.items() if body} for each in found]


def as_markdown(turn: Turn) -> str:
    """Each of a turn's labelled lines as a paragraph, with its label in bold."""
    fields = _fields(turn.text, turn.cue.sections)
    return "\n\n".join(
        f"**{label}:**" + ("\n\n" if "\n" in body else " ") + body if label else body
        for label, body in fields
    )


def _either(line: Line) -> str:
    return f"({'|'.join(map(escaped, line.choices))})" if line.choices else line.shape


def escaped(text: str) -> str:
    """For a sampler's pattern. `re.escape` also escapes what its dialect does not allow to be."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text).replace("¶", r"\u00b6")


@lru_cache(maxsize=64)
def _heading(labels: Sequence[str]) -> re.Pattern[str]:
    """“Answer: x”, “**Final answer:** x”, “2. Answer 2: x”, and “## Answer” alone on a line."""
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.compile(
        rf"^[ \t#*_-]{{0,8}}(?:\d{{1,2}}[.)] [*_]{{0,2}})?(?:my |the )?(?:final )?({names})"
        r"(?: #?\d{1,2}(?=[*_ ]{0,3}[:：]))?(?:[*_ ]{0,3}[:：](?:[*_]{1,2}(?!\S))?|[*_ \r]{0,4}$)",
        re.IGNORECASE | re.MULTILINE,
    )


def _fields(text: str, labels: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """What comes before the first label has the label ""."""
    known = {label.casefold(): label for label in labels}
    data = whole_json(text)
    if isinstance(data, dict) and not known.keys() & map(str.casefold, data):
        data = next((value for value in data.values() if isinstance(value, list | dict)), None)
    if pairs := [(key.casefold(), value) for each in records(data) for key, value in each.items()]:
        yield from ((known[key], _plain(value)) for key, value in pairs if key in known)
        return
    label, start = "", 0
    for heading in _heading(labels).finditer(text):
        yield label, _unpaired(text[start : heading.start()].strip())
        label, start = known.get(heading[1].casefold(), ""), heading.end()
    fence = "```" * text.lstrip().startswith("```")
    yield label, _unpaired(text[start:].strip().removesuffix(fence).strip())


def _unpaired(body: str) -> str:
    """Without the other half of a bold that began before its label."""
    return body.removesuffix("**").removeprefix("**") if body.count("**") == 1 else body


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, str):
        return value.strip()
    return ", ".join(
        text_of(item, 20_000) for item in (value if isinstance(value, list) else [value])
    )
