"""What a session file says about any plan."""

from typing import Any

from pydantic import Field, field_validator

from moot.core.log import Event
from moot.core.spec import MAX_ROUNDS, Spec
from moot.features.plans.approvals import Policy, PolicySet


class PlanningSpec(Spec):
    anonymous: bool = False  # The seats have jobs, not rival views.
    rounds: int = Field(MAX_ROUNDS, validate_default=True)
    approval: Policy = "key points"

    @field_validator("rounds", mode="before")
    @classmethod
    def _a_round_for_each_change(cls, rounds: Any) -> int:
        return MAX_ROUNDS

    def opening(self) -> list[Event]:
        return [] if self.approval == "key points" else [PolicySet(policy=self.approval)]
