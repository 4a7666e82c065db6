"""The default debate on the built-in model, from a server that has not loaded it yet."""

import time

from tests.support.processes import frames_until, is_delta


def _concludes(frame):
    return frame.get("event", {}).get("type") == "decision_opened"


def seconds_to_first_token_and_conclusion(moot):
    assert moot.headers  # Making a token is not part of it.
    began = time.perf_counter()
    session = moot.start(question="Should we split the monolith this year?", instruments="standard")
    with session.socket() as socket:
        frames_until(socket, is_delta)
        first = time.perf_counter() - began
        frames_until(socket, _concludes, seconds=180)  # A judge's call sends no frames.
    return first, time.perf_counter() - began
