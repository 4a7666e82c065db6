import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import Moot
from tests.support.provider import Provider

settings.register_profile(
    "moot", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("moot")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A laptop may lack a service. CI may not."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI runs everything. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def shared_provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider):
    yield shared_provider
    shared_provider.reset()


@pytest.fixture(scope="session")
def shared_server(shared_provider, tmp_path_factory):
    with Moot(tmp_path_factory.mktemp("server"), **shared_provider.environment) as moot:
        yield moot.serve()


@pytest.fixture
def server(shared_server, provider):
    """A running Moot with no sessions, whose one provider is `provider`."""
    logged = len(shared_server.output("serve"))
    yield shared_server
    shared_server.delete_sessions()
    assert "Traceback" not in shared_server.output("serve")[logged:]
