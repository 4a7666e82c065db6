"""Moot's own overhead, against a provider on loopback. Each gives a list of samples."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil

from moot.providers.directory import HOSTED_URLS
from tests.support.browser import chromium
from tests.support.processes import frames_until, is_delta

PARAGRAPH = "The **cost per rider** falls as the line fills, which the first estimate ignored. " * 5


def token_delays(moot, provider):
    """From the provider's write to the viewer's read, at 50 tokens a second."""
    session, calls = moot.start(), [provider.call("Ada"), provider.call("Ben")]
    sent, delays = [], []
    with session.socket() as socket, ThreadPoolExecutor(1) as pool:

        def write():
            for _ in range(300):
                sent.append(time.perf_counter())
                calls[0].send("x")
                time.sleep(0.02)

        pool.submit(write)
        while len(delays) < 300:
            frame, now = frames_until(socket, is_delta)[-1], time.perf_counter()
            delays += [now - sent[frame["offset"] + n] for n in range(len(frame["text"]))]
    moot.delete_sessions()
    return [1000 * delay for delay in delays]


def stop_delays(moot, provider):
    """From sending Stop to the provider seeing its connection close."""
    session, delays = moot.start(rounds=20), []
    provider.call("Ada").finish("Yes.")
    provider.call("Ben").finish("No.")
    with ThreadPoolExecutor(1) as pool:
        for number in range(3, 23):
            call = provider.call("Ada" if number % 2 else "Ben").send("Well")
            time.sleep(0.1 + number / 200)  # Out of step with the workers' polling.
            began = time.perf_counter()
            stopped = pool.submit(session.do, "stop", turn=f"t{number}")
            assert call.hung_up.wait(10)
            delays.append(1000 * (time.perf_counter() - began))
            stopped.result()
    moot.delete_sessions()
    return delays


def opening_times(moot, provider):
    """Until Chromium shows a 300-turn session, each time on a server that has never folded it."""
    provider.answer_all(lambda call: call.finish(f"{len(provider.calls)}. {PARAGRAPH}\n\n" * 3))
    session = moot.start(
        rounds=150, model=provider.model, models={provider.model: {"context": 10**6}}
    )
    session.when(lambda found: time.sleep(1) or found["status"] == "waiting", 600)
    times, whole = [], []
    with chromium() as browser:
        for _ in range(5):
            moot.kill("serve")
            page = browser.new_page()
            page.goto(moot.serve().link, wait_until="networkidle")
            began = time.perf_counter()
            page.goto(session.url)
            page.evaluate("new Promise(requestAnimationFrame)")
            times.append(1000 * (time.perf_counter() - began))
            page.wait_for_function("() => document.querySelectorAll('.turn').length === 301")
            whole.append(1000 * (time.perf_counter() - began))
            page.close()
    moot.delete_sessions()
    print(f"(its middle had loaded by a median of {median(whole):.0f} ms)")
    return times


def idle_memory(moot, provider):
    """The server's resident memory once it has run a debate on both SDKs, and shown it."""
    provider.answer_all()
    session = moot.start(seats=[{"model": f"{name}:{provider.model_id}"} for name in HOSTED_URLS])
    session.until("waiting")
    with chromium() as browser:
        page = browser.new_page()
        page.goto(moot.link)
        page.goto(session.url, wait_until="networkidle")
    moot.delete_sessions()
    return [psutil.Process(moot.processes["serve"].pid).memory_info().rss / 1e6]
