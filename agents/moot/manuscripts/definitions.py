"""The terms, abbreviations and macros that a text defines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from moot.core.words import UNSPACED, terms
from moot.manuscripts.changes import Span
from moot.manuscripts.paragraphs import Spans, sentences

_WORD = re.compile(rf"\\[A-Za-z]+|[^\W_{UNSPACED}]+|[{UNSPACED}]")
_MARKED = re.compile(
    r"\\(?:emph|textit|textbf|textsc|term|defn?|dfn)\{([^{}]{2,60})\}"
    r"|\{\\(?:em|it|bf) ([^{}]{2,60})\}"
    r"|(?<![A-Za-z\d*])[*_]{1,3}([^\s*_][^*_]{1,59})[*_]{1,3}(?![A-Za-z\d])"
    r"|(?:[“\"「]|``)([^\s“”\"」][^“”\"」']{1,59})(?:[”\"」]|'')"
)
_NAMING = re.compile(
    r"(?i)(?:\b(?:call(?:ed)?|define|termed|term|known as|referred to as|said to be|hereinafter"
    r"|(?:refer to|we call|we say)\b[^.]{1,60})\s+(?:(?:an?|the)\s+)?"
    r"|\((?:the\s)?|称为|称作|定义)\Z"
)
_EXPLAINING = re.compile(
    r"\s*(?:\([^()]{1,20}\)\s*)?(?:\$[^$]{1,30}\$\s*)?(?:(?:of|for)\s[^.,;]{1,40}?\s)?"
    r"(?:(?:is|are)\s+(?:an?|the|any|one|those|defined)\b|(?:\w{1,12}\s){0,2}?means?\b"
    r"|denotes?\b|refers?\sto|if\b|iff\b|when(?:ever)?\b|是指|指|定义为)"
)
_PHRASE = r"([^\W\d_][\w-]{1,30}(?:\s[\w-]{1,30}){0,3}?)"
_ENDED = r"(?=[.,;:]|\s(?:if|iff|when|whenever|of|and|in|for|which|because)\b|\s\()"
_UNMARKED = re.compile(
    rf"\b(?:(?:is|are|be)\s(?:called|termed|known\sas|said\sto\sbe)\s(?:(?:an?|the)\s)?{_PHRASE}"
    rf"{_ENDED}|[dD]efine\s(?:(?:an?|the)\s)?{_PHRASE}\s(?:as|to\sbe|of|by)\b"
    rf"|(?:An?|The|By)\s{_PHRASE}(?:\sof\s[^.,;]{{1,40}}?)?"
    r"\s(?:(?:is|are)\sdefined\s(?:as|by|to)|we\smean|refers\sto)\b"
    rf"|(?:[Ww]e\s(?:call|say)\s[^.,;]{{1,60}}?\s)(?:is\s)?([a-z-]{{4,30}})\s(?:if|when)\b)"
    rf"|称为([{UNSPACED}]{{2,8}})[。，；]"
)
# Only in a numbered definition can "A tree is a ..." be trusted to define something.
_IN_A_DEFINITION = re.compile(
    rf"(?:\\begin\{{\w{{1,20}}\}}\[|^\W{{0,4}}\w{{2,10}}\.?\s?[\d.]{{1,9}}\W{{0,3}}[(（])"
    rf"([^\])）]{{2,60}})|\bis\s(?:an?\s)?{_PHRASE}\s(?:if|iff|when)\b"
    rf"|\b(?:An?|The)\s{_PHRASE}(?:\sof\s[^.,;]{{1,40}}?)?\s(?:is|are)\s(?:an?|the|any)\b"
)
_ENTRY = re.compile(r"^(?! )[-*+ ]{0,4}(?:\\item\[|\*\*)?([^\n:*\]]{2,60})(?:\]|\*\*|:).*", re.M)
_ABBREVIATION = re.compile(r"[(（]([A-Z][A-Za-z\d]{0,7}[A-Z])s?[)）]")
_MACRO = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s?\{?(\\[A-Za-z]+)\}?"
    r"[^{}\n]{0,40}(?=\{)"
)
_SYMBOL = re.compile(
    r"\$(\\[A-Za-z]{2,20}(?:_\{?\\?\w{1,12}\}?)?|[A-Za-z]_\{?\\?\w{2,12}\}?)(?:\([^()$]{1,20}\))?"
    r"(?:\$\s(?:denotes?|stands?\sfor)\b|\s?(?::=|\\coloneqq|\\triangleq))"
)
_LONGEST_MACRO = 2_000


class Term(NamedTuple):
    name: str
    scope: Span  # the words that define it


def stems(text: str) -> list[str]:
    """Its words, so that "Safe-harbours" is "safe harbour", while "US" is not "us"."""
    return list(map(_stem, _WORD.findall(text)))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word[0] == "\\":
        return word
    if len(bare := word.removesuffix("s")) > 1 and bare.isupper():
        return bare
    word = word.lower()
    return re.sub(r"(?:ies|y|es|e|(?<!s)s)$", "", word) if len(word) > 3 else word


def defined(text: str, paragraphs: Spans, formal: list[Span], glossaries: Spans) -> Iterator[Term]:
    """`formal` are the definitions that are set apart as such."""
    for scope in formal:
        body = text[scope.start : min(scope.end, scope.start + 5 * _LONGEST_MACRO)]
        for match in [*_MARKED.finditer(body), *_IN_A_DEFINITION.finditer(body)]:
            yield from _term(match, scope)
        yield from (Term(match[1], scope) for match in _ABBREVIATION.finditer(body))
    for paragraph in paragraphs:
        yield from _in_prose(text, paragraph)
        if glossaries.touching(paragraph):
            for match in _ENTRY.finditer(text, *paragraph):
                yield from _term(match, Span(*match.span()))
    for match in _MACRO.finditer(text):
        yield Term(match[1], Span(match.start(), _closed(text, match.end())))


def _in_prose(text: str, paragraph: Span) -> Iterator[Term]:
    found = [*_UNMARKED.finditer(text, *paragraph), *_SYMBOL.finditer(text, *paragraph)]
    for match in _MARKED.finditer(text, *paragraph):
        named = _NAMING.search(text, max(paragraph.start, match.start() - 80), match.start())
        if named or _EXPLAINING.match(text, match.end(), paragraph.end):
            found.append(match)
    abbreviations = list(_ABBREVIATION.finditer(text, *paragraph))
    if not (found or abbreviations):
        return
    parts = sentences(text, paragraph)

    def sentence(match: re.Match[str]) -> Span:
        touched = parts.touching(Span(*match.span()))
        return Span(parts[touched[0]].start, parts[touched[-1]].end)

    for match in found:
        yield from _term(match, sentence(match))
    for match in abbreviations:
        if start := _spelt_out(text, paragraph.start, match):
            scope = Span(start.start(), match.end())
            if _EXPLAINING.match(text, match.end(), paragraph.end):
                scope = sentence(match)
            yield Term(match[1], scope)
            yield Term(" ".join(text[start.start() : match.start()].split()), scope)


def _term(match: re.Match[str], scope: Span) -> Iterator[Term]:
    name = " ".join(next(filter(None, match.groups())).split()).strip(".,:;")
    heading = re.match(r"(?i)(?:definition|theorem|lemma|note|proof|remark|example|定义)", name)
    if not heading and len(name.split()) <= 6 and (terms(name) or match.re is _SYMBOL):
        yield Term(name, scope)


def _spelt_out(text: str, first: int, abbreviation: re.Match[str]) -> re.Match[str] | None:
    """The first of the words before it whose initials it is made of."""
    letters = [letter.lower() for letter in abbreviation[1] if letter.isupper()]
    words = list(_WORD.finditer(text, max(first, abbreviation.start() - 120), abbreviation.start()))
    near = words[-len(letters) - 3 :]
    for n in reversed(range(len(near))):
        initials = [word[0][0].lower() for word in near[n:]]
        rest = iter(initials[1:])
        if initials[0] == letters[0] and all(letter in rest for letter in letters[1:]):
            return near[n]
    # "Hypertext markup language" has more letters in its abbreviation than it has words.
    return next((word for word in near[-len(letters) :] if word[0][0].lower() == letters[0]), None)


def _closed(text: str, opening: int) -> int:
    depth, body = 0, text[opening : opening + _LONGEST_MACRO]
    for brace in re.finditer(r"(?<!\\)[{}]|\\(?:newcommand|def)\b", body):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return opening + brace.end()
    return min(len(text), opening + _LONGEST_MACRO)
