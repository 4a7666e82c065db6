"""A population: personas meet each variant of an offer over several days, and talk."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from moot.blocks import estimates
from moot.blocks.stages import CONTROLS
from moot.blocks.verdict import computed
from moot.core.drafts import Draft
from moot.core.errors import Invalid
from moot.core.feature import Format, Move
from moot.core.log import Event
from moot.core.models import MANUAL, Profile, Usage, is_outside
from moot.core.session import RoundsClosed, RoundStarted
from moot.core.state import State
from moot.features.checkpoints import round_ended
from moot.formats.population import costs, findings
from moot.formats.population.analysis import analysed, analyses, briefed
from moot.formats.population.casting import Casting, peopled
from moot.formats.population.days import Days, day_by_day, days_are_due, voiced
from moot.formats.population.interviews import Interviews
from moot.formats.population.people import PersonasAdded, Society, StudyDesigned, added
from moot.formats.population.showing import Results
from moot.formats.population.spec import PopulationSpec
from moot.formats.population.timeline import Timeline


def _simulating(state: State) -> Move | None:
    return voiced(state) or peopled(state) or day_by_day(state) if days_are_due(state) else None


def _after_a_checkpoint(state: State, move: Move) -> Move:
    if not (state.round and isinstance(move, RoundStarted | RoundsClosed)):
        return move
    today = state.get(Timeline).today
    detail = f"day {today.number}" if today and today.round == state.round else ""
    return round_ended(state, today.ended if today else 0, detail) or move


class Population(Format):
    name = "population"
    purpose = "Rank adverts, prices or products"
    examples = ("bike-hire",)
    spec = PopulationSpec
    uses = (*CONTROLS, Interviews, Casting, Days, Results)
    fixed_seats = True
    events = (StudyDesigned, PersonasAdded)

    def opening(self, state: State, spec: PopulationSpec, now: datetime) -> Sequence[Event]:
        self.estimate(spec, state.profiles)
        spec.population.check_offers()
        design, roster = spec.design, spec.population.roster
        seed = state.seed if design.seed is None else design.seed
        designed = StudyDesigned(design=design, seed=seed, remarks=roster.remarks if roster else ())
        return [designed, *added(roster.placed(design.neighbours, seed) if roster else ())]

    def plan(self, state: State) -> Move:
        """The cost, the personas, the days, two analyses, and the ranking that code works out."""
        move = (
            costs.agreed(state)
            or _simulating(state)
            or analysed(state)
            or computed(state, lambda closed: findings.conclusion(closed, analyses(closed)))
        )
        return _after_a_checkpoint(state, move)

    def brief(self, state: State, draft: Draft) -> Draft:
        return briefed(state, draft)

    def estimate(self, spec: PopulationSpec, profiles: Mapping[str, Profile]) -> Usage:
        (crowd, *analysts), roster = spec.seats, spec.population.roster
        if is_outside(model := crowd.model or spec.model or MANUAL):
            raise Invalid(f"{crowd.name} speaks for every persona, so it needs a model", ("seats",))
        society = Society(spec.design, people=tuple(roster.people) if roster else ())
        run = costs.estimate(society, profiles[model], thinks=bool(crowd.effort or spec.effort))
        read = estimates.of_stages(spec, profiles, [(seat,) for seat in analysts])
        return costs.within_limits(run).usage + read
