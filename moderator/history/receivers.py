"""A deleted session takes its entry in the search index with it."""

from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from moderator.history.index import index
from moderator.history.models import IndexEntry
from moderator.sessions.models import Session


@receiver(pre_delete, sender=Session)
def forget_words(instance: Session, **_: Any) -> None:
    for entry in IndexEntry.objects.filter(session=instance):
        index().erase(entry.pk)
