"""Opening the files, and saying what was done."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import typer
from django.conf import settings
from django.db import DatabaseError

from moderator.cli import secret
from moderator.cli.backups import database, file
from moderator.cli.backups.restoring import Restored, restore
from moderator.cli.backups.saving import save
from moderator.cli.output import BAD_INPUT, FAILED, fail, show, stderr, warn
from moderator.cli.startup import schema_lock
from moderator.sessions.models import Session
from moot.core.errors import Invalid, Refusal
from moot.core.words import counted

_PIPE = Path("-")
_SCHEMES = ("postgres://", "postgresql://", "sqlite:///")


def back_up(path: Path) -> None:
    if path == _PIPE and sys.stdout.isatty():
        fail("A backup is not text. Give a file, or send the output to one.", BAD_INPUT)
    with _explained(path), nullcontext(sys.stdout.buffer) if path == _PIPE else _whole(path) as out:
        rows = save(out)
    show(f"Backed up {_amount(rows)}.", to=stderr)
    show(f"Stored keys need the secret key, which is not in it. Keep {secret.place()}.", to=stderr)


def restore_from(path: Path, *, replace: bool, resume: bool) -> None:
    with (
        schema_lock(),
        _explained(path, "Nothing was changed."),
        nullcontext(sys.stdin.buffer) if path == _PIPE else path.open("rb") as source,
    ):
        restored = restore(source, replace=replace, resume=resume)
    _report(restored)


def move_to(url: str, *, replace: bool) -> None:
    """Django has one default database a process, so another process restores, and warns."""
    if not url.startswith(_SCHEMES):
        fail("Give a database’s address, such as postgresql://moot@db/moot.", BAD_INPUT)
    with _explained(settings.MOOT_HOME), tempfile.TemporaryFile(dir=settings.MOOT_HOME) as copy:
        database.require_alone()
        rows = save(copy)
        copy.seek(0)
        command = [sys.executable, "-P", "-m", "moderator.cli", "restore", "-", "--resume"]
        command += ["--replace"] * replace
        there = os.environ | {"DATABASE_URL": url}
        code = subprocess.call(command, stdin=copy, stdout=subprocess.DEVNULL, env=there)
    if code:
        raise typer.Exit(code)
    show(f"Copied {_amount(rows)}.")
    show("Now set DATABASE_URL to that address, and start Moot. The old database is as it was.")


@contextmanager
def _whole(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which takes the place of an earlier backup once it is safe."""
    if path.exists() and not (path.is_file() and file.may_be_replaced(path)):
        raise Invalid("It exists, and is not a backup, so it is left alone.")
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as out:
            yield out
            out.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def _explained(path: Path, outcome: str = "") -> Iterator[None]:
    try:
        yield
        return
    except Invalid as problem:
        message, code = f"{path}: {problem}", BAD_INPUT
    except OSError as error:
        message, code = f"{path}: {error.strerror}.", BAD_INPUT
    except Refusal as refusal:
        message, code = str(refusal), FAILED
    except DatabaseError as error:
        message, code = f"The database failed: {database.cause(error)}.", FAILED
    fail(f"{message} {outcome}".strip(), code)


def _amount(rows: dict[str, int]) -> str:
    sessions = rows.get("moot.session", 0)
    return f"{counted(sessions, 'session')}, {sum(rows.values()):,} rows in all"


def _report(restored: Restored) -> None:
    show(f"Restored {_amount(restored.rows)}, as of {restored.made_at:%Y-%m-%d %H:%M:%S} UTC.")
    for session_id, why in restored.unreadable.items():
        warn(f"Session {session_id} is kept, but this Moot cannot read it: {why}.")
    if restored.halted:
        show("These were at work. Each is paused, or has bookings for you to check:")
        for session in Session.objects.filter(pk__in=restored.halted):
            show(f"  {session.pk}  {session.title}")
    if problem := secret.problem():
        warn(problem)
