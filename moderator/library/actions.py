"""Every write to a user's lessons."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from moderator.accounts.models import User
from moderator.library import general
from moderator.library.matching import ALIKE, packed
from moderator.library.models import Lesson
from moderator.library.owned import lock, own_or_404
from moderator.sessions.models import Session
from moot.core.errors import Conflict
from moot.core.values import Input
from moot.features.lessons import MAX_LESSON, LessonLearnt, LessonText

MAX_TOPIC = 1_000


class NewLesson(Input):
    text: LessonText


class LessonChange(Input):
    """What is left out stays as it is."""

    text: LessonText | None = None
    active: bool | None = None
    split: bool = False


@transaction.atomic
def write(user: User, new: NewLesson) -> Lesson:
    lock(user.pk)
    if Lesson.objects.filter(owner=user, origin="written", text=new.text).exists():
        raise Conflict("You have already written this lesson.")
    lesson = Lesson(owner=user, origin="written", learnt_at=timezone.now())
    _save(lesson, new.text)
    return lesson


@transaction.atomic
def learn(owner: User, session: Session, event: LessonLearnt, at: datetime) -> None:
    lock(owner.pk)
    text, kept = _storable(event.text), Lesson.objects.filter(session=session)
    if event.origin == "outcome":
        for earlier in kept.filter(origin="outcome").exclude(text=text):
            _erase(earlier)
    if not text or kept.filter(text=text).exists():
        return
    lesson = Lesson(owner=owner, session=session, origin=event.origin, learnt_at=at)
    lesson.topic = packed(session.question[:MAX_TOPIC])
    _save(lesson, text, _storable(event.general))
    general.place(lesson)


@transaction.atomic
def change(user: User, lesson_id: int | str, wanted: LessonChange) -> Lesson | None:
    """The lesson as it now is. None for a general lesson that was split."""
    lock(user.pk)
    lesson = own_or_404(Lesson, user, lesson_id)
    group, before = lesson.group, (lesson.text, lesson.active)
    words = general.vocabulary(lesson)
    if wanted.active is not None:
        lesson.active = wanted.active
        lesson.members.update(active=lesson.active)
    if wanted.text and wanted.text != lesson.text:
        lesson.edited, lesson.text, lesson.rule = True, wanted.text, ""
    if wanted.split:
        if not group and lesson.origin != "general":
            raise Conflict("This lesson is not grouped with any other.")
        (group or lesson).members.update(was_split=True)
        if not group:
            lesson.delete()
            return None
        lesson.was_split = True
    if group and (wanted.split or not _still_belongs(lesson, group)):
        lesson.group = None
    _save(lesson, lesson.text, lesson.rule)
    if group:
        general.settle(group, words)
    lesson.refresh_from_db()
    free = lesson.session_id and lesson.active and not (lesson.group or lesson.was_split)
    if free and (lesson.text, lesson.active) != before:
        general.place(lesson)
        lesson.refresh_from_db()
    return lesson


@transaction.atomic
def delete(user: User, lesson_id: int | str) -> None:
    """A general lesson takes its members with it, or they would be recalled again."""
    lock(user.pk)
    lesson = own_or_404(Lesson, user, lesson_id)
    lesson.members.all().delete()
    _erase(lesson)


@transaction.atomic
def forget(session: Session) -> None:
    kept = Lesson.objects.filter(session=session)
    if first := kept.first():
        lock(first.owner_id)
        while lesson := kept.first():
            _erase(lesson)


def _erase(lesson: Lesson) -> None:
    group = lesson.group
    lesson.delete()
    if group:
        general.settle(group, general.vocabulary(lesson))


def _still_belongs(lesson: Lesson, group: Lesson) -> bool:
    fellows = group.members.exclude(pk=lesson.pk)
    alike = (general.alikeness(lesson, fellow) >= ALIKE for fellow in fellows)
    return lesson.active == group.active and any(alike)


def _save(lesson: Lesson, text: str, rule: str = "") -> None:
    lesson.text, lesson.rule, lesson.keywords = text, rule, packed(f"{text}\n{rule}")
    lesson.save()


def _storable(text: str) -> str:
    return text.replace("\0", "").strip()[:MAX_LESSON]
