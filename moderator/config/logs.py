"""Logs that can be collected: no path, query string or error's text gives a secret away."""

import json
import logging
import re
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from moderator.accounts import actors

_OURS = ("moderator.", "moot.", "django.request")  # The last is reworded below.
_DAPHNE_ADDRESS = re.compile(r"uri=\S+")


def configuration(style: str) -> dict[str, Any]:
    if style not in ("text", "json"):
        raise ValueError("MOOT_LOG should be text or json.")
    logging.captureWarnings(style == "json")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "filters": {"paths": {"()": WithoutPaths}},
        "formatters": {
            "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
            "json": {"()": JsonLines},
        },
        "handlers": {
            "stderr": {"class": "logging.StreamHandler", "formatter": style, "filters": ["paths"]}
        },
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},
            "huggingface_hub": {"level": "ERROR"},
            "moderator": {"level": "INFO" if style == "json" else "WARNING"},
        },
    }


class WithoutPaths(logging.Filter):
    """Django and Daphne name a failed request by its address, which may be an invitation."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "django.request" and (request := getattr(record, "request", None)):
            route = request.resolver_match.route if request.resolver_match else "…"
            record.msg, record.args = "A request for /%s failed.", (route,)
        elif record.name.startswith("daphne."):
            record.msg, record.args = _DAPHNE_ADDRESS.sub("uri=…", record.getMessage()), ()
        return True


class JsonLines(logging.Formatter):
    """One object a line, with whatever was logged as `extra={"fields": …}`."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        ours = record.name.startswith(_OURS)  # Libraries put an error's text in their message.
        quotes_it = error and (not ours or error in (record.args or ()))
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": "An error was not handled." if quotes_it else record.getMessage(),
            **actors.noted(),
            **getattr(record, "fields", {}),
        }
        if error:
            entry["errors"] = [_described(each) for each in _with_causes(error)]
        return json.dumps(entry, default=str)


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _described(error: BaseException) -> dict[str, Any]:
    """Most errors' text may quote a prompt, a row or a key. That of an outage does not."""
    from django.core.exceptions import DisallowedHost
    from django.db import OperationalError

    frames = traceback.extract_tb(error.__traceback__)
    described = {
        "type": f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins."),
        "stack": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }
    if isinstance(error, OperationalError | DisallowedHost):
        described["text"] = str(error).partition("\n")[0]
    elif isinstance(error, OSError) and error.strerror:
        described["text"] = error.strerror
    return described
