"""Moot's own settings, in an environment that can reach nothing but the tests' servers."""

import atexit
import os
import shutil
import tempfile

from tests.support.environment import isolated

_home = tempfile.mkdtemp(prefix="moot-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
_environment = isolated(_home)
os.environ.clear()
os.environ.update(_environment)

from moderator.config.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver"]
MOOT_DISPATCHER = "tests.support.jobs.Held"
