from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "moderator.sessions"
    label = "moot"  # "sessions" belongs to django.contrib.sessions.
