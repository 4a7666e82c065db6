"""A PostgreSQL and a Redis of the tests' own, each skipped where it is not installed."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.environment import eventually, free_port

_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def _running(command, stop, **options):
    with subprocess.Popen(command, **_QUIET, **options) as process:
        try:
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def redis_server(port=None):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = port or free_port()

    def answers():
        with suppress(redis.ConnectionError), redis.Redis("127.0.0.1", port, retry=None) as client:
            return client.ping()

    with _running(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], 9):
        eventually(answers, "Redis")
        yield f"redis://127.0.0.1:{port}"


@contextmanager
def postgresql_server():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    url = f"postgresql://moot@127.0.0.1:{(port := free_port())}/postgres"

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder}
        create = [initdb, "-D", "data", "-U", "moot", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, **_QUIET, **options)
        postgres = Path(initdb).resolve().with_name("postgres")
        command = [postgres, "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with _running(command, 3, **options):
            eventually(answers, "PostgreSQL")
            yield url
