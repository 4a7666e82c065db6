"""What may be going on in the sender's mind, checked against norms and scored by code."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from moot.blocks.footing import Footing, Said, answers_to_the_moderator, said_on, stage_on
from moot.blocks.forms import Form, Line
from moot.blocks.picks import ItemsPicked, acted_on, check_offered, entry, item_id, standing_pick
from moot.blocks.stages import Task, turns_in
from moot.core.errors import Conflict
from moot.core.feature import Move
from moot.core.log import Command, Event
from moot.core.prompts import quoted
from moot.core.state import State
from moot.core.values import Name
from moot.core.words import listed
from moot.features.agenda import Passes
from moot.formats.metamind.asking import last_word_to, share_in, share_line
from moot.formats.metamind.spec import NORMS, READER, Settings

GUESSING, CHECKING = "Hypotheses", "Norms"
TYPES = ("belief", "desire", "intention", "emotion", "thought")

_GUESS = """\
Do not reply to the message. Give rival hypotheses about what is going on in its sender's mind, \
beyond what the words say. Make them differ in substance and in type, and include the most \
innocent one that fits. Diagnose nobody, and assume nothing that you were not told."""
_CHECK = """\
Check each hypothesis against what is usual for these roles, this relationship and this culture. \
Where a norm explains the wording better, revise the hypothesis. Do not reason from a stereotype, \
and do not explain away what is plainly hostile. Then give two chances for it as revised: with \
the message in hand, and before anyone had read it. Several hypotheses may be true at once."""

_FORM = Form(
    (
        Line("Hypothesis", "one sentence about the sender"),
        Line("Type", listed(TYPES, "or"), TYPES),
        Line("Clue", "the few words of the message that suggest it, copied exactly"),
    )
)
_WORDS_EACH = 60
_QUOTATION = re.compile(r'["“«„]([^"“”«»„]+)["”»“]')
_UNCHANGED = re.compile(
    r"(?:(?:unchanged|same|as|above|is|stated|no|not|none|n a|changed?|changes|revision|revised"
    r"|needed|stands)\b ?)*"
)


@dataclass(frozen=True)
class Hypothesis:
    id: str
    number: int
    type: str | None
    text: str
    clue: str | None  # only if those words are in the message
    norm: str | None = None
    revised: str | None = None
    plausibility: float | None = None
    prior: float | None = None
    score: float | None = None

    @property
    def wording(self) -> str:
        return self.revised or self.text


class Ranking(NamedTuple):
    hypotheses: dict[str, Hypothesis]
    unread: int  # entries with no hypothesis in them, or beyond the most that were asked for
    check: Said | None
    picked: Hypothesis | None  # by the moderator

    @property
    def ranked(self) -> list[Hypothesis]:
        """Those with no score come last."""
        return sorted(self.hypotheses.values(), key=lambda h: (h.score is None, -(h.score or 0)))

    @property
    def best(self) -> Hypothesis | None:
        return next((each for each in self.ranked if each.score is not None), None)

    @property
    def selected(self) -> Hypothesis | None:
        return self.picked or self.best


def guessing(state: State) -> Move | None:
    most = state.get(Settings).hypotheses
    form = replace(_FORM, least=min(most, 3), most=most)
    task = Task(_GUESS, form, _WORDS_EACH * most, answers_to_the_moderator(state))
    footing = last_word_to(state, READER)
    return stage_on(state, GUESSING, "hypotheses", lambda _: task, footing, seats=[READER])


def checking(state: State) -> Move | None:
    said = _guessed(state)
    if not said or not (found := _read(state, said)[0]):
        return None
    shown = [quoted(f"Hypothesis {each.number}", each.text) for each in found]
    text, words = "\n\n".join([*shown, _CHECK]), _WORDS_EACH * len(found)
    task = Task(text, _check_form(len(found)), words, answers_to_the_moderator(state))
    return stage_on(state, CHECKING, "norms", lambda _: task, _footing(state, said), seats=[NORMS])


def ranking(state: State) -> Ranking:
    if not (said := _guessed(state)):
        return Ranking({}, 0, check=None, picked=None)
    found, unread = _read(state, said)
    check = next(iter(said_on(state, CHECKING, _footing(state, said))), None)
    if check and found:
        lines = _check_form(len(found)).read(check.text)
        found = [_checked(each, lines, state.get(Settings)) for each in found]
    by_id = {each.id: each for each in found}
    pick = standing_pick(state, by_id)
    picked = next((by_id[item] for item in pick.items), None) if pick else None
    return Ranking(by_id, unread, check, picked)


def _guessed(state: State) -> Said | None:
    return next(iter(said_on(state, GUESSING, last_word_to(state, READER))), None)


def _footing(state: State, guessed: Said) -> Footing:
    return (guessed.end.id, *last_word_to(state, NORMS))


def _read(state: State, said: Said) -> tuple[list[Hypothesis], int]:
    records = [record for record in _FORM.read_all(said.text) if record]
    stated = [record for record in records if entry(record.get("Hypothesis", ""))]
    message, found = _words(state.spec.question), []
    for number, record in enumerate(stated[: state.get(Settings).hypotheses], 1):
        text, named, clue = (entry(record.get(label, "")) for label in _FORM.labels)
        types = [kind for kind in TYPES if kind in named.casefold()]
        quote = _found_in(message, clue)
        kind = types[0] if len(types) == 1 else None
        found.append(Hypothesis(item_id(said.turn, number), number, kind, text, quote))
    return found, max(len(records), 1) - len(found)


def _found_in(message: str, clue: str) -> str | None:
    """The clue, or those of its several quotations that are in the message."""
    pieces = _QUOTATION.findall(clue) or [clue]
    parts = (part.strip(" \"'“”‘’") for piece in pieces for part in re.split(r"…|\.{3}", piece))
    return " … ".join(part for part in parts if _words(part) and _words(part) in message) or None


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _check_form(count: int) -> Form:
    """Each line has a label of its own, so a figure cannot be read as another hypothesis's."""
    return Form(tuple(line for number in range(1, count + 1) for line in _check_lines(number)))


def _check_lines(number: int) -> tuple[Line, ...]:
    return (
        Line(f"Norm {number}", "the norm that bears on it, in a sentence"),
        Line(f"Revised {number}", "the hypothesis in full, changed or not"),
        share_line(f"Plausibility {number}", "its chance, given the message"),
        share_line(f"Prior {number}", "its chance, given only who they are"),
    )


def _checked(hypothesis: Hypothesis, lines: dict[str, str], settings: Settings) -> Hypothesis:
    given = [entry(lines.get(line.label, "")) for line in _check_lines(hypothesis.number)]
    norm, revised, plausibility, prior = given[0], given[1], share_in(given[2]), share_in(given[3])
    same = _words(revised) == _words(hypothesis.text) or _UNCHANGED.fullmatch(_words(revised))
    garbled = revised.startswith("{")  # A small model that is held to JSON may go on writing it.
    score = None
    if plausibility is not None and prior is not None and not garbled:
        score = settings.selection_score(plausibility, prior)
    return replace(
        hypothesis,
        norm=norm or None,
        revised=None if same or garbled else revised,
        plausibility=plausibility,
        prior=prior,
        score=score,
    )


class PickHypothesis(Command):
    type: Literal["pick_hypothesis"] = "pick_hypothesis"
    hypothesis: Name
    when_finished = True

    def decide(self, state: State, now: datetime) -> list[Event]:
        found = ranking(state)
        check_offered([self.hypothesis], found.hypotheses, "hypothesis", "hypothesis")
        if any(turn.under_way for turn in turns_in(state, CHECKING, ever=True)):
            raise Conflict("The hypotheses are being checked against norms. Pick one after that.")
        chosen = found.hypotheses[self.hypothesis]
        if chosen == found.selected and not state.get(Passes).cut_short:
            return []
        summary = f"asked for a reply to hypothesis {chosen.number}"
        return acted_on(
            state, ItemsPicked(items=(chosen.id,), summary=summary, text=chosen.wording)
        )
