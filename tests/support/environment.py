"""An environment with none of the developer's keys, models or data in it."""

import os
import socket
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# On loopback, so that no test opens a server to the real network.
PHONE_ADDRESS = "127.0.0.2"

# Bound and never listening, so a connection to it is refused and reaches nobody else's server.
_nobody = socket.socket()
_nobody.bind(("127.0.0.1", 0))
CLOSED_PORT = _nobody.getsockname()[1]

# The real-model tests use the developer's hub and its cache. Workers inherit these two notes.
for _name in ("HF_HUB_CACHE", "HF_ENDPOINT"):
    os.environ.setdefault(f"REAL_{_name}", os.environ.get(_name, ""))

# Empty, not absent: a `.env` file fills in only what is absent.
_BLANK = (
    "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL DATABASE_URL REDIS_URL "
    "MOOT_DEBUG MOOT_SECRET_KEY MOOT_ALLOWED_HOSTS"
)


def isolated(home, *, real_hub=False, **settings):
    theirs = ("ANTHROPIC_", "OPENAI_", "MOOT_", "DJANGO_", "CELERY_", "PYTHON")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    environment |= dict.fromkeys(_BLANK.split(), "")
    environment |= {
        "MOOT_HOME": str(home),
        "MOOT_PHONE_ADDRESS": PHONE_ADDRESS,
        "OLLAMA_HOST": f"127.0.0.1:{CLOSED_PORT}",
        "HF_HUB_CACHE": f"{home}/hub",
        "HF_ENDPOINT": f"http://127.0.0.1:{CLOSED_PORT}",
        "NO_PROXY": ",".join(
            filter(None, ["127.0.0.1", PHONE_ADDRESS, os.environ.get("NO_PROXY")])
        ),
    }
    for name in ("HF_HUB_CACHE", "HF_ENDPOINT") if real_hub else ():
        del environment[name]
        if real := os.environ[f"REAL_{name}"]:
            environment[name] = real
    return environment | {name: str(value) for name, value in settings.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(look, what="it", seconds=30):
    """The first true value that `look` gives. The time is a safety net, not a measurement."""
    start = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - start
        assert waited < seconds, f"gave up waiting for {what}"
        # Less often as the wait grows, since looking takes the CPU from what is waited for.
        time.sleep(min(0.02 + waited / 20, 0.5))
    return found
