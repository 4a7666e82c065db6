from datetime import timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone

from moderator.config.capacity import calls_at_once, number
from moderator.sessions import jobs
from moderator.sessions.claims import claim, startable
from moderator.sessions.models import Job
from moderator.sessions.submit import submit
from moderator.sessions.tasks import run
from moot.features.turn_controls import Stop

LONG_AGO = timezone.now() - timedelta(hours=1)
EVERY = Job.objects.all()


@pytest.fixture
def two_at_once(settings):
    settings.MOOT_CALLS_AT_ONCE = {"": 64, "openai": 2}


def test_a_small_session_does_not_queue_behind_a_large_one(start, keyed, two_at_once):
    large = start(seats=[{}] * 12)
    first, _ = claim(EVERY), claim(EVERY)
    small = start()
    keyed.answer_all()
    run(first)

    assert (first.session_id, claim(EVERY).session_id) == (large.pk, small.pk)


def test_a_provider_at_its_limit_holds_up_no_other(start, two_at_once):
    start(seats=[{}, {}, {}, {"model": "ollama:x"}])
    assert startable(EVERY, 100) == 3
    assert [job.key for job in iter(lambda: claim(EVERY), None)] == ["t1.1", "t2.1", "t4.1"]
    assert startable(EVERY, 100) == 0


def test_the_page_says_why_a_turn_has_not_begun(start, owner, settings):
    def why():
        answer = owner.get(f"/sessions/{session.pk}/queue?call=t2.1")
        return answer.status_code, answer.text

    settings.MOOT_CALLS_AT_ONCE, session = {"": 1}, start()
    assert "queue?call=t2.1" in owner.get(session.get_absolute_url()).text
    assert why() == (200, "")
    EVERY.update(due_at=LONG_AGO)
    assert "No worker" in why()[1]
    claim(EVERY)
    assert "openai has all the calls" in why()[1]
    EVERY.filter(key="t1.1").delete()
    claim(EVERY)
    assert why() == (286, "")


def test_two_processes_cannot_take_one_slot(start):
    start()
    slot = Job.objects.get(pk=claim(EVERY).pk).slot
    with pytest.raises(IntegrityError):
        Job.objects.filter(slot=None).update(slot=slot)


def test_a_stopped_turn_does_not_wait_for_a_slot(start, owner, two_at_once):
    session = start(seats=[{}] * 3)
    claim(EVERY), claim(EVERY)
    submit(session.pk, Stop(turn="t3"), actor=owner.user)
    assert claim(EVERY).key == "t3.1"


def test_another_process_keeps_its_jobs_until_it_goes_quiet(start):
    start()
    EVERY.update(crew="moot run")
    assert claim(EVERY) is None
    EVERY.update(offered_at=LONG_AGO)
    assert claim(EVERY).key == "t1.1"


def test_a_process_shows_that_it_is_not_quiet(start):
    start()
    EVERY.update(offered_at=LONG_AGO)
    jobs.keep_waiting()
    EVERY.update(crew="moot run")
    assert claim(EVERY) is None


def test_the_limits_are_read_or_refused():
    assert calls_at_once(["32", "Ollama=2"]) == {"": 32, "ollama": 2}
    for entry in ("ollama=0", "ollama:2", "many"):
        with pytest.raises(ValueError, match=entry):
            calls_at_once([entry])


@pytest.mark.parametrize("typed", ["-1", "ten", "nan", "inf"])
def test_a_bad_number_names_its_variable(typed):
    with pytest.raises(ValueError, match=f"MOOT_API_RATE .* not “{typed}”"):
        number({"MOOT_API_RATE": typed}, "MOOT_API_RATE", 5, least=0)
