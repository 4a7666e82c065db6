"""Stopping a debate that has stopped learning, and letting the last measurements come in."""

from moot.core.feature import Move
from moot.core.state import Hold, State
from moot.features.instruments import beliefs, ratings
from moot.features.instruments.readings import is_flat, is_read, reading, rounds_over
from moot.features.instruments.tally import StoppedEarly
from moot.features.notes import Sent


def while_learning(state: State) -> Move | None:
    """After two flat rounds in a row. The next round waits for a reading only if it may be so."""
    round_ = state.round
    between = round_ < state.last_round and rounds_over(state) == round_ and not state.under_way
    if state.closed or not (state.spec.stop_early and between and round_ > 2):
        return None
    began = state.round_starts[-1]
    if began < state.closed_at or any(seq > began for seq, _ in state.get(Sent).notes):
        return None  # The moderator has stepped in, which may yet move them.
    if not (is_read(state, round_ - 2) and is_read(state, round_ - 1)):
        return Hold("running")
    if not is_flat(state, round_ - 1):
        return None
    if not is_read(state, round_):
        return Hold("running")
    if not (is_flat(state, round_) and (last := reading(state, round_))):
        return None
    how = "The seats agree, and no" if last.is_agreed(state.spec.thresholds) else "No"
    return StoppedEarly(why=f"{how} belief moved in rounds {round_ - 1} and {round_}.")


def measured(state: State) -> Move | None:
    """The conclusion is weighted by the last round's beliefs and scores, so it waits for them."""
    waiting = not state.closed and (beliefs.awaited(state) or ratings.at_work(state))
    return Hold("running") if waiting else None
