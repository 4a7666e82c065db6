"""Reading a conclusion out of whatever shape a model gave it."""

import re

from moot.core.replies import whole_json

_KEYS = {
    "answer": "answer",
    "final answer": "answer",
    "reasons": "summary",
    "reason": "summary",
    "reasoning": "summary",
    "summary": "summary",
    "dissent": "dissent",
    "remaining dissent": "dissent",
}
_QUESTIONS = re.compile(
    r"(?:^[ #]{0,8}|(?<=[.!?] ))[*_]{0,2}(?:open |ranked )?questions"
    r"[*_]{0,2}(?: ?[:：][*_]{0,2}| *$)",
    re.IGNORECASE | re.MULTILINE,
)
_ITEM = re.compile(r"\n+\s*(?:\d+[.)]|[-*•])?\s*|(?<=[?？])\s+(?:\d+[.)] )?")
_NAMES = "|".join(_KEYS)
# "## Answer", "**Answer:** yes", "1. Answer: yes", the word alone on a line, or "… Dissent: none".
_RUN_ON = r"(?<=[.!?] )(?=\*{0,2}(?-i:Reasons|Dissent)\*{0,2}:)"
_HEADING = re.compile(
    rf"(?:^[ #]{{0,8}}(?:(?:\d\.|-) )?|{_RUN_ON})(?P<mark>[*_]{{0,2}})(?P<name>{_NAMES})"
    r"(?: ?[:：](?P=mark)|(?P=mark) ?[:：]|(?P=mark)[ \r]{0,4}$)",
    re.IGNORECASE | re.MULTILINE,
)


def read_conclusion(text: str) -> dict[str, str | None]:
    """`answer`, `summary` and `dissent`. What is missing is None, and no text is dropped."""
    found: dict[str, list[str]] = {"answer": [], "summary": [], "dissent": []}
    for key, body in _from_json(text) or _from_headings(text):
        if body.strip():
            found[key].append(body.strip())
    return {key: "\n\n".join(bodies) or None for key, bodies in found.items()}


def split_questions(text: str) -> tuple[str, list[str]]:
    """The text without its section of questions, and those in their order."""
    if not (heading := _QUESTIONS.search(text)):
        return text, []
    following = _HEADING.search(text, heading.end())
    end = following.start() if following else len(text)
    items = (item.strip(" *_") for item in _ITEM.split(f"\n{text[heading.end() : end]}"))
    return text[: heading.start()] + text[end:], list(dict.fromkeys(filter(None, items)))


def _from_headings(text: str) -> list[tuple[str, str]]:
    sections, key, start = [], "summary", 0
    for heading in _HEADING.finditer(text):
        if text.count("```", start, heading.start()) % 2 == 0:
            sections.append((key, text[start : heading.start()]))
            key, start = _KEYS[heading["name"].casefold()], heading.end()
    return [*sections, (key, text[start:])]


def _from_json(text: str) -> list[tuple[str, str]]:
    data = whole_json(text)
    if not isinstance(data, dict) or not any(key.lower() in _KEYS for key in data):
        return []
    return [
        (_KEYS[key.lower()], _plain(value))
        if key.lower() in _KEYS
        else ("summary", f"{key}: {_plain(value)}")
        for key, value in data.items()
    ]


def _plain(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(f"- {item}" for item in value)
    return "" if value is None else str(value)
