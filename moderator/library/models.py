import json
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from moderator.sessions.models import Session


class Lesson(models.Model):
    """A general lesson is a row too, with no session, and its members point at it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    session = models.ForeignKey(Session, on_delete=models.CASCADE, null=True)
    origin = models.CharField(max_length=10)  # rollback, outcome, written or general
    text = models.TextField()
    rule = models.TextField(blank=True)  # a model's wording of it for other subjects
    active = models.BooleanField(default=True)
    edited = models.BooleanField(default=False)
    group = models.ForeignKey("self", on_delete=models.SET_NULL, null=True, related_name="members")
    was_split = models.BooleanField(default=False)
    universal = models.BooleanField(default=False)
    learnt_at = models.DateTimeField()
    # The keywords of its wordings and of its question, so that a search parses no text.
    keywords = models.TextField(blank=True)
    topic = models.TextField(blank=True)

    class Meta:
        ordering = ["-learnt_at", "-pk"]


class Forecast(models.Model):
    """A projection of a session's latest `OutcomeRecorded`."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    session = models.ForeignKey(Session, on_delete=models.CASCADE)
    seat = models.TextField()
    model = models.TextField()
    answer = models.TextField()
    confidence = models.FloatField()
    right = models.BooleanField()
    brier = models.FloatField()


class Policy(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    name = models.TextField()
    version = models.PositiveIntegerField()
    rules = models.JSONField()
    saved_at = models.DateTimeField()


class EarlierPolicy(models.Model):
    """A version that was replaced."""

    policy = models.ForeignKey(Policy, on_delete=models.CASCADE, related_name="earlier")
    name = models.TextField()
    version = models.PositiveIntegerField()
    rules = models.JSONField()
    saved_at = models.DateTimeField()

    class Meta:
        ordering = ["-version"]


class Precedent(models.Model):
    """The latest `CaseRuled` on one case. Its owner may remove it, so it is never rebuilt."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    session = models.ForeignKey(Session, on_delete=models.CASCADE)
    case = models.TextField()
    policy = models.TextField()
    version = models.PositiveIntegerField()
    broken = models.JSONField()
    kept = models.JSONField()
    words = models.TextField()
    reason = models.TextField()
    ruled_at = models.DateTimeField()

    class Meta:
        ordering = ["-ruled_at", "-pk"]

    def get_absolute_url(self) -> str:
        return f"{self.session.get_absolute_url()}#{self.case.partition('.')[0]}"


class Preset(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    name = models.TextField()
    keys = models.TextField()  # JSON. PostgreSQL's jsonb would reorder them.
    saved_at = models.DateTimeField()

    def get_absolute_url(self) -> str:
        return f"{reverse('home')}?format={self.line_up['format']}&preset={self.pk}"

    @property
    def line_up(self) -> dict[str, Any]:
        return dict(json.loads(self.keys))
