import json
from typing import Any

from django.db import migrations, models


def project(apps: Any, schema_editor: Any) -> None:
    """Sessions that were already waiting would otherwise stay out of the inbox."""
    from moderator.sessions.projection import stored_needs
    from moot.archive import read_event
    from moot.catalog import ENGINE
    from moot.core.log import Record

    sessions = apps.get_model("moot", "Session").objects.filter(recording=False)
    for session in sessions.filter(status__in=["waiting", "paused", "failed"]):
        state = ENGINE.fold(
            Record(row.seq, row.at, row.actor, read_event(json.loads(row.data), row.version))
            for row in session.storedevent_set.order_by("seq")
        )
        session.needs = stored_needs(ENGINE.needs(state))
        session.save(update_fields=["needs"])


class Migration(migrations.Migration):
    dependencies = [("moot", "0001_initial")]

    operations = [
        migrations.AddField("session", "needs", models.JSONField(null=True)),
        migrations.RunPython(project, migrations.RunPython.noop),
    ]
