"""A conclusion that rests on the seats' final vote.

Where they are still apart it gives no answer, but the questions that would settle it.
"""

from functools import partial

from moot.blocks.conclusions import read_conclusion, split_questions
from moot.blocks.stages import Task, prefaced, summing_up
from moot.blocks.verdict import APPROVE, HEADINGS, concluded, proposal, unheard
from moot.core.feature import Move
from moot.core.state import State, Turn
from moot.core.turns import whole_text
from moot.core.visibility import with_names
from moot.features.instruments import tally
from moot.features.instruments.disputes import dispute_map

_REFUSAL = """\
The speakers are still far apart, so the meeting gives no answer. Do not pick one. \
Tell someone who has not read the debate what would settle it. \
Reply in exactly this form, with the headings in English:

Reasons: <what is agreed, and why that does not decide it>
Dissent: <each position, who holds it and why>
Questions: <up to five questions of fact that the moderator could answer, one to a line, \
starting with the one whose answer would best separate the leading candidates>"""
_REFUSAL_PATTERN = r"Reasons: ¶\n\nDissent: ¶\n\nQuestions:(\n[1-3]\. [A-Z][^\n.!?]{15,140}\?){2}"
_MOST_QUESTIONS = 5


def verdict(state: State, task: str) -> Move:
    return concluded(state, partial(_asking, task=task), _proposing)


def _asking(state: State, task: str) -> Move:
    vote = tally.counted(state)
    if not vote and (count := tally.count(state)):
        return count
    cue = summing_up(state, Task(task))
    if vote and vote.refusal:
        return cue.model_copy(
            update={"task": prefaced(state, _REFUSAL), "pattern": _REFUSAL_PATTERN}
        )
    return cue.model_copy(update={"sections": tuple(HEADINGS.values())})


def _proposing(state: State, turn: Turn) -> Move:
    vote = tally.counted(state)
    texts = _texts(state, with_names(state, whole_text(state, turn)), vote)
    title = "Answer a question, or accept no answer" if vote and vote.refusal else APPROVE
    return proposal(state, texts, source=turn, caveats=_caveats(state), title=title)


def _texts(state: State, text: str, vote: tally.VoteCounted | None) -> dict[str, str | None]:
    if not (vote and vote.refusal):
        texts = read_conclusion(text)
        return texts | {"answer": texts["answer"] or (vote.leader if vote else None)}
    rest, questions = split_questions(text)
    questions += [each.settled_by for each in dispute_map(state) if each.open and each.settled_by]
    rivals = " rather than ".join(f"“{answer}”" for answer in list(vote.final)[:2])
    asked = list(dict.fromkeys(questions))[:_MOST_QUESTIONS] or [f"What fact would show {rivals}?"]
    return read_conclusion(rest) | {"answer": None, "questions": "\n".join(asked)}


def _caveats(state: State) -> list[str]:
    """What the reader must know whether or not the clerk says it."""
    turns = [turn for turn in state.turns.values() if turn.status != "retracted"]
    heard = {turn.seat for turn in turns if turn.status == "done"}
    latest = {turn.seat: turn for turn in turns}
    caveats = unheard(state.seats, heard)
    caveats += [
        f"{name}’s last turn failed, so that seat’s final position is unknown."
        for name in state.seats
        if name in heard and latest[name].status == "failed"
    ]
    if vote := tally.counted(state):
        caveats += [f"Stopped early. {vote.stopped}"] if vote.stopped else []
        caveats += [f"The seats agreed suspiciously fast, {vote.hasty}."] if vote.hasty else []
        if vote.apart and not vote.refusal:
            caveats.append("The seats are still far apart on the question.")
        caveats += [
            f"{seat}’s last belief is missing, so the vote has the one from round {round_}."
            for seat, round_ in vote.stale.items()
        ]
        if uncounted := [name for name in state.seats if name in heard - vote.weights.keys()]:
            caveats.append(f"The final vote has no belief from {' or '.join(uncounted)}.")
    return caveats
