"""A long PDF, from its upload to its searches, through a real server."""

import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.benchmarks.populate import WORDS, prose
from tests.support.documents import pdf

_SEARCHES = 20


def manuscript(pages):
    """About 450 words to a page. Every tenth has a heading, and every fifth a chart."""

    def page(number):
        heading = [f"# Chapter {number // 10 + 1}"] * (number % 10 == 0)
        chart = ["[chart]", f"Figure {number // 5 + 1}. Riders"] if number % 5 == 4 else [prose(90)]
        return "\n\n".join([*heading, *(prose(90) for _ in range(4)), *chart])

    return pdf([page(number) for number in range(pages)])


@contextmanager
def _memory_of(moot):
    """The resident megabytes of the server and its children together, every 50 ms."""
    server, samples, over = psutil.Process(moot.processes["serve"].pid), [], threading.Event()

    def watch():
        while not over.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                family = [server, *server.children(recursive=True)]
                samples.append(sum(each.memory_info().rss for each in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        over.set()


def _search(session, query):
    began = time.perf_counter()
    response = session.moot.api.get(f"/sessions/{session.id}/evidence", params={"q": query})
    assert response.raise_for_status().json()["items"]
    return 1000 * (time.perf_counter() - began)


def _searches(session):
    return [_search(session, f"the cost {' '.join(WORDS[n:2000:700])}") for n in range(_SEARCHES)]


def _until(session, field, value):
    def reached(found):
        assert not found["evidence"][0]["error"], found["evidence"][0]["error"]
        return found["evidence"][0][field] == value

    session.when(reached, 1800)


def measures(moot, pages):
    """Each is a name, a unit, a target and its samples."""
    data = manuscript(pages)
    session = moot.start(rounds=1)
    session.until("waiting")
    with _memory_of(moot) as memory:
        began = time.perf_counter()
        files = {"evidence": ("manuscript.pdf", data)}
        moot.api.post(f"/sessions/{session.id}/evidence", files=files).raise_for_status()
        _until(session, "status", "ready")
        _search(session, "cost")  # The first builds the index.
        yield "found by keyword", "s", pages // 14, [time.perf_counter() - began]
        yield "a search, while indexing", "ms", 200, _searches(session)
        _until(session, "search", "meaning")
        print(f"(it could be searched by meaning after {time.perf_counter() - began:.0f} s)")
        yield "a search, with meaning", "ms", 200, _searches(session)
    yield "peak memory", "MB", 1000, [max(memory)]
