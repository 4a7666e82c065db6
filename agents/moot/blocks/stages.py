"""A meeting as a list of stages. Each is a round with its own speakers and its own job."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from moot.blocks.forms import Form
from moot.blocks.rounds import all_failed
from moot.core.cues import Cue
from moot.core.feature import Move
from moot.core.session import RoundStarted
from moot.core.spec import CLERK, WORDS
from moot.core.state import Stage, State, Turn
from moot.core.turns import awaited
from moot.features.agenda import Agenda, Passes, own_turns
from moot.features.catch_up import CatchUp
from moot.features.checkpoints import Checkpoints
from moot.features.conclusion import CONCLUSION, Conclusion, reopened_with
from moot.features.dial import Dial
from moot.features.instruments.concessions import Concessions
from moot.features.lessons import Lessons
from moot.features.regret import Regret

# What a format that goes by stages names in `uses`, to have every one of the moderator's controls.
CONTROLS = (Agenda, Dial, Conclusion, Concessions, Lessons, Checkpoints, Regret, CatchUp)

FOLLOW_UP = "Follow-up"
_FOLLOW_UP = "Answer that directly, from your own job. Do not repeat what you said before."
_ANEW = "The new conclusion must answer that, and not repeat the last one."


class Task(NamedTuple):
    """What one seat is asked. The fields after `form` are a `Cue`'s."""

    text: str
    form: Form | None = None
    words: int | None = None
    reads: tuple[str, ...] | None = None
    about: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()

    def cue(self, state: State, seat: str, round_: int, kind: str, *, sealed: bool = False) -> Cue:
        fields = self._asdict()
        task, form = fields.pop("text"), fields.pop("form")
        if form:
            task = f"{task}\n\n{form.wording}"
            small = state.profiles[state.seat(seat).model].small
            blanks = form.blanks if small else None
            fields |= {"sections": form.labels, "pattern": form.pattern, "blanks": blanks}
        return Cue(seat=seat, round=round_, kind=kind, task=task, sealed=sealed, **fields)


def stage(
    state: State,
    title: str,
    kind: str,
    task: str | Task | Callable[[str], Task],
    *,
    seats: Iterable[str] | None = None,
    sealed: bool = False,
) -> Move | None:
    """Hold the stage of this title, once in each pass. `task` may depend on the seat's name.

    Sealed, its seats answer at once and unseen. Otherwise each hears the ones before it.
    A stage whose seats are all muted is passed over.
    """
    if state.closed or state.get(Passes).cut_short:
        return None
    called = [n for n in (state.seats if seats is None else seats) if not state.seats[n].muted]
    if not (round_ := round_of(state, title)):
        starting = RoundStarted(round=state.round + 1, stage=Stage(title=title, seats=(*called,)))
        return (awaited(state) or starting) if called else None

    turns = own_turns(state, round_)
    owed = {cue.seat for cue in state.owed if cue.round == round_ and cue.cause is None}
    due = [name for name in called if name not in {turn.seat for turn in turns} | owed]
    if round_ < state.round:  # Whoever has come since joins at the stage under way.
        due = [name for name in due if name in state.stages[round_ - 1].seats]
    busy = {turn.seat for turn in state.under_way}
    if free := [name for name in due if name not in busy and (sealed or not busy)]:
        asked = task(free[0]) if callable(task) else Task(task) if isinstance(task, str) else task
        return asked.cue(state, free[0], round_, kind, sealed=sealed)
    if due or any(turn.under_way for turn in turns):
        return awaited(state)
    if failure := all_failed(turns):
        return awaited(state) or failure
    return None


def round_of(state: State, title: str, *, ever: bool = False) -> int | None:
    """The stage's round in this pass, or with `ever` the last time that it was held."""
    first = 1 if ever else state.get(Passes).starts[-1]
    rounds = range(len(state.stages), first - 1, -1)
    return next((n for n in rounds if state.stages[n - 1].title == title), None)


def turns_in(state: State, title: str, *, ever: bool = False) -> list[Turn]:
    """The stage's turns in the order of the seats, the failed and unfinished among them."""
    turns = own_turns(state, round_of(state, title, ever=ever) or 0)
    return sorted(turns, key=lambda turn: state.seats[turn.seat].index)


def said_at(state: State, title: str, *, ever: bool = False) -> list[Turn]:
    return [turn for turn in turns_in(state, title, ever=ever) if turn.status == "done"]


def reopened(state: State) -> bool:
    """This is not the first pass."""
    return len(state.get(Passes).starts) > 1


def prefaced(state: State, task: str) -> str:
    """The task, after the follow-up or the rejection that began this pass."""
    words = reopened_with(state)
    return f"{words}\n\n{task}" if words else task


def follow_up(state: State, seats: Iterable[str] | None = None) -> Move | None:
    """A later pass of one stage, for a format that need not start over."""
    return stage(state, FOLLOW_UP, "reply", prefaced(state, _FOLLOW_UP), seats=seats)


def summing_up(state: State, task: Task, seat: str = CLERK) -> Cue:
    """The call for the conclusion, which `verdict.concluded` asks for."""
    text = prefaced(state, f"{_ANEW} {task.text}") if reopened_with(state) else task.text
    words = task.words or WORDS[state.seat(seat).length] * 3 // 2
    return task._replace(text=text, words=words).cue(state, seat, state.round, CONCLUSION)
