"""Projections of the logs. `moot rebuild` makes every row here again."""

from django.db import models

from moderator.sessions.models import Session


class IndexEntry(models.Model):
    """A session's number in the search index, which takes no UUID."""

    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="entry")


class Wording(models.Model):
    """A session's passages, so that a search folds no log."""

    session = models.OneToOneField(Session, on_delete=models.CASCADE, primary_key=True)
    passages = models.TextField()  # JSON


class Label(models.Model):
    """Something to filter by."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE)
    kind = models.CharField(max_length=10)  # model, tag or vote
    value = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["kind", "value", "session"], name="label_lookup")]


class Spend(models.Model):
    """What a session spent on one model in one month."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE)
    month = models.DateField()
    model = models.TextField()
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)
    nanodollars = models.BigIntegerField(default=0)  # Whole, so that no sum depends on its order.
    unpriced_tokens = models.BigIntegerField(default=0)
    estimated_tokens = models.BigIntegerField(default=0)
