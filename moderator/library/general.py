"""Lessons that recur in different sessions become one general lesson.

The caller holds the owner's lock.
"""

from collections import Counter
from collections.abc import Set
from heapq import nlargest
from itertools import combinations, product

from django.db.models import Q

from moderator.library.matching import ALIKE, RELEVANT, keywords, overlap, packed, sameness
from moderator.library.models import Lesson

_COMPARED = 50


def alikeness(one: Lesson, other: Lesson) -> float:
    return max(sameness(*pair) for pair in product((one.text, one.rule), (other.text, other.rule)))


def place(lesson: Lesson) -> None:
    """With the lesson most like it. Groups never merge, so that a split holds."""
    alike = _alike(lesson)
    nearest = next((each for each in alike if each.group or each.session != lesson.session), None)
    if nearest is None:
        return
    group = nearest.group or Lesson.objects.create(
        owner_id=lesson.owner_id, origin="general", learnt_at=lesson.learnt_at
    )
    loose = [each for each in alike if group.active and not (each.group or each.was_split)]
    joining = [each.pk for each in (lesson, nearest, *loose)]
    Lesson.objects.filter(pk__in=joining).update(group=group, active=group.active)
    settle(group)


def _alike(lesson: Lesson) -> list[Lesson]:
    """Most alike first. Stored keywords pick the few that are worth comparing."""
    others = Lesson.objects.filter(
        Q(active=True) | Q(group__isnull=False), owner=lesson.owner_id, session__isnull=False
    ).exclude(pk=lesson.pk)
    ours = set(lesson.keywords.split())
    near = nlargest(_COMPARED, others.values_list("pk", "keywords"), lambda r: overlap(ours, r[1]))
    found = others.filter(pk__in=[pk for pk, _ in near]).select_related("group", "session")
    scores = {each: alikeness(lesson, each) for each in found}
    return sorted((each for each in scores if scores[each] >= ALIKE), key=lambda e: -scores[e])


def vocabulary(*lessons: Lesson) -> set[str]:
    return {word for lesson in lessons for word in f"{lesson.keywords} {lesson.topic}".split()}


def settle(group: Lesson, lost: Set[str] = frozenset()) -> None:
    """After its members change. `lost` is the vocabulary of one that left or was reworded."""
    members = list(group.members.all())
    if len({member.session_id for member in members}) < 2:
        group.delete()
        return
    # An edit starts from a member's words, and must not keep those of a deleted session.
    if (keywords(group.text) & lost) - vocabulary(*members):
        group.edited = False
    if not group.edited:
        counts = Counter(word for member in members for word in member.keywords.split())
        speakers = [member for member in members if member.rule] or members
        central = max(speakers, key=lambda member: _centrality(member, counts))
        group.text = central.rule or central.text
    topics = list(dict.fromkeys(member.topic for member in members if member.topic))[:_COMPARED]
    group.universal = any(overlap(set(a.split()), b) < RELEVANT for a, b in combinations(topics, 2))
    group.keywords, group.learnt_at = packed(group.text), members[0].learnt_at
    group.save()


def _centrality(member: Lesson, counts: Counter[str]) -> float:
    words = member.keywords.split()
    return float(sum(counts[word] - 1 for word in words) / max(len(words), 1) ** 0.5)
