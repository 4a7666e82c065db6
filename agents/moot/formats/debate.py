"""A debate: sealed openings, rounds of rebuttal, and a conclusion that keeps the dissent."""

from collections.abc import Mapping

from moot.blocks import estimates
from moot.blocks.progress import measured, while_learning
from moot.blocks.rounds import rounds, sealed
from moot.blocks.stages import prefaced
from moot.blocks.vote import verdict
from moot.core.feature import Format, Move
from moot.core.models import Profile, Usage
from moot.core.spec import Spec
from moot.core.state import State
from moot.features.catch_up import CatchUp
from moot.features.checkpoints import Checkpoints
from moot.features.conclusion import Conclusion, reopened_with
from moot.features.dial import Dial
from moot.features.evidence.grounding import Grounding, grounded
from moot.features.instruments.kit import INSTRUMENTS
from moot.features.lessons import Lessons
from moot.features.regret import Regret
from moot.features.roles import Roles

OPENING = (
    "Give your opening statement. Start with your answer to the question, "
    "then give your strongest reasons for it."
)

REBUTTAL = (
    "Give your rebuttal. Take the strongest point made against your position and answer it "
    "with something new. If an argument has changed your mind, say which."
)

FOLLOW_UP = "Answer that directly, from your own position. Do not repeat what you said before."

CONCLUSION = """\
Write the conclusion of the debate for someone who has not read it. \
Judge by the strength of the arguments, not by how many speakers hold them. \
Reply in exactly this form, with the headings in English:

Answer: <one sentence that commits to an answer>
Reasons: <the arguments that decided it>
Dissent: <who still disagrees and why, and what would settle it>"""


class Debate(Format):
    name = "debate"
    purpose = "Argue out a decision"
    uses = (Dial, Conclusion, Roles, Lessons, Checkpoints, Regret, CatchUp, Grounding, *INSTRUMENTS)

    def plan(self, state: State) -> Move:
        rebuttal = prefaced(state, FOLLOW_UP) if reopened_with(state) else REBUTTAL
        return (
            sealed(state, OPENING)
            or grounded(state)
            or while_learning(state)
            or rounds(state, rebuttal)
            or measured(state)
            or verdict(state, CONCLUSION)
        )

    def estimate(self, spec: Spec, profiles: Mapping[str, Profile]) -> Usage:
        rebuttals = [(seat,) for seat in spec.seats] * (spec.rounds - 1)
        turns = estimates.of_stages(spec, profiles, [spec.seats, *rebuttals, estimates.SUMMING_UP])
        return turns + estimates.of_instruments(spec, profiles)
