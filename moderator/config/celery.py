"""The Celery app. It carries only a wake-up: `claims.py` chooses the job."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moderator.config.settings")

app = Celery("moot", include=["moderator.sessions.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
