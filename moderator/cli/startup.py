"""What every command does first."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from moderator.cli.output import BAD_INPUT, FAILED, fail
from moot.core.errors import Refusal

LOCAL_URL = "http://127.0.0.1:8000"

_SCHEMA_LOCK = int.from_bytes(b"moot")


def set_up() -> None:
    """Load the settings, and bring the database up to date."""
    from django.core.management import call_command

    load_settings()
    with schema_lock():
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def ready() -> Iterator[None]:
    """`set_up`, for a block in which a refusal is the fault of the command's arguments."""
    set_up()
    try:
        yield
    except Refusal as refusal:
        fail(str(refusal), BAD_INPUT)


def origin(url: str) -> str:
    """Where links lead."""
    from django.conf import settings

    return url.rstrip("/") or settings.MOOT_PUBLIC_URL or LOCAL_URL


def load_settings() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "moderator.config.settings"
    # PostgreSQL lists connections by this name, which is how a restore sees that Moot is running.
    os.environ["PGAPPNAME"] = f"moot {os.getpid()}@{socket.gethostname()}"
    try:
        django.setup()
    except (OSError, ValueError) as error:
        fail(f"Moot cannot start with these settings: {error}", FAILED)


@contextmanager
def schema_lock() -> Iterator[None]:
    """One process at a time changes the tables, on however many machines."""
    from django.conf import settings
    from django.db import OperationalError, connection

    from moderator.config.home import setup_lock

    try:
        if connection.vendor != "postgresql":
            with setup_lock(settings.MOOT_HOME):
                yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_SCHEMA_LOCK])
        yield  # An error ends the process, and the lock goes with its connection.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SCHEMA_LOCK])
    except OperationalError as error:
        fail(f"The database cannot be reached: {error}", FAILED)
