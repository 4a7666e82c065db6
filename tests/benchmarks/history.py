"""Coming back to 10,000 sessions. Each measure is a name and its samples, in milliseconds."""

import random
import subprocess
import sys
import time

import httpx2

from tests.benchmarks.populate import WORDS
from tests.support.browser import chromium
from tests.support.environment import ROOT

SESSIONS = 10_000
_SAMPLES = 20
_PAGES = {
    "the list": ["/sessions/"],
    "a filtered list": [f"/sessions/?model=test:{n % 5}&tag=team+{n}" for n in range(_SAMPLES)],
    "the inbox": ["/inbox"],
    "search, a rare word": [f"/sessions/?q={word}" for word in WORDS[30_000:]],
    "search, three words": [f"/sessions/?q={'+'.join(WORDS[n:2000:700])}" for n in range(100, 200)],
    "search, common words": ["/sessions/?q=the+cost+and+CAFE"],
    "spending": ["/spending"],
}
# From the thumb's move until the frame after the page has changed.
_JUMP = """share => new Promise(done => {
  const scrubber = document.getElementById("scrubber"), began = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.getElementById("transcript"), { childList: true });
  scrubber.value = Math.round(share * scrubber.max);
  scrubber.dispatchEvent(new Event("input"));
})"""


def fill(moot):
    """The id of the session that has 300 turns."""
    assert moot.headers  # This makes the database.
    command = [sys.executable, "-m", "tests.benchmarks.populate", str(SESSIONS)]
    return subprocess.check_output(command, env=moot.environment, cwd=ROOT, text=True).strip()


def _timed(client, path):
    began = time.perf_counter()
    assert "<h1" in client.get(path).raise_for_status().text
    return 1000 * (time.perf_counter() - began)


def measures(moot, long_session):
    with httpx2.Client(base_url=moot.url, follow_redirects=True, timeout=60) as client:
        client.get(moot.link)
        for name, paths in _PAGES.items():
            yield name, [_timed(client, paths[n % len(paths)]) for n in range(_SAMPLES)]
    with chromium() as browser:
        page, places = browser.new_page(), random.Random(1)
        page.goto(moot.link)
        began = time.perf_counter()
        page.goto(f"{moot.url}/sessions/{long_session}/replay")
        print(f"(the replay opened in {time.perf_counter() - began:.1f} s)")
        yield "a jump", [page.evaluate(_JUMP, places.random()) for _ in range(_SAMPLES)]
