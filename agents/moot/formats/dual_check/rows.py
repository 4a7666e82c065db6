"""The check of a table. Each step is a round, in which each seat has one call for each row."""

from dataclasses import replace

from moot.blocks.bulk import FULL, has_room
from moot.blocks.stages import follow_up, reopened, round_of
from moot.core.cues import Cue
from moot.core.drafts import Draft, first_draft
from moot.core.feature import Move
from moot.core.log import Event
from moot.core.models import is_outside
from moot.core.probes import Instrument, ProbeDropped, ProbeStarted
from moot.core.prompts import parts_of, quoted
from moot.core.session import RolledBack, RoundsClosed, RoundStarted
from moot.core.state import Hold, Stage, State, Turn
from moot.core.transcript import steers
from moot.core.turns import awaited
from moot.features.agenda import Passes
from moot.features.checkpoints import round_ended
from moot.features.conclusion import CONCLUSION, reopened_with
from moot.features.decisions import decisions
from moot.features.dial import Dial
from moot.features.evidence.searches import Searches
from moot.features.lessons import Lessons
from moot.features.notes import Notes
from moot.formats.dual_check import tasks
from moot.formats.dual_check.answers import STEPS, TITLES, Rule, Step, Tolerance, heard, seats_at
from moot.formats.dual_check.ledger import (
    Ask,
    Ledger,
    RowAnswered,
    RowRuled,
    RowsCalled,
    RowsResumed,
    RowsTallied,
    Run,
    TableGiven,
    answered,
    current,
    results,
    table_of,
)

ROW = "row"

_MOST_MISSES = 5  # by one seat in a row, which is an outage and not bad luck
_BRIEFS = (Searches(), Dial(), Lessons(), Notes())  # The engine briefs turns, and not probes.
_THIS_ROW = "Answer the question for this row alone."


def _over(state: State) -> bool:
    return state.closed or state.get(Passes).cut_short


def at_work(state: State) -> bool:
    ledger = state.get(Ledger)
    begun = ledger.round == state.round >= state.get(Passes).starts[-1]
    return begun and not _over(state) and bool(ledger.due or ledger.asking)


def sweeps(state: State) -> Move | None:
    if _over(state):
        return None
    if at_work(state):
        return RoundsClosed(early=True) if state.seq > FULL else stalled(state) or Hold("running")
    held = [step for step in STEPS if round_of(state, TITLES[step])]
    if held and state.get(Ledger).round != state.round:
        step = held[-1]
        return RowsCalled(step=step, places=_due(state, step), seats=(*seats_at(state, step),))
    for step in STEPS[STEPS.index(held[-1]) + 1 if held else 0 :]:
        if seats_at(state, step) and _due(state, step):
            stage = Stage(title=TITLES[step], seats=())
            return awaited(state) or RoundStarted(round=state.round + 1, stage=stage)
    # With no row left to check, what the moderator said is a question for the seats.
    asked = not held and reopened(state) and reopened_with(state)
    return follow_up(state, seats_at(state, "agreed")) if asked else None


def _due(state: State, step: Step) -> tuple[int, ...]:
    """The rows that have no answer. After a rejection, all that the moderator has not ruled on."""
    last = next(reversed(decisions(state, CONCLUSION)), None)
    rejected = last and last.status == "rejected" and state.stands(last.changed)
    afresh = (
        last and rejected and (not state.get(Ledger).round or last.changed > current(state).seq)
    )
    wanted = {"open", "unchecked", *(STEPS if afresh else ())}
    return tuple(at for at, result in enumerate(results(state)) if result in wanted)


def stalled(state: State) -> Hold | None:
    ledger = state.get(Ledger)
    return None if ledger.asking or not at_work(state) else _obstacle(state, ledger.due[0].seat)


def _obstacle(state: State, name: str) -> Hold | None:
    if state.seats[name].muted:
        return Hold("waiting", "seat", f"{name} is muted, and has rows to answer.")
    if is_outside(state.seats[name].model):
        return Hold("waiting", "seat", f"{name} has rows to answer. Give that seat a model.")
    if len(misses := state.get(Ledger).misses.get(name, ())) >= _MOST_MISSES:
        reason = f"{name} gave no answer {len(misses)} times running. {misses[-1].problem}"
        return Hold("failed", "misses", reason)
    return None


def tally(state: State) -> Move | None:
    run = state.get(Run)
    standing = [seq for seq in run.tallies if state.stands(seq)]
    fresh = standing and not (state.get(Ledger).round and current(state).changed > standing[-1])
    return None if fresh else RowsTallied()


def rulings(state: State) -> Move | None:
    if _over(state) or not (count := results(state).count("open")):
        return None
    rows = "1 row. Give its answer" if count == 1 else f"{count:,} rows. Give their answers"
    reason = f"No two seats agree on {rows}, or conclude without."
    return awaited(state) or Hold("waiting", "rulings", reason)


def after_a_checkpoint(state: State, move: Move) -> Move:
    if not (state.round and isinstance(move, RoundStarted | RowsTallied | RoundsClosed)):
        return move
    swept = state.get(Ledger).round == state.round
    return round_ended(state, current(state).changed if swept else 0, "") or move


def _rule(state: State) -> Rule:
    return Rule(state.spec.options, state.get(Tolerance).most)


def _draft(state: State, ask: Ask) -> Draft:
    table, check = table_of(state), state.get(Ledger).checks[ask.at]
    cells = "\n".join(f"{name}: {text or '(blank)'}" for name, text in table.cells(ask.at))
    task = tasks.task(state, current(state).step, state.spec.options, check.said)
    task = task._replace(text=f"{quoted('A row of the table', cells)}\n\n{_THIS_ROW} {task.text}")
    cue = task.cue(state, ask.seat, state.round, ROW, sealed=True)
    whole = state.probes.get(state.get(Run).whole.get(ask.seat, ""))
    news = _news(state, cue, since=whole.started if whole else 0)
    draft = first_draft(state, cue.model_copy(update={"items": (str(ask.at),), "carries": news}))
    for feature in _BRIEFS:
        draft = feature.brief(state, draft)
    same = whole and not news and parts_of(state, whole) == draft.parts
    return replace(draft, like=whole.id) if whole and same else draft


def _news(state: State, cue: Cue, since: int) -> tuple[int, ...]:
    """The moderator's actions that this seat now hears of for the first time."""
    return tuple(
        action.seq
        for action in steers(state)
        if action.seq > since
        and action.reaches != "own turn"
        and action.seat in (None, cue.seat)
        and action.setting not in (*cue.ignores, "tools")
    )


def _launched(state: State, probe: Turn) -> State:
    ledger, run = state.get(Ledger), state.get(Run)
    if ledger.due[:1] != (ask := Ask(int(probe.cue.items[0]), probe.seat),):
        raise ValueError("the row is out of order")
    state = state.put(replace(ledger, due=ledger.due[1:], asking={**ledger.asking, probe.id: ask}))
    whole = run.whole if probe.prompt.base else {**run.whole, probe.seat: probe.id}
    return state.put(replace(run, whole=whole))


class Rows(Instrument):
    kinds = (ROW,)
    events = (TableGiven, RowsCalled, RowAnswered, RowsResumed, RowsTallied, RowRuled)

    def observe(self, state: State, event: Event) -> State:
        ledger, run = state.get(Ledger), state.get(Run)
        match event:
            case ProbeStarted() if event.cue.kind == ROW:
                return _launched(state, state.probes[event.probe])
            case ProbeDropped() if event.probe in ledger.asking:
                asking = dict(ledger.asking)
                due = (asking.pop(event.probe), *ledger.due)
                return state.put(replace(ledger, due=due, asking=asking))
            case RoundStarted() if run.table:
                return state.put(replace(run, before={**run.before, event.round: ledger}))
            case RolledBack() if run.table:
                before = {n: each for n, each in run.before.items() if n <= event.round}
                state = state.put(run.before.get(event.round + 1, ledger))
                return state.put(replace(run, before=before, changed=state.seq))
        return state

    def meanwhile(self, state: State) -> Draft | None:
        ledger = state.get(Ledger)
        if not (ledger.due and at_work(state)) or _obstacle(state, ledger.due[0].seat):
            return None
        ask = ledger.due[0]
        return _draft(state, ask) if has_room(state, ask.seat, len(ledger.asking)) else None

    def wanted(self, state: State, probe: Turn) -> bool:
        return probe.id in state.get(Ledger).asking and not _over(state)

    def read(self, state: State, probe: Turn) -> list[Event]:
        ledger, step = state.get(Ledger), current(state).step
        said = heard(probe, step, probe.text, state.spec.options, cut_off=probe.cut_off)
        check = answered(state, ledger.checks[ledger.asking[probe.id].at], said)
        verdict = None if check.awaited else _rule(state).verdict(check.said)
        return [RowAnswered(probe=probe.id, said=said, verdict=verdict)]
