from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("protocols", "0001_initial")]

    operations = [
        migrations.AddField("task", "state", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("task", "seq", models.PositiveIntegerField(default=0)),
    ]
