"""A page of someone's lessons."""

from itertools import islice

from django.db.models import Prefetch, Q, QuerySet
from django.urls import reverse

from moderator.accounts.models import User
from moderator.library.models import Lesson
from moot.search import Query

LESSONS_A_PAGE = 20


def with_sources(user: User) -> QuerySet[Lesson]:
    lessons = Lesson.objects.filter(owner=user).select_related("session").defer("session__question")
    return lessons.prefetch_related(Prefetch("members", lessons))


def find_lessons(user: User, offset: int) -> tuple[list[Lesson], str | None]:
    """The page, and the query string of the next one if there is one."""
    end = offset + LESSONS_A_PAGE
    found = list(with_sources(user).filter(group=None)[offset : end + 1])
    return found[:LESSONS_A_PAGE], f"offset={end}" if len(found) > LESSONS_A_PAGE else None


def search_lessons(user: User, query: Query) -> list[Lesson]:
    """Those whose words are in no session's log: written, edited or general."""
    lessons = Lesson.objects.filter(Q(session=None) | Q(edited=True), owner=user)
    ids = (pk for pk, text in lessons.values_list("pk", "text") if query.matches(text))
    return list(with_sources(user).filter(pk__in=list(islice(ids, LESSONS_A_PAGE))))


def place_of(lesson: Lesson) -> str:
    """Its address on the Lessons page."""
    listed = lesson.group or lesson
    later = Q(learnt_at__gt=listed.learnt_at) | Q(learnt_at=listed.learnt_at, pk__gt=listed.pk)
    before = Lesson.objects.filter(later, owner=lesson.owner_id, group=None).count()
    return f"{reverse('lessons')}?offset={before - before % LESSONS_A_PAGE}#lesson-{listed.pk}"
