"""A blind ballot: whose answers a reviewer is shown, under which letters, and what it replied."""

import re
from collections.abc import Callable, Sequence
from itertools import permutations
from string import ascii_uppercase

from moot.blocks.footing import in_full
from moot.blocks.forms import Form, Line
from moot.blocks.stages import Task
from moot.core.lots import drawn
from moot.core.prompts import quoted
from moot.core.state import State, Turn
from moot.core.values import Frozen
from moot.core.visibility import alias
from moot.core.words import plain
from moot.features.dial import AUTO_DIAL

_RANK = (
    "These are other speakers’ answers, unnamed and in no order. Check each for errors, then "
    "rank them by whether they are right. Length and confidence count for nothing."
)
_MOST_LISTED = 4  # A small model picks from every possible order, of which five would have 120.
_LABEL = re.compile(r"\b(?i:responses?) ([A-K])\b")
_LETTERS_ALONE = re.compile(r"(?:[\W\d]|\b[A-K]\b)+")
_ITEM = re.compile(r"^[^\S\n]*(\d{1,2})(?:[.):]|st|nd|rd|th)", re.MULTILINE)
_NO_ORDER = re.compile(r"[=<]|\b(?:tie[ds]?|equal(?:ly)?|worst to best|worse than)\b", re.I)


class Ballot(Frozen):
    turn: str
    order: tuple[str, ...] = ()  # seats, the best first
    problem: str = ""  # why it does not count
    spoiled: bool = False  # it was cast, and could not be read


def _form(count: int) -> Form:
    labels = [f"Response {letter}" for letter in ascii_uppercase[:count]]
    orders = map(" > ".join, permutations(labels)) if count <= _MOST_LISTED else ()
    one = f"Response [A-{ascii_uppercase[count - 1]}]"
    hint = "every response once, the best first, with “>” between them"
    return Form(
        (
            Line("Assessment", "what each response gets right or wrong"),
            Line("Ranking", hint, tuple(orders), f"{one}( > {one}){{{count - 1}}}"),
        )
    )


def paper(state: State, reviewer: str, answers: Sequence[Turn]) -> Task:
    """Each reviewer has an order of its own, and is not shown its own answer."""
    others = (turn for turn in answers if turn.seat != reviewer)
    shown = sorted(others, key=lambda turn: drawn(8, state.seed, reviewer, turn.id))
    responses = (
        quoted(f"Response {letter}", _unsigned(state, turn))
        for letter, turn in zip(ascii_uppercase, shown, strict=False)
    )
    about = tuple(turn.id for turn in shown)
    text = "\n\n".join([*responses, _RANK])
    return Task(text, _form(len(shown)), reads=(), about=about, ignores=(AUTO_DIAL,))


def _unsigned(state: State, turn: Turn) -> str:
    """Without its author's names. One that the question uses is its subject, and stays."""
    asked = " ".join([state.spec.question, *state.spec.options])
    text = in_full(state, turn).text
    for name in {turn.seat, alias(state, turn.seat)}:
        if len(name) > 1 and name not in asked:
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "[the author]", text)
    return text


def read(state: State, turn: Turn) -> Ballot:
    if turn.status != "done":
        return Ballot(turn=turn.id, problem=turn.error or "It was stopped.")
    authors = _authors(state, turn)
    stated = plain(_form(2).read(in_full(state, turn).text).get("Ranking", ""))
    order = letters_in(stated)
    if not stated:
        problem = "It gives no ranking."
    elif order is None:
        problem = "Its ranking has a tie, or does not run from best to worst."
    elif sorted(order) != list(authors):
        problem = "It does not rank each response exactly once."
    else:
        return Ballot(turn=turn.id, order=tuple(authors[letter] for letter in order))
    return Ballot(turn=turn.id, problem=problem, spoiled=True)


def letters_in(ranking: str) -> list[str] | None:
    """From a numbered list, whose lines may go on to mention others, or the first paragraph."""
    lines = [line for line in ranking.splitlines() if _ITEM.match(line)]
    if len(lines) > 1:
        lines.sort(key=lambda line: int(_ITEM.findall(line)[0]))
        in_step = _ITEM.findall("\n".join(lines)) == [str(n + 1) for n in range(len(lines))]
        return [letter for line in lines for letter in _letters(line)[:1]] if in_step else None
    first = ranking.partition("\n\n")[0]
    first = first.partition("\n")[0] if len(_letters(first.partition("\n")[0])) > 1 else first
    return None if _NO_ORDER.search(first.strip("<>")) else _letters(first)


def _letters(text: str) -> list[str]:
    bare = _LABEL.sub(r"\1", text)
    return re.findall("[A-K]", bare) if _LETTERS_ALONE.fullmatch(bare) else _LABEL.findall(text)


def _authors(state: State, turn: Turn) -> dict[str, str]:
    seats = (state.turns[shown].seat for shown in turn.cue.about)
    return dict(zip(ascii_uppercase, seats, strict=False))


def unmasked(state: State, turn: Turn, text: str, name: Callable[[str], str] = str) -> str:
    """A reviewer's letters mean nothing to anyone else."""
    authors = _authors(state, turn)
    return _LABEL.sub(lambda m: f"{name(authors[m[1]])}’s" if m[1] in authors else m[0], text)


def assessment(state: State, turn: Turn) -> str:
    return _form(2).read(in_full(state, turn).text).get("Assessment", "")
