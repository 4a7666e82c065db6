"""Where the library meets a session: when it opens, as it runs, and when it is deleted."""

from collections.abc import Sequence
from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from moderator.accounts.models import User
from moderator.library import actions, policies
from moderator.library.recall import recall
from moderator.library.track_record import keep_forecasts
from moderator.sessions import signals
from moderator.sessions.access import owner_of
from moderator.sessions.models import Session
from moot.catalog import ENGINE
from moot.core.log import Event, Record
from moot.core.spec import Spec
from moot.core.state import State
from moot.features.lessons import LessonLearnt, Lessons, LessonsRecalled
from moot.features.outcomes import OutcomeRecorded
from moot.features.policies.cases import CaseRuled, case_of


@receiver(signals.opening)
def bring_lessons(spec: Spec, user: User, **_: Any) -> list[Event]:
    if not (spec.lessons and Lessons in ENGINE.formats[spec.format].uses):
        return []
    lessons = recall(user, spec.question)
    return [LessonsRecalled(lessons=lessons)] if lessons else []


@receiver(signals.submitted)
def keep_hindsight(session: Session, records: Sequence[Record], state: State, **_: Any) -> None:
    for record in records:
        match record.event:
            case LessonLearnt() as lesson if owner := owner_of(session):
                actions.learn(owner, session, lesson, record.at)
            case OutcomeRecorded() as outcome if owner := owner_of(session):
                keep_forecasts(owner, session, outcome)
            case CaseRuled() as ruled if owner := owner_of(session):
                policies.keep_precedent(owner, session, case_of(state, ruled.case), record.at)


@receiver(pre_delete, sender=Session)
def forget_lessons(instance: Session, **_: Any) -> None:
    """A cascade alone would leave their words in general lessons."""
    actions.forget(instance)
