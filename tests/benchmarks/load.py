"""Many sessions at once, and many in a row. The provider and the viewers share Moot's cores."""

import asyncio
import json
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil
from websockets.asyncio.client import connect

from tests.benchmarks.firehose import A_SECOND, clock
from tests.support.processes import Moot, frames_until
from tests.support.services import postgresql_server, redis_server

_SETTLE, _WINDOW = 18, 30  # seconds


@dataclass
class Load:
    p50: float
    p99: float
    share: float  # of the tokens that so many streams would send if they never paused
    cores: dict
    megabytes: dict

    def __str__(self):
        costs = (f"{n} {self.cores[n]:.2f} cores, {self.megabytes[n]:.0f} MB" for n in self.cores)
        return f"p50 {self.p50:.0f} ms; {self.share:.0%} of the tokens; {'; '.join(costs)}"


@contextmanager
def production(provider, threads=64):
    """One web process and two workers, on a PostgreSQL that flushes each commit."""
    with ExitStack() as stack:
        settings = {
            "DATABASE_URL": stack.enter_context(postgresql_server(durable=True)),
            "REDIS_URL": stack.enter_context(redis_server()),
            "MOOT_CALLS_AT_ONCE": 1_000,
        }
        folder = stack.enter_context(TemporaryDirectory())
        moot = stack.enter_context(Moot(folder, **settings, **provider.environment))
        for name in ("worker", "worker-2"):
            moot.spawn(name, "--threads", threads)
        yield moot.serve()


def streaming(provider, sessions):
    """Each session has one seat writing at a time, and one viewer."""
    with production(provider, threads=sessions) as moot:
        return asyncio.run(_watch_all(moot, sessions))


async def _watch_all(moot, sessions):
    delays, viewers = [], []
    for _ in range(sessions):
        spec = {"rounds": 100, "stop_early": False, "model": "openai:paced"}
        session = await asyncio.to_thread(
            moot.start, **spec, models={spec["model"]: {"context": 10**6}}
        )
        viewers.append(asyncio.create_task(_watch(session, delays)))
    await asyncio.sleep(_SETTLE)  # The two sealed openings are written side by side.
    processes = {name: psutil.Process(each.pid) for name, each in moot.processes.items()}
    before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
    delays.clear()
    await asyncio.sleep(_WINDOW)
    assert not any(viewer.done() and viewer.result() for viewer in viewers)
    marks = quantiles(delays, n=100)
    return Load(
        marks[49],
        marks[98],
        len(delays) / (sessions * A_SECOND * _WINDOW),
        {n: (sum(p.cpu_times()[:2]) - before[n]) / _WINDOW for n, p in processes.items()},
        {n: p.memory_info().rss / 1e6 for n, p in processes.items()},
    )


async def _watch(session, delays):
    """A token that came only with its finished turn is counted too, and as late as that was."""
    seen = {}
    async with connect(
        session.socket_url, additional_headers=session.moot.headers, proxy=None
    ) as socket:
        async for message in socket:
            frame, now = json.loads(message), clock()
            if frame["type"] == "delta":
                turn, text = frame["turn"], frame["text"]
            elif (event := frame["event"])["type"] == "turn_finished":
                turn, text = event["turn"], event["text"][seen.get(event["turn"], 0) :]
            else:
                assert event["type"] not in ("turn_failed", "call_delayed"), event
                continue
            seen[turn] = seen.get(turn, 0) + len(text)
            delays += [now - int(stamp) for stamp in text.split()]
    return "closed"


def memory_in_a_row(moot, sessions):
    """Each process's megabytes after every hundredth session, each watched until it concludes."""
    processes = {name: psutil.Process(each.pid) for name, each in moot.processes.items()}
    readings = {name: [] for name in processes}
    for number in range(1, sessions + 1):
        session = moot.start(
            question=f"Should we build tram {number}?", rounds=2, model="openai:instant"
        )
        with session.socket() as socket:
            frames_until(socket, lambda frame: frame.get("event", {}).get("status") == "waiting")
        session.do("approve", decision="d1")
        if number % 100 == 0:
            for name, process in processes.items():
                readings[name].append(process.memory_info().rss / 1e6)
    return readings
