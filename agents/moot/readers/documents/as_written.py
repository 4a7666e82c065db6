"""Markdown, LaTeX and plain text, which are kept as they were written."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from moot.core.documents import Document, Figure, Heading, Kind
from moot.core.words import clipped, plain
from moot.readers.documents import refusals
from moot.readers.documents.writer import heading, is_caption
from moot.readers.text import Decoded

MAX_PLACES = 50_000  # headings and figures together

Places = Iterator[Heading | Figure]

_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,})")
_HASHED = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"\n {0,3}(={2,}|-{2,})[ \t]*$", re.MULTILINE)
_IMAGE = re.compile(r"!\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\][(\[]|<img\s[^<>]*+>")
_ALT = re.compile(r"\balt=\"([^\"]*)")
_NUMBERED = re.compile(
    r"(?:(\d{1,2}(?:\.\d{1,2})*)\.?\s+[^\W\da-z_]|(?i:chapter|part|appendix) [\dA-Z]+\b"
    r"|第[\d一二三四五六七八九十百]+[章节節]).{0,80}(?<![.,;:。])"
)

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_VERBATIM = "verbatim|Verbatim|lstlisting|minted|comment"
_UNSET = re.compile(
    rf"\\[\\%]|%.*|\\begin\{{({_VERBATIM})\*?\}}(?s:.*?)(?:\\end\{{\1\*?\}}|\Z)",
)
_OPTION = r"\*?\s*+(?:\[[^\[\]]*+\]\s*+)?"
_SECTION = re.compile(rf"\\({'|'.join(_LEVELS)}){_OPTION}\{{")
_FIGURE = re.compile(
    r"\\begin\{((?:wrap|sideways|margin)?figure\*?)\}.*?(?:\\end\{\1\}|\Z)|\\includegraphics\b",
    re.DOTALL,
)
_SUBFIGURE = re.compile(r"\\begin\{subfigure\}.*?(?:\\end\{subfigure\}|\Z)", re.DOTALL)
_CAPTION = re.compile(rf"\\caption{_OPTION}\{{")
_BRACE = re.compile(r"\\.|[{}]")
_LABEL = re.compile(r"\\label\{[^{}]*\}")
_STYLED = re.compile(r"\\(?:emph|text[a-z]{2})\{([^{}]*)\}|\\([&%#_])")
_INCLUDED = re.compile(r"\\(?:input|include|subfile)\{([^{}\n]{1,100})\}")
_LONGEST_ARGUMENT = 2000


def read_as_written(kind: Kind, decoded: Decoded) -> Document:
    text = decoded.text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > refusals.MAX_CHARACTERS:
        raise refusals.too_long()
    warnings = decoded.warnings
    if kind == "latex":
        live = _UNSET.sub(lambda hit: hit[0] if len(hit[0]) == 2 else " " * len(hit[0]), text)
        found, warnings = _in_latex(live), (*warnings, *_missing_files(live))
    else:
        found = _in_lines(text, markdown=kind == "markdown")
    if len(places := list(islice(found, MAX_PLACES + 1))) > MAX_PLACES:
        raise refusals.too_large(f"a file may have at most {MAX_PLACES:,} headings and figures")
    return Document(
        kind=kind,
        text=text,
        headings=tuple(place for place in places if isinstance(place, Heading)),
        figures=tuple(place for place in places if isinstance(place, Figure)),
        warnings=warnings,
        encoding=decoded.encoding,
        newline=_newline(decoded.text),
    )


def _newline(text: str) -> Literal["\n", "\r\n", "\r"]:
    """The commonest."""
    both, feeds, returns = text.count("\r\n"), text.count("\n"), text.count("\r")
    if feeds - both >= max(both, returns - both):
        return "\n"
    return "\r\n" if both >= returns - both else "\r"


def _in_lines(text: str, *, markdown: bool) -> Places:
    front = _FRONT_MATTER.match(text)
    fence, ended = "", -2
    for found in _LINE.finditer(text, front.end() if front else 0):
        line, at = found[0].rstrip(), found.start()
        after_a_gap, ended = at > ended + 1, found.end()
        if fence:
            fence = "" if fence in line and not line.strip().strip(fence[0]) else fence
        elif markdown and (opening := _FENCE.match(line)):
            fence = opening[1]
        elif markdown and (hashed := _HASHED.match(line)):
            closed = hashed[2].rstrip("#")
            title = closed if closed.endswith(" ") else hashed[2]
            yield heading(at, len(hashed[1]), plain(title[:1000]))
        elif after_a_gap and (under := _UNDERLINE.match(text, ended)) and line[0] not in "-*>|=":
            yield heading(at, 1 if "=" in under[1] else 2, plain(line[:1000]))
        elif markdown:
            yield from _images(line, at)
        elif after_a_gap and is_caption(line):
            yield Figure(at=at, caption=clipped(line, 1000))
        elif after_a_gap and text.startswith("\n\n", ended) and (n := _NUMBERED.fullmatch(line)):
            yield heading(at, (n[1] or "").count(".") + 1, line)


def _images(line: str, at: int) -> Places:
    for image in _IMAGE.finditer(line):
        if line.count("`", max(image.start() - 200, 0), image.start()) % 2 == 0:
            caption = image[1] or "".join(_ALT.findall(image[0]))
            yield Figure(at=at + image.start(), caption=clipped(caption, 1000))


def _in_latex(text: str) -> Places:
    body = max(text.find(r"\begin{document}"), 0)  # A preamble only defines commands.
    used = {section[1] for section in _SECTION.finditer(text, body)}
    levels = [name for name in _LEVELS if name in used]
    for section in _SECTION.finditer(text, body):
        yield heading(section.start(), levels.index(section[1]) + 1, _argument(text, section.end()))
    for figure in _FIGURE.finditer(text, body):
        whole = _SUBFIGURE.sub("", figure[0])
        caption = _argument(whole, found.end()) if (found := _CAPTION.search(whole)) else ""
        yield Figure(at=figure.start(), caption=clipped(caption, 1000))


def _argument(text: str, start: int) -> str:
    """The words from here to the brace that closes them."""
    depth, end = 1, start
    for brace in islice(_BRACE.finditer(text, start, start + _LONGEST_ARGUMENT), 100):
        depth, end = depth + (brace[0] == "{") - (brace[0] == "}"), brace.start()
        if not depth:
            break
    words = _LABEL.sub("", text[start:end]).replace("~", " ")
    return _STYLED.sub(lambda found: found[1] or found[2] or "", words)


def _missing_files(text: str) -> list[str]:
    if names := list(dict.fromkeys(_INCLUDED.findall(text))):
        return [f"It includes other files, which were not read: {clipped(', '.join(names), 200)}."]
    return []
