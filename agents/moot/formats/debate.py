"""A debate: sealed openings, rounds of rebuttal, and a conclusion that keeps the dissent."""

from moot.blocks.rounds import rounds, sealed
from moot.blocks.verdict import verdict
from moot.core.feature import Format, Move
from moot.core.state import State

OPENING = (
    "Give your opening statement. Start with your answer to the question, "
    "then give your strongest reasons for it."
)

REBUTTAL = (
    "Give your rebuttal. Take the strongest point made against your position and answer it "
    "with something new. If an argument has changed your mind, say which."
)

CONCLUSION = """\
Write the conclusion of the debate. Judge by the strength of the arguments, \
not by how many speakers hold them, and write for someone who has not read the debate. \
Under the heading "Answer:" commit to a one-sentence answer. \
Under "Reasons:" give the arguments that decided it. \
Under "Dissent:" say who still disagrees and why, and what would settle it. \
Keep the three headings in English."""


class Debate(Format):
    name = "debate"

    def plan(self, state: State) -> Move:
        return sealed(state, OPENING) or rounds(state, REBUTTAL) or verdict(state, CONCLUSION)
