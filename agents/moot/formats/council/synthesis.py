"""What the Clerk is told, and what code adds to its synthesis so that no dissent is lost."""

from collections.abc import Sequence
from functools import partial

from moot.blocks.answers import Short, clash, short
from moot.blocks.conclusions import read_conclusion
from moot.blocks.forms import Form, Line
from moot.blocks.stages import Task
from moot.blocks.verdict import proposal, unheard
from moot.core.prompts import quoted
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.visibility import alias, with_names
from moot.features.decisions import DecisionOpened
from moot.formats.council import ballots
from moot.formats.council.count import CouncilCounted

_SYNTHESISE = (
    "Write the council’s answer for someone who has not read the speakers. Take what is sound "
    "from each, and correct what is not. Depart from the council’s choice only for an error "
    "that you can name."
)


def task(state: State, count: CouncilCounted, options: Sequence[str]) -> Task:
    called = partial(alias, state)
    blocks = []
    if not state.profiles[state.clerk.model].small:
        for seat, ballot in count.ballots.items():
            turn = state.turns[ballot.turn]
            if ballot.order and (said := ballots.assessment(state, turn)):
                review = ballots.unmasked(state, turn, said, called)
                blocks.append(quoted(f"{called(seat)}’s blind review of the answers", review))
    if ranked := [called(row.seat) for row in count.standings if row.score is not None]:
        blocks.append(
            f"The speakers ranked one another’s answers, best first: {', '.join(ranked)}."
        )
    if count.backed:
        blocks.append(quoted("The council’s choice", count.backed))
    form = Form(
        (
            Line("Answer", "one sentence that commits to an answer", tuple(options)),
            Line("Reasons", "the full answer, with the arguments that decide it"),
            Line("Dissent", "who answered otherwise and why, and what would settle it"),
        )
    )
    cast = {turn.id for turn in state.turns.values() if turn.cue.about}
    heard = tuple(turn.id for turn in state.turns.values() if turn.id not in cast)
    return Task("\n\n".join([*blocks, _SYNTHESISE]), form, reads=heard)


def written(
    state: State, turn: Turn, count: CouncilCounted, options: Sequence[str]
) -> DecisionOpened:
    texts = read_conclusion(with_names(state, whole_text(state, turn)))
    chosen = short(texts["answer"] or "", options)
    taken = _taken(chosen, count, options) if chosen else None
    caveats = _caveats(state, count)
    comparable = chosen and (options or chosen.number is not None)
    if comparable and count.backed and taken != count.backed:
        caveats.append(f"The Clerk departs from the council’s choice, which was “{count.backed}”.")
    # Code cannot tell which answer a synthesis in prose has taken, so it then records them all.
    record = _record(count, besides=taken) if taken or comparable or len(count.camps) > 1 else ""
    texts["dissent"] = "\n\n".join(filter(None, [texts["dissent"], record])) or None
    return proposal(state, texts, source=turn, caveats=caveats)


def _taken(chosen: Short, count: CouncilCounted, options: Sequence[str]) -> str | None:
    """Where the seats gave one figure in several units, the Clerk's unit says which it took."""
    alike = [a for a in count.camps if (read := short(a, options)) and read.key == chosen.key]
    fitting = (answer for answer in alike if not alike[1:] or not clash(answer, chosen.text))
    return next(fitting, None)


def voted(state: State, count: CouncilCounted) -> DecisionOpened:
    camps, answer = count.camps, count.voted
    if answer:
        summary = f"{len(camps[answer])} of {len(count.positions)} seats gave this answer."
    else:
        summary = "The vote is tied." if camps else "No seat gave an answer that can be counted."
    texts = {"answer": answer, "summary": summary, "dissent": _record(count, answer) or None}
    title = "Approve the result of the vote" if answer else "Accept no answer, or ask again"
    return proposal(state, texts, caveats=_caveats(state, count), title=title)


def _record(count: CouncilCounted, besides: str | None) -> str:
    lines = []
    for answer, seats in count.camps.items():
        first = [name for name, b in count.ballots.items() if b.order and b.order[0] in seats]
        backing = f" (ranked first by {', '.join(first)})" if first else ""
        lines += [] if answer == besides else [f"- {', '.join(seats)}: “{answer}”{backing}"]
    heading = "Other answers that were given:" if besides else "What the seats answered:"
    return "\n".join([heading, "", *lines]) if lines else ""


def _caveats(state: State, count: CouncilCounted) -> list[str]:
    heard = [s for s, p in count.positions.items() if state.turns[p.turn].status == "done"]
    caveats = unheard([name for name, seat in state.seats.items() if not seat.muted], heard)
    if unread := [seat for seat in heard if not count.positions[seat].answer]:
        caveats.append(f"No answer could be counted from {', '.join(unread)}.")
    for spoiled, fate in ((True, "spoiled"), (False, "never cast")):
        lost = [s for s, b in count.ballots.items() if b.problem and b.spoiled == spoiled]
        of = f"{len(lost)} of {len(count.ballots)}"
        caveats += [f"Ballots {fate}: {of} ({', '.join(lost)})."] if lost else []
    return caveats
