"""The regular expression that the built-in runtime's sampler holds a reply to."""

import re

from moot.blocks.forms import escaped
from moot.core.prompts import Request
from moot.core.tool_words import text_arguments
from moot.core.words import sentences
from moot.features.evidence.excerpts import listed_in
from moot.providers import grammar

_WORDS_A_SENTENCE = 25
_QUOTABLE = range(12, 220)  # characters
# Less the letters that share a first byte with bullets and emoji, into which a model would stray.
_LETTER = r"[\p{L}&&[^\u2000-\u2FFF\U00010000-\U0010FFFF]]"
# Barred from the mark that it wanted, a model would start a sentence in any script.
_LATIN = r"[\p{L}&&[A-\u024F]]"
_BEYOND_LATIN = re.compile(r"[^\W\d\x00-\u024f]{2}")


def shape(request: Request) -> str:
    """Small models ignore a word limit and headings, so the sampler enforces both."""
    if request.form:
        return grammar.regex(request.form)
    # No colon near the start, where a model would put a name. Every repeat has a bound.
    letter = _LETTER if _BEYOND_LATIN.search(request.text) else _LATIN
    # After a label's space a model often wants a figure, and raves if it may not have one.
    first = f"({letter}|[0-9])" if request.pattern else letter
    sentence = first + r"[^\n.!?。:]{7}([^\n.!?。]|[0-9]\.[0-9]){1,320}[.!?。]"

    def prose(least: int, at_most: int) -> str:
        return f"{sentence}( ?{sentence}){{{least - 1},{max(at_most, least) - 1}}}"

    most = request.call.words // _WORDS_A_SENTENCE
    if request.pattern:
        return request.pattern.replace("¶", prose(1, 2))
    if not request.sections:
        quoted = quotation(request.text)
        body = f"{sentence} {quoted}{prose(1, most - 2)}" if quoted else prose(2, most)
        return "|".join([rf"((Yes|No)\. )?{body}", *_calls(request)])
    first, *rest = request.sections
    bodies = [f"{name}: {prose(1, most // len(rest))}" for name in rest]
    return r"\n\n".join([f"{first}: {sentence}", *bodies])


def _calls(request: Request) -> list[str]:
    """A whole reply may be one call, and prose cannot start as a call does."""
    if not (request.may_call and request.call.tooling):
        return []
    shapes = []
    for tool in request.tools:
        names = text_arguments(tool)
        fields = ", ".join(rf'"{name}": "[^"\\\n]{{1,200}}"' for name in names or ())
        inner = r"[^\n]{0,400}" if names is None else fields
        shapes.append(rf"{request.call.tooling.mark} {tool.name} \{{{inner}\}}")
    return shapes


def quotation(prompt: str) -> str:
    """Any sentence of the evidence in a prompt, cited. Unforced, a small model never quotes."""
    options = [
        f'{escaped(sentence)}" \\[{escaped(label)}\\]'
        for label, text in listed_in(prompt).items()
        for sentence in sentences(re.sub(r"(?m)^#.*", "", text))
        if len(sentence) in _QUOTABLE and not re.search('["“”]', sentence)
    ]
    return f'"({"|".join(options)}) ' if options else ""
