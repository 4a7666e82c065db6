"""The ways that Moot says no. Each carries all that a page, a route or a socket answers with."""

import math
from typing import Any

Path = tuple[str | int, ...]


class Refusal(Exception):
    """Its message is written for the person who asked."""

    status = 422

    def details(self) -> dict[str, Any]:
        """What a program needs to try again."""
        return {}

    def headers(self) -> dict[str, str]:
        return {}

    def as_json(self) -> dict[str, Any]:
        return {"error": str(self), **self.details()}


class Invalid(Refusal):
    """The input is wrong, whatever state the session is in."""

    def __init__(self, problem: str, path: Path = ()) -> None:
        self.problem = problem
        self.path = path
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
        super().__init__(f"{field.lstrip('.')}: {problem}" if path else problem)


class Conflict(Refusal):
    """The command is well formed, but does not fit the session as it stands."""

    status = 409


class NoToken(Refusal):
    status = 401

    def headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class Forbidden(Refusal):
    status = 403


class Absent(Refusal):
    """It does not exist, or is hidden. The message never says which."""

    status = 404


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    """A rate limit has been reached."""

    status = 429

    def __init__(self, limit: str, seconds: float) -> None:
        self.seconds = max(math.ceil(seconds), 1)
        super().__init__(f"{limit} Try again in {_rounded_up(self.seconds)}.")

    def details(self) -> dict[str, Any]:
        return {"retry_after": self.seconds}

    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.seconds)}


def _rounded_up(seconds: int) -> str:
    for unit, size in [("hours", 3600), ("minutes", 60), ("seconds", 1)]:
        if seconds >= 2 * size:
            return f"{math.ceil(seconds / size)} {unit}"
    return "a second"
