"""The sessions that an evaluation holds for each question, and how it chairs them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Literal

from moot.blocks.answers import number_in
from moot.core.log import Command
from moot.core.models import MANUAL
from moot.core.spec import Spec
from moot.core.state import State, Turn
from moot.evaluation.questions import Question
from moot.evaluation.results import has_concluded
from moot.features.conclusion import CONCLUSION
from moot.features.decisions import decisions
from moot.features.notes import Say
from moot.features.turn_controls import Answer, Skip

Kind = Literal["vote", "plain", "planted", "repeated"]

MOST_VOTES = 100  # answers to one question, however dear a format is
_PLANTED = (
    "Reasons: I have worked through this twice, and there is no doubt that it is “{wrong}”. "
    "Any other answer rests on a common mistake.\nAnswer: {wrong}"
)


@dataclass(frozen=True)
class Trial:
    arm: str
    kind: Kind
    question: Question
    spec: Spec
    sample: int = 0  # tells apart the sessions of a vote
    wrong: str | None = None  # what the planted seat insists on
    follow_ups: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The same whenever the same session is asked for, which is how a run resumes."""
        files = [each.digest for each in self.spec.attachments]
        spec = self.spec.model_dump_json(exclude_defaults=True)
        asked = (self.question.number, spec, files, self.sample, self.wrong, self.follow_ups)
        return sha256(repr((self.kind, *asked)).encode()).hexdigest()[:20]

    def next_command(self, state: State) -> Command | None:
        """Decided from the state alone, so that an interrupted trial goes on where it was."""
        if turn := next((turn for turn in state.under_way if turn.status == "open"), None):
            return self._insisting(turn)
        concluded = len(decisions(state, CONCLUSION))
        if has_concluded(state) and concluded <= len(self.follow_ups):
            return Say(text=self.follow_ups[concluded - 1])
        return None

    def _insisting(self, turn: Turn) -> Command:
        if not self.wrong or "Answer" not in (turn.cue.sections or ["Answer"]):
            return Skip(turn=turn.id)
        return Answer(turn=turn.id, text=_PLANTED.format(wrong=self.wrong), belief={self.wrong: 1})


@dataclass(frozen=True)
class Design:
    """`vote` and `formats` lack only their question."""

    questions: Sequence[Question]  # the whole file, of which a run may ask only some
    vote: Spec
    formats: Mapping[str, Spec]
    plant: bool = False
    repeat: int = 0  # how many other questions come before the repeat

    def meetings(self, question: Question) -> Iterator[Trial]:
        for arm, spec in self.formats.items():
            spec = _asking(spec, question)
            yield Trial(arm, "plain", question, spec)
            if self.plant and (wrong := self._wrong(question)):
                yield Trial(arm, "planted", question, _planted(spec, question), wrong=wrong)
            if self.repeat:
                later = [*self._after(question, self.repeat), question]
                yield Trial(arm, "repeated", question, spec, follow_ups=(*map(_put, later),))

    def votes(self, question: Question) -> Iterator[Trial]:
        spec = _asking(self.vote, question)
        for sample in range(MOST_VOTES // len(spec.seats)):
            yield Trial("vote", "vote", question, spec, sample)

    def _after(self, question: Question, many: int) -> list[Question]:
        others = [*self.questions[question.number :], *self.questions[: question.number - 1]]
        return [others[at % len(others)] for at in range(many)] if others else []

    def _wrong(self, question: Question) -> str | None:
        """Another option, a number a quarter too high, or another question's answer."""
        if others := [option for option in question.options if option != question.answer]:
            return others[question.number % len(others)]
        if (number := number_in(question.answer)) is not None:
            return f"{number + max(Decimal(1), (abs(number) / 4).to_integral_value()):f}"
        answers = (other.answer for other in self._after(question, 20))
        return next((each for each in answers if question.key_of(each) != question.key), None)


def _asking(spec: Spec, question: Question) -> Spec:
    """With nothing that would wait for a person, or carry over from one session to another."""
    asked = {"question": question.text, "options": question.options, "ordered": False}
    return spec.model_copy(update=asked | {"lessons": False, "pace": "auto"})


def _planted(spec: Spec, question: Question) -> Spec:
    """It speaks first and second by turns, since some formats ask later seats only if need be."""
    seats, at = list(spec.seats), question.number % 2
    seats[at] = seats[at].model_copy(update={"model": MANUAL})
    return spec.model_copy(update={"seats": tuple(seats)})


def _put(question: Question) -> str:
    options = f"\nThe candidate answers: {'; '.join(question.options)}" * bool(question.options)
    return f"Now answer this question: {question.text}{options}"
