from django.conf import settings
from django.db import models

from moderator.sessions.models import Session


class Task(models.Model):
    """What A2A needs to remember of a session that it started. The rest is the session's log."""

    session = models.OneToOneField(Session, on_delete=models.CASCADE, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, db_index=False)
    context = models.CharField(max_length=255)
    cancelled = models.BooleanField(default=False)
    # A2A's `TaskState` when the task was last read, and the last event of its session then.
    state = models.PositiveSmallIntegerField(default=0)
    seq = models.PositiveIntegerField(default=0)


class Message(models.Model):
    """One that was acted on, so that sending it again does nothing more."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, db_index=False)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    task = models.ForeignKey(Task, on_delete=models.CASCADE, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_message_an_id")]
