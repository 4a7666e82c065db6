from datetime import timedelta

import pytest
from django.db import IntegrityError, InternalError, OperationalError
from django.utils import timezone

from moderator.sessions import log, tasks
from moderator.sessions.claims import claim
from moderator.sessions.keeper import Keeper
from moderator.sessions.models import Job, StoredEvent
from moderator.sessions.submit import submit
from moderator.sessions.tasks import work
from moot.catalog import ENGINE, RUNNERS
from moot.core.calls import Ask, Report
from moot.features.turn_controls import Stop
from tests.support.jobs import run_job, run_jobs

LONG_AGO = timezone.now() - timedelta(hours=1)


def turn(session, turn_id):
    session.refresh_from_db()
    return log.current_state(session).turns[turn_id]


def test_a_task_that_is_delivered_twice_calls_once(start, keyed):
    start()
    keyed.answer_all()
    first, second = Job.objects.order_by("pk").values_list("pk", flat=True)
    claim(Job.objects.filter(pk=first))
    for job_id in (first, second, second):
        run_job(job_id)
    assert [call.seat for call in keyed.calls] == ["Ben"]


def test_an_expired_lease_is_run_again_and_its_late_result_ignored(start, keyed):
    session = start(rounds=1)
    Job.objects.filter(key="t1.1").update(leased_until=LONG_AGO)
    Keeper().sweep()
    submit(session.pk, Report(turn="t1", attempt=1, text="From a frozen worker."), actor=None)
    keyed.answer_all()
    run_jobs()

    assert (turn(session, "t1").attempt, turn(session, "t1").text) == (2, "Ada makes a point.")


@pytest.mark.parametrize("outage", [OperationalError("restarting"), InternalError("read-only")])
def test_a_result_is_kept_while_the_database_is_away(start, keyed, monkeypatch, outage):
    session, outages = start(rounds=1), [outage]

    def failing_once(*arguments, **options):
        if outages:
            raise outages.pop()
        submit(*arguments, **options)

    monkeypatch.setattr(tasks, "submit", failing_once)
    keyed.answer_all()
    work()

    assert (outages, [call.seat for call in keyed.calls]) == ([], ["Ada", "Ben", "Clerk"])
    assert (turn(session, "t1").attempt, turn(session, "t1").status) == (1, "done")


def test_a_turn_stopped_before_its_call_costs_nothing(start, owner, keyed):
    session = start()
    submit(session.pk, Stop(turn="t1"), actor=owner.user)
    run_job(Job.objects.get(key="t1.1").pk)
    assert (keyed.calls, turn(session, "t1").usage.tokens) == ([], 0)


def test_a_runner_that_crashes_fails_its_turn(start, monkeypatch):
    session = start()
    monkeypatch.setitem(RUNNERS, Ask, lambda step, context: 1 / 0)
    run_jobs()
    assert "ZeroDivisionError" in turn(session, "t1").error


@pytest.mark.django_db(transaction=True)
def test_the_cached_state_equals_a_full_fold(concluded, django_assert_num_queries):
    with django_assert_num_queries(0):
        cached = log.current_state(concluded)
    assert cached == ENGINE.fold(log.read(concluded.pk))


def test_a_session_that_cannot_be_read_does_not_stop_the_sweep(start):
    damaged, sound = start(), start()
    StoredEvent.objects.filter(session=damaged).update(version=99)
    Job.objects.update(leased_until=LONG_AGO)
    Keeper().sweep()
    assert turn(sound, "t1").attempt == 2


@pytest.mark.parametrize("bug", [TypeError, IntegrityError])
def test_a_session_that_meets_a_bug_does_not_stop_the_sweep(start, monkeypatch, bug):
    unlucky, sound = start(), start()

    def buggy(session_id, *arguments, **options):
        if session_id == unlucky.pk:
            raise bug
        submit(session_id, *arguments, **options)

    monkeypatch.setattr("moderator.sessions.keeper.submit", buggy)
    Job.objects.update(leased_until=LONG_AGO)
    Keeper().sweep()
    assert turn(sound, "t1").attempt == 2
