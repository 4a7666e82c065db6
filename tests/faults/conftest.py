from contextlib import ExitStack

import pytest

from tests.support.processes import Moot
from tests.support.services import postgresql_server, redis_server

MODES = ["embedded-sqlite", "embedded-postgresql", "workers-sqlite", "workers-postgresql"]


@pytest.fixture(
    scope="module", params=[pytest.param(m, marks=pytest.mark.xdist_group(m)) for m in MODES]
)
def moot(request, shared_provider, tmp_path_factory):
    """Each way to run, on each database."""
    with ExitStack() as stack:
        settings = {"MOOT_LEASE_SECONDS": 2, **shared_provider.environment}
        if "postgresql" in request.param:
            settings["DATABASE_URL"] = stack.enter_context(postgresql_server())
        if "workers" in request.param:
            settings["REDIS_URL"] = stack.enter_context(redis_server())
        yield stack.enter_context(Moot(tmp_path_factory.mktemp("mode"), **settings)).serve()


@pytest.fixture(autouse=True)
def tidy(request):
    yield
    if "moot" in request.fixturenames:
        request.node.funcargs["moot"].delete_sessions()
