from datetime import datetime
from typing import Any

from django.db import migrations, models


def count_needs(apps: Any, schema_editor: Any) -> None:
    for session in apps.get_model("moot", "Session").objects.filter(needs__isnull=False):
        session.need_count = len(session.needs)
        session.waiting_since = min(datetime.fromisoformat(need["since"]) for need in session.needs)
        session.save(update_fields=["need_count", "waiting_since"])


class Migration(migrations.Migration):
    dependencies = [("moot", "0003_family")]

    operations = [
        migrations.AddField("session", "inherited", models.PositiveIntegerField(default=0)),
        migrations.AddField("session", "tags", models.JSONField(default=list)),
        migrations.AddField("session", "archived", models.BooleanField(default=False)),
        migrations.AddField("session", "need_count", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "session", "waiting_since", models.DateTimeField(db_index=True, null=True)
        ),
        migrations.RunPython(count_needs, migrations.RunPython.noop),
    ]
