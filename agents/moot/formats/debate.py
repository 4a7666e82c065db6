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
Write the conclusion of the debate for someone who has not read it. \
Judge by the strength of the arguments, not by how many speakers hold them. \
Reply in exactly this form, with the headings in English:

Answer: <one sentence that commits to an answer>
Reasons: <the arguments that decided it>
Dissent: <who still disagrees and why, and what would settle it>"""


class Debate(Format):
    name = "debate"

    def plan(self, state: State) -> Move:
        return sealed(state, OPENING) or rounds(state, REBUTTAL) or verdict(state, CONCLUSION)
