import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import Moot
from tests.support.provider import Provider

settings.register_profile(
    "moot", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("moot")

# At the default of 700, a fifth of the time spent importing goes on looking for garbage.
gc.set_threshold(20_000)

_REAL_PROCESSES = {"shared_server", "moot", "browser"}
_LONGEST = ("test_local.py", "test_install.py")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Slow tests go first, so that the quick ones can even out the workers at the end."""
    for item in items:
        if "browser" in item.fixturenames:  # One worker, and so one Chromium, for each module.
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    yield
    items.sort(
        key=lambda item: (
            item.path.name not in _LONGEST,
            _REAL_PROCESSES.isdisjoint(item.fixturenames),
        )
    )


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
