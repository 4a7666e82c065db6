from datetime import timedelta

import pytest

from moot.scheduling import search
from moot.scheduling.check import violations
from moot.scheduling.schedule import Impasse
from moot.scheduling.solver import solve
from tests.moot.scheduling.planted import at, disrupted, edited, loosened, planted


@pytest.fixture(autouse=True)
def _polish_less(monkeypatch):
    """Most of a search goes on improving a schedule that is already valid."""
    monkeypatch.setattr(search, "GOAL_NODES", 4_000)


def schedules(problem, **repair):
    options = solve(problem, **repair)
    assert not isinstance(options, Impasse), options
    found = [option.schedule for option in options]
    assert 1 <= len(set(found)) == len(found) <= 3
    for schedule in found:
        assert violations(problem, schedule, now=repair.get("now")) == []
    return found


@pytest.mark.parametrize("seed", range(24))
def test_a_planted_problem_is_solved(seed):
    schedules(planted(seed, *[(8, 3, 3), (12, 2, 4), (25, 4, 0), (25, 4, 4)][seed % 4]))


def test_a_project_of_a_hundred_tasks_is_solved():
    schedules(planted(0, tasks=100, people=8, places=5))


@pytest.mark.parametrize("seed", range(30))
def test_a_repair_keeps_the_past_and_what_is_booked(seed):
    hours = [None, "09:00-12:30"][seed % 2]
    problem = loosened(planted(seed, tasks=7), hours=hours, weekends=seed % 3 > 0)
    before, now = schedules(problem)[-1], at(30 + 5 * seed)
    keep = [slot.task for slot in before if slot.task][-1:]
    repair = {"previous": before, "now": now, "keep": keep}
    assert schedules(problem, **repair)[0] == before

    problem = disrupted(problem, seed)
    if isinstance(impasse := solve(problem, **repair), Impasse):
        assert impasse.remedy.startswith(("Rebook", "Say when"))
        return
    for after in schedules(problem, **repair):
        began = [slot for slot in after if slot.start < now]
        for old, new in zip([slot for slot in before if slot.start < now], began, strict=True):
            assert new == old or now < old.end < new.end
            assert new.model_copy(update={"end": old.end}) == old
        starts = [{slot.task: slot.start for slot in slots}[keep[0]] for slots in (before, after)]
        assert starts[0] == starts[1]


@pytest.mark.parametrize("seed", range(8))
def test_following_a_remedy_gives_a_schedule(seed):
    problem = edited(loosened(planted(seed, tasks=5)), deadline=at(20))
    remedy = solve(problem).remedy.removeprefix("Move the plan's deadline to ")
    schedules(edited(problem, deadline=remedy))


@pytest.mark.parametrize("seed", range(6))
def test_the_checker_catches_a_mutated_slot(seed):
    problem = planted(seed)
    schedule, minute = schedules(problem)[0], timedelta(minutes=1)
    for index, slot in enumerate(schedule):
        others = schedule[:index] + schedule[index + 1 :]
        assert violations(problem, others)
        assert violations(problem, (*schedule, slot))
        for change in (
            {"end": slot.end - minute},
            {"start": slot.start - 2000 * minute, "end": slot.end - 2000 * minute},
            {"start": slot.start + 2000 * minute, "end": slot.end + 2000 * minute},
            {"who": ()},
            {"who": ("Stranger", *slot.who[1:])},
            {"destination": "nowhere"},
        ):
            assert violations(problem, (*others, slot.model_copy(update=change))), change
