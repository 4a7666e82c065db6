"""Printing safely, and leaving with the right exit code."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console

from moot.core.errors import Refusal

FINISHED, BAD_INPUT, WAITING, FAILED = 0, 2, 3, 4

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def show(text: str = "", style: str | None = None, end: str = "\n", to: Console = stdout) -> None:
    """Without control characters, through which a model could drive the terminal."""
    to.print(_CONTROLS.sub("", text), style=style, end=end)


def warn(text: str) -> None:
    show(text, "yellow", to=stderr)


def announce(text: str) -> None:
    """What a server or a worker has to say, in the form that its log is kept in."""
    from django.conf import settings

    if settings.MOOT_LOG == "json":
        logging.getLogger("moderator.cli").info(text)
    else:
        show(text)


def fail(message: str, code: int) -> NoReturn:
    show(message, "red", to=stderr)
    raise typer.Exit(code)


@contextmanager
def reading(path: Path, limit: int) -> Iterator[bytes]:
    """The file's bytes. A refusal inside the block is reported as the file's fault."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        fail(f"{path}: {error.strerror}", BAD_INPUT)
    try:
        yield data
    except Refusal as refusal:
        fail(f"{path}: {refusal}", BAD_INPUT)
