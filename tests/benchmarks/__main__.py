"""`make bench`, or `make bench ARGS=keyless`. Exits 1 if a median misses its target."""

import sys
from contextlib import ExitStack
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks import (
    evidence,
    history,
    keyless,
    load,
    networks,
    plans,
    population,
    server,
    turns,
)
from tests.benchmarks.firehose import firehose
from tests.support.processes import Moot
from tests.support.provider import KEY, Provider
from tests.support.services import postgresql_server, redis_server

MEASURES = [
    ("idle server", "MB", 200, server.idle_memory),
    ("token to socket", "ms", 50, server.token_delays),
    ("Stop to hang-up", "ms", 250, server.stop_delays),
    ("open 300 turns", "ms", 1000, server.opening_times),
]


def report(name, unit, target, samples):
    met = median(samples) < target
    figures = f"median {median(samples):6.1f} {unit:<2}  worst {max(samples):6.1f}"
    print(f"{name:<42}{figures}  n={len(samples):<4} target {target:<5}{'' if met else 'MISSED'}")
    return met


def against_loopback(mode):
    with ExitStack() as stack:
        provider = stack.enter_context(Provider())
        anthropic = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": provider.url}
        settings = provider.environment | anthropic
        if mode == "workers":
            settings["DATABASE_URL"] = stack.enter_context(postgresql_server())
            settings["REDIS_URL"] = stack.enter_context(redis_server())
        moot = stack.enter_context(Moot(stack.enter_context(TemporaryDirectory()), **settings))
        moot.serve()
        for name, unit, target, measure in MEASURES:
            provider.reset()
            yield report(f"{mode}: {name}", unit, target, measure(moot, provider))


def on_the_built_in_model(mode):
    runs = []
    for _ in range(3):
        with TemporaryDirectory() as folder, Moot(folder, real_hub=True) as moot:
            runs.append(keyless.seconds_to_first_token_and_conclusion(moot.serve()))
    first_tokens, conclusions = zip(*runs, strict=True)
    yield report(f"{mode}: first token", "s", 15, first_tokens)
    yield report(f"{mode}: conclusion", "s", 180, conclusions)


def with_a_long_history(mode):
    with ExitStack() as stack:
        settings = {}
        if mode.endswith("postgresql"):
            settings["DATABASE_URL"] = stack.enter_context(postgresql_server())
        moot = stack.enter_context(Moot(stack.enter_context(TemporaryDirectory()), **settings))
        long_session = history.fill(moot)
        for name, samples in history.measures(moot.serve(), long_session):
            yield report(f"{mode}: {name}", "ms", 200, samples)


def with_a_long_document(mode):
    """It needs the embedding model, which `make model` downloads."""
    for pages in (140, 1400):
        with TemporaryDirectory() as folder, Provider() as provider:
            provider.answer_all()
            with Moot(folder, real_hub=True, HF_HUB_OFFLINE=1, **provider.environment) as moot:
                for name, *measured in evidence.measures(moot.serve(), pages):
                    yield report(f"{pages:,} pages: {name}", *measured)


def in_this_process(mode):
    for name, target, measure in plans.MEASURES:
        yield report(f"{mode}: {name}", "ms", target, measure())


def with_a_population(mode):
    """The sizes take turns, since even CPU time varies with what else the machine is doing."""
    runs = {1000: [], 5000: []}
    for size in [*runs] * 3:
        with (
            TemporaryDirectory() as folder,
            Provider() as provider,
            Moot(folder, **provider.environment) as moot,
        ):
            runs[size].append(run := population.run(moot.serve(), provider, size))
        print(
            f"({size:,} personas: {run.answers:,} answers in {run.calls:,} calls, {run.cpu:.1f} s "
            f"of CPU in {run.wall:.0f} s, and {run.page_ms:.0f} ms to refresh the page)"
        )
    for size, each in runs.items():
        yield report(f"{size:,} personas: peak memory", "MB", 500, [run.megabytes for run in each])
    yield report("1,000 personas: CPU time", "s", 60, [run.cpu for run in runs[1000]])
    ratios = [large.cpu / small.cpu for small, large in zip(*runs.values(), strict=True)]
    yield report("5,000 personas: times that", "x", 6, ratios)


def beside_the_peers(mode):
    """They take turns, three times over."""
    runs = {name: [] for name in [*turns.PEERS, "Moot"]}
    with firehose() as provider:
        for name in [*runs] * 3:
            runs[name].append(
                turns.moot(provider) if name == "Moot" else turns.peer(name, provider)
            )
    print(turns.table(runs))
    ours, bare = runs.pop("Moot"), runs.pop("bare SDK")
    for length in (30, turns.TURNS):
        fastest = min(median(run.mean_of(length) for run in each) for each in runs.values())
        times = [run.mean_of(length) for run in ours]
        yield report(f"a turn, of {length}", "ms", round(fastest, 1), times)
    early, late = (
        median(run.around(turn) for run in ours) - median(run.around(turn) for run in bare)
        for turn in (30, turns.TURNS)
    )
    yield report("above the bare SDK, late against early", "x", 1.5, [late / early])
    yield report("stored for a turn", "kB", 8, [run.stored / turns.TURNS / 1000 for run in ours])


def many_at_once(mode):
    """Only the first size has to meet the target."""
    for sessions in (100, 150, 200, 300):
        with firehose() as provider:
            print(f"({sessions} sessions: {(run := load.streaming(provider, sessions))})")
        yield (
            report(f"{sessions} sessions: p99 to the viewer", "ms", 250, [run.p99])
            or sessions > 100
        )


def many_in_a_row(mode):
    """A worker caches a session that it last saw running for two minutes, so its run is longer."""
    with firehose() as provider, ExitStack() as stack:
        if mode.endswith("workers"):
            moot = stack.enter_context(load.production(provider))
        else:
            folder = stack.enter_context(TemporaryDirectory())
            moot = stack.enter_context(Moot(folder, **provider.environment)).serve()
        sessions = 2000 if mode.endswith("workers") else 1000
        for name, readings in load.memory_in_a_row(moot, sessions).items():
            print(f"({name}, after each hundred: {', '.join(f'{mb:.0f}' for mb in readings)} MB)")
            yield report(f"{mode}: {name}, the last 300", "MB", 3, [readings[-1] - readings[-4]])


def in_a_network(mode):
    with ExitStack() as stack:
        settings = {}
        if mode.endswith("workers"):
            settings["DATABASE_URL"] = stack.enter_context(postgresql_server())
            settings["REDIS_URL"] = stack.enter_context(redis_server())
        moot = stack.enter_context(Moot(stack.enter_context(TemporaryDirectory()), **settings))
        moot.serve()
        networks.allow_many_sockets()
        for name, target, samples in networks.measures(moot):
            yield report(name, "ms", target, samples)


MODES = {
    "networks": in_a_network,
    "networks-workers": in_a_network,
    "peers": beside_the_peers,
    "load": many_at_once,
    "memory": many_in_a_row,
    "memory-workers": many_in_a_row,
    "population": with_a_population,
    "plans": in_this_process,
    "embedded": against_loopback,
    "workers": against_loopback,
    "history": with_a_long_history,
    "history-postgresql": with_a_long_history,
    "evidence": with_a_long_document,
    "keyless": on_the_built_in_model,
}

results = [met for mode in sys.argv[1:] or ["embedded", "plans"] for met in MODES[mode](mode)]
sys.exit(0 if all(results) else 1)
