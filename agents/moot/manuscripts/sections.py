"""A text's headings, and the text in pieces that a model can read one at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moot.core.documents import Kind
from moot.core.words import clipped, plain
from moot.manuscripts.changes import Span

_TINY = 400
_LONGEST_TITLE = 120
_TERSE = 5  # words, in a heading that ends with a full stop
_RUN_IN = re.compile(r"(?<=[a-z]{3})\.(?: .*)?$")
_BREAKS = [
    re.compile(pattern) for pattern in (r"\n[ \t]*\n", r"[.!?]\s|[。！？]|\|\n", r"\n", r"\s")
]
_LATEX_LEVELS = ["part", "chapter", "section", "subsection", "subsubsection"]
_LATEX = re.compile(
    rf"^[ \t]*\\({'|'.join(_LATEX_LEVELS)})\*? ?(?:\[[^\]\n]{{0,200}}\])?"
    r"\{((?:[^{}]|\{[^{}]{0,200}\}){0,300})",
    re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"^ {0,3}(?:(?P<fence>```|~~~).*|(?P<marks>#{1,6})[ \t]+(?P<title>\S.*)"
    r"|(?P<above>[^\s|>-].{0,200})\n(?P<rule>={3,}|-{3,})[ \t]*$)",
    re.MULTILINE,
)
_NUMBERED = re.compile(
    r"^ {0,8}(?:(?P<number>\d{1,2}(?:\.\d{1,2}){0,4}|[A-Z](?:\.\d{1,2}){1,3})\.?[ \t]{1,8}"
    r"[^\W\da-z_].{0,80}|(?i:chapter|part|appendix|section|article) (?:[\d.]{1,8}|[A-Z]{1,5})"
    r"(?:[.:]? {1,3}[^a-z\s].{0,80})?|第.{1,5}[章节節].{0,40})"
    r"(?:(?<![.,;:。，])$|(?<=\.)(?=\n\n))",
    re.MULTILINE,
)


class Section(NamedTuple):
    title: str
    start: int
    end: int


class Head(NamedTuple):
    line: Span
    level: int
    title: str  # as it is written, with any markup

    @property
    def readable(self) -> str:
        bare = re.sub(r"\{#[^}]*\}|\\label\{[^}]*\}|\\[a-z]+(?=\{)|[{}]", "", self.title[:500])
        return clipped(plain(bare), _LONGEST_TITLE) or "Untitled"


def sections(text: str, kind: Kind, most: int) -> list[Section]:
    """They cover the text, and none is longer than `most`."""
    if most < 1:
        raise ValueError("a section must have room for a character")
    heads = headings(text, kind)
    titles = ["Opening" if heads else "The text", *(head.readable for head in heads)]
    starts = [0, *(head.line.start for head in heads)]
    tiny = min(_TINY, most // 4)
    merged: list[Section] = []
    for title, start, end in zip(titles, starts, [*starts[1:], len(text)], strict=True):
        if merged and (last := merged[-1]).end - last.start < tiny:
            untitled = last.end == starts[1]
            merged[-1] = Section(title if untitled else last.title, last.start, end)
        elif merged and end == len(text) and end - start < tiny:
            merged[-1] = merged[-1]._replace(end=end)
        elif start < end:
            merged.append(Section(title, start, end))
    found = []
    for title, start, end in merged:
        spans = list(pieces(text, Span(start, end), most))
        for number, span in enumerate(spans, 1):
            found.append(Section(title + f" ({number} of {len(spans)})" * (len(spans) > 1), *span))
    return found


def pieces(text: str, span: Span, most: int) -> Iterator[Span]:
    """Of about one size, and cut between paragraphs, or else sentences, lines or words."""
    start, end = span
    while end - start > most:
        count = -((start - end) // most)
        cut = _cut(text, start + most // 4, start + (end - start) // count, start + most)
        yield Span(start, cut)
        start = cut
    yield Span(start, end)


def _cut(text: str, first: int, best: int, last: int) -> int:
    for pattern in _BREAKS:
        if cuts := [match.end() for match in pattern.finditer(text, first, last)]:
            return next((cut for cut in cuts if cut >= best), cuts[-1])
    return last


def headings(text: str, kind: Kind) -> list[Head]:
    if kind == "latex":
        return [
            Head(Span(*match.span()), _LATEX_LEVELS.index(match[1]), match[2])
            for match in _LATEX.finditer(text)
        ]
    marked = [] if kind == "text" else list(_markdown_headings(text))
    # From a PDF whose headings look like the rest of it, Markdown has a title at most.
    if kind == "text" or (kind in ("pdf", "docx") and len(marked) < 2):
        return sorted([*marked, *_numbered_headings(text)])
    return marked


def _markdown_headings(text: str) -> Iterator[Head]:
    fence = None
    front_matter = text.find("\n---", 3, 5_000) if text.startswith("---\n") else -1
    for match in _MARKDOWN.finditer(text, front_matter + 1):
        if match["fence"]:
            fence = None if fence == match["fence"] else fence or match["fence"]
        elif not fence and match["marks"]:
            yield Head(Span(*match.span()), len(match["marks"]), match["title"].rstrip("# \t"))
        elif not fence:
            yield Head(Span(*match.span()), 1 if "=" in match["rule"] else 2, match["above"])


def _numbered_headings(text: str) -> Iterator[Head]:
    for match in _NUMBERED.finditer(text):
        start, end = match.span()
        before = text[max(0, start - 3) : start].rstrip(" ")
        level = (match["number"] or "").count(".") + 1
        apart = not before.strip() or before.endswith("\n\n")
        in_a_list = level == 1 and re.match(r"\n *\d{1,2}\.? ", text[end : end + 12])
        a_sentence = match[0].endswith(".") and (level > 1 or len(match[0].split()) > _TERSE)
        if (apart or before.endswith((".\n", "。\n"))) and not (in_a_list or a_sentence):
            yield Head(Span(start, end), level, _RUN_IN.sub("", match[0].strip()))
