"""The built-in features and formats, and the runner for each kind of step."""

from collections.abc import Callable
from typing import Any

from moot import plugins
from moot.core.calls import Ask, Calls
from moot.core.log import Command
from moot.core.probes import Probes
from moot.core.seats import Seats
from moot.core.session import Session
from moot.core.steps import Step
from moot.core.turns import Turns
from moot.features.agenda import Agenda
from moot.features.agents import Agents, Deadline
from moot.features.approvers import Approvers
from moot.features.budget import Budget
from moot.features.catch_up import CatchUp
from moot.features.checkpoints import Checkpoints
from moot.features.choices import Choices
from moot.features.comments import Comments
from moot.features.conclusion import Conclusion
from moot.features.consultations import Consultations
from moot.features.decisions import Decisions
from moot.features.dial import Dial
from moot.features.evidence.grounding import Grounding
from moot.features.evidence.kit import EVIDENCE
from moot.features.filing import Filing
from moot.features.instruments.kit import INSTRUMENTS
from moot.features.lessons import Lessons
from moot.features.memory import Memory
from moot.features.notes import Notes
from moot.features.pacing import Pacing
from moot.features.plans.approvals import Approvals
from moot.features.plans.bookings import Bookings, Deliver
from moot.features.plans.showing import Showing
from moot.features.policies.feature import Policies
from moot.features.provenance import Provenance
from moot.features.questions import Questioning
from moot.features.regret import Regret
from moot.features.roles import Roles
from moot.features.tools.offers import Offers
from moot.features.tools.running import Running, RunTool
from moot.features.turn_controls import TurnControls
from moot.formats.committee.format import Committee
from moot.formats.council.format import Council
from moot.formats.debate import Debate
from moot.formats.dual_check.format import DualCheck
from moot.formats.metamind.format import Metamind
from moot.formats.plan.format import Plan
from moot.formats.polynthesis.format import Polynthesis
from moot.formats.population.format import Population
from moot.formats.review.desk import Desk
from moot.formats.review.format import Review
from moot.formats.trip.format import Trip
from moot.runners.ask import ask
from moot.runners.context import Context
from moot.runners.deliver import deliver
from moot.runners.evidence import EVIDENCE_RUNNERS
from moot.runners.tools import run_tool

# The order matters. A stale approval or conclusion is cleared before any turn is planned; findings
# are read before a probe is retried or a speaker is briefed; memory sees a prompt after everything
# was added to it; the budget prices what memory left.
FEATURES = [
    Session(),
    Seats(),
    Probes(),
    Approvals(),
    Bookings(),
    Decisions(),
    Approvers(),
    Questioning(),
    Provenance(),
    *(feature() for feature in EVIDENCE),
    Showing(),
    Regret(),
    Roles(),
    *(instrument() for instrument in INSTRUMENTS),
    Policies(),
    Desk(),
    Grounding(),
    Dial(),
    Pacing(),
    Conclusion(),
    Agenda(),
    Checkpoints(),
    Lessons(),
    CatchUp(),
    Filing(),
    Choices(),
    Offers(),
    Running(),
    Comments(),
    Calls(),
    Turns(),
    TurnControls(),
    Agents(),
    Notes(),
    Consultations(),
    Memory(),
    Budget(),
]
FORMATS = [
    Debate(),
    Trip(),
    Plan(),
    Review(),
    Council(),
    DualCheck(),
    Committee(),
    Population(),
    Polynthesis(),
    Metamind(),
]
ENGINE = plugins.engine(FEATURES, FORMATS)

RUNNERS: dict[type[Step], Callable[[Any, Context], Command]] = {
    Ask: ask,
    Deadline: lambda step, context: step.passed(),
    Deliver: deliver,
    **EVIDENCE_RUNNERS,
    RunTool: run_tool,
}
