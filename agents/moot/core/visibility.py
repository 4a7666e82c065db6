"""The one rule for what a seat may see, and what it calls its peers."""

import re
from string import ascii_uppercase

from moot.core.cues import Cue
from moot.core.lots import drawn
from moot.core.spec import CLERK
from moot.core.state import State, Turn

_ALIASES = re.compile(r"\bSpeaker ([A-Z])\b|\bSpeakers ([A-Z](?:(?:, |,? and |,? or )[A-Z]\b)+)")


def visible_turns(state: State, cue: Cue) -> list[Turn]:
    """Finished turns up to the cue's round, less the peers' answers that are still sealed."""
    sealed_rounds = {turn.round for turn in state.under_way if turn.cue.sealed} & {state.round}
    if cue.sealed:
        sealed_rounds.add(cue.round)
    return [
        turn
        for turn in state.turns.values()
        if turn.status == "done"
        and not turn.cue.aside
        and turn.round <= cue.round
        and (cue.reads is None or turn.id in cue.reads)
        and (turn.seat == cue.seat or turn.round not in sealed_rounds)
    ]


def reading_order(state: State, reader: str, turns: list[Turn]) -> list[tuple[int, int]]:
    """Where each turn goes in the reader's prompt: when the reader could first have known it.

    New turns therefore land at the end, and a provider's prompt cache keeps
    hitting. Sealed answers arrive together, shuffled for each reader.
    """
    together = [t for t in turns if t.cue.sealed and not (t.cue.replaces or t.cue.continues)]
    unsealed_at = {turn.round: turn.ended for turn in sorted(together, key=lambda t: t.ended)}
    shuffled = {turn.id for turn in together}

    def position(turn: Turn) -> tuple[int, int]:
        if turn.seat == reader:
            return turn.started, 0
        if turn.id in shuffled:
            return unsealed_at[turn.round], drawn(4, state.seed, reader, turn.id)
        return turn.ended, 0

    return [position(turn) for turn in turns]


def alias(state: State, name: str) -> str:
    """What models call a seat. A name like "Claude" or "Expert" would sway them."""
    if name == CLERK or not state.spec.anonymous:
        return name
    return f"Speaker {ascii_uppercase[state.seats[name].index]}"


def with_names(state: State, text: str) -> str:
    """A model's text as the moderator reads it, with each alias turned back into a name."""
    if not state.spec.anonymous:
        return text
    names = dict(zip(ascii_uppercase, state.seats, strict=False))

    def named(match: re.Match[str]) -> str:
        letters = match[1] or match[2]
        if not all(letter in names for letter in letters if letter.isupper()):
            return match[0]
        return "".join(names.get(character, character) for character in letters)

    return _ALIASES.sub(named, text)
