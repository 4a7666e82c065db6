"""The Clerk reads a trip out of plain words, for the person to confirm."""

import re
from contextlib import suppress

from moot.core.drafts import AGAIN
from moot.core.log import Event
from moot.core.spec import CLERK
from moot.core.state import State, Turn
from moot.features.consultations import SeatConsulted, consult
from moot.formats.trip.cells import read_date
from moot.formats.trip.facts import TripUnderstood
from moot.formats.trip.places import words
from moot.formats.trip.stated import stated

READING = "reading"

_DATE, _TEXT = r"\d{4}-\d\d-\d\d|none", r"[^\n:]{2,50}"
_REQUEST = {  # field: label, what goes there, and its form
    "from": ("From", "the city they leave from", _TEXT),
    "to": ("To", "the cities to visit, with ; between", _TEXT),
    "start": ("Start", "YYYY-MM-DD", _DATE),
    "end": ("End", "YYYY-MM-DD", _DATE),
    "travellers": ("Travellers", "how many, children included", r"\d{1,2}"),
    "children": ("Children", "their ages", r"\d{1,2}(, \d{1,2}){0,5}|none"),
    "cap": ("Budget", "for everything, as a number", r"\d{2,6}|none"),
    "currency": ("Currency", "such as EUR", "[A-Z]{3}"),
    "priority": ("Priority", "cost or experience", "cost|experience"),
    "pace": ("Pace", "relaxed, moderate or packed", "relaxed|moderate|packed"),
    "diet": ("Diet", "such as vegetarian", _TEXT),
    "mobility": ("Mobility", "any limits", _TEXT),
    "needs": ("Stay", "what it must allow or be, such as pets or entire home", _TEXT),
    "avoid": ("Avoid", "sights or kinds of transport that they do not want", _TEXT),
}
_OWN_WORDS = ("from", "to", "children", "diet", "mobility", "needs", "avoid")
_FIXED = ("currency", "priority", "pace")
_NOTHING = re.compile(
    r"(none|unknown|n/?a|not (stated|given|specified|mentioned))\b.*|no|<.*|-*", re.I
)


def understand(state: State) -> SeatConsulted:
    form = "\n".join(f"{label}: <{hint}>" for label, hint, _ in _REQUEST.values())
    task = (
        f"Today is {state.at:%A %Y-%m-%d}. Fill in this form from the question, which asks for a "
        f"trip. Write “none” where it does not say. Reply with the form alone:\n\n{form}"
    )
    if len(state.spec.question) < 1000:
        task += f"\n\n{AGAIN} {state.spec.question}"
    pattern = r"\n".join(f"{label}: ({shape})" for label, _, shape in _REQUEST.values())
    return consult(state, CLERK, READING, task, words=150, pattern=pattern)


def read(state: State, asked: SeatConsulted, turn: Turn | None) -> list[Event]:
    fields, text = {}, turn.text if turn else ""
    for key, (label, _, _) in _REQUEST.items():
        found = re.search(rf"^\W*{label}[*_ ]*[:：][*_ ]*(.*)", text, re.I | re.M)
        if found and not _NOTHING.fullmatch(value := found[1].strip(" *_.\r")[:300]):
            with suppress(ValueError):
                fields[key] = _for_the_form(key, value)
    if turn and state.profiles[turn.call.model].small:
        fields = {key: value for key, value in fields.items() if not _invented(state, key, value)}
        for said in _said(state):
            fields |= stated(said, state.at.date())
        if fields.get("from") == fields.get("to"):
            fields.pop("from", None)
    return [TripUnderstood(fields=fields)]


def _said(state: State) -> list[str]:
    return [state.spec.question, *(action.text for action in state.actions)]


def _for_the_form(key: str, value: str) -> str:
    if key in ("start", "end"):
        return read_date(value).isoformat()
    return value.lower() if key in ("pace", "priority") else value


def _invented(state: State, key: str, value: str) -> bool:
    """A small model fills every line, and a need that nobody has would rule out every stay."""
    if key in _OWN_WORDS:
        said = " ".join(_said(state))
        return not set(words(value).split()) <= set(words(said).split())
    return key in _FIXED and not re.fullmatch(_REQUEST[key][2], value)
