import json
from datetime import datetime
from itertools import takewhile
from typing import Any

from django.db import migrations, models


def count_needs(apps: Any, schema_editor: Any) -> None:
    for session in apps.get_model("moot", "Session").objects.filter(needs__isnull=False):
        session.need_count = len(session.needs)
        session.waiting_since = min(datetime.fromisoformat(need["since"]) for need in session.needs)
        session.save(update_fields=["need_count", "waiting_since"])


def date_approvals(apps: Any, schema_editor: Any) -> None:
    """For a session whose last decision event is an approval."""
    sessions, events = (apps.get_model("moot", name).objects for name in ("Session", "StoredEvent"))
    rulings = "opened|approved|covered|rejected|withdrawn"
    found = events.filter(data__regex=f'^[{{]"type":"decision_({rulings})"').order_by("seq")
    latest = {pk: (at, data) for pk, at, data in found.values_list("session", "at", "data")}
    for pk, (at, data) in latest.items():
        if json.loads(data)["type"] in ("decision_approved", "decision_covered"):
            sessions.filter(pk=pk).update(approved_at=at)


def mark_copies(apps: Any, schema_editor: Any) -> None:
    """A copy begins with its original's seed. One whose original is elsewhere cannot be told."""
    sessions, events = (apps.get_model("moot", name).objects for name in ("Session", "StoredEvent"))
    originals: dict[str, Any] = {}
    for copy, opening in events.filter(seq=1).order_by("pk").values_list("session", "data"):
        if (original := originals.setdefault(opening, copy)) != copy:
            logs = (events.filter(session=pk).order_by("seq") for pk in (original, copy))
            pairs = zip(*(log.values_list("at", "data") for log in logs))
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            sessions.filter(pk=copy).update(inherited=shared)
    sessions.filter(recording=True).update(inherited=models.F("head"))


class Migration(migrations.Migration):
    dependencies = [("moot", "0003_family")]

    operations = [
        migrations.AddField("session", "inherited", models.PositiveIntegerField(default=0)),
        migrations.AddField("session", "approved_at", models.DateTimeField(null=True)),
        migrations.AddField("session", "tags", models.JSONField(default=list)),
        migrations.AddField("session", "archived", models.BooleanField(default=False)),
        migrations.AddField("session", "need_count", models.PositiveIntegerField(default=0)),
        migrations.AddField("session", "indexed", models.PositiveIntegerField(default=0)),
        migrations.AddField("session", "waiting_since", models.DateTimeField(null=True)),
        migrations.AddIndex(
            "session",
            models.Index(
                name="to_index",
                fields=["updated_at"],
                condition=models.Q(indexed__lt=models.F("head")),
            ),
        ),
        migrations.AddIndex(
            "session",
            models.Index(
                name="inbox",
                fields=["waiting_since", "id", "need_count", "updated_at"],
                condition=models.Q(waiting_since__isnull=False),
            ),
        ),
        migrations.RunPython(count_needs, migrations.RunPython.noop),
        migrations.RunPython(date_approvals, migrations.RunPython.noop),
        migrations.RunPython(mark_copies, migrations.RunPython.noop),
    ]
