"""A page of someone's lessons."""

from django.db.models import Prefetch, QuerySet

from moderator.accounts.models import User
from moderator.library.models import Lesson

LESSONS_A_PAGE = 20


def with_sources(user: User) -> QuerySet[Lesson]:
    lessons = Lesson.objects.filter(owner=user).select_related("session").defer("session__question")
    return lessons.prefetch_related(Prefetch("members", lessons))


def find_lessons(user: User, offset: int) -> tuple[list[Lesson], str | None]:
    """The page, and the query string of the next one if there is one."""
    end = offset + LESSONS_A_PAGE
    found = list(with_sources(user).filter(group=None)[offset : end + 1])
    return found[:LESSONS_A_PAGE], f"offset={end}" if len(found) > LESSONS_A_PAGE else None
