"""The folder that holds all of Moot's data. Several processes may share it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def find_home() -> Path:
    home = Path(os.environ.get("MOOT_HOME") or user_data_path("moot")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def setup_lock(home: Path) -> FileLock:
    return FileLock(home / "setup.lock")


def secret_key(home: Path) -> str:
    path = home / "secret"
    with setup_lock(home):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
