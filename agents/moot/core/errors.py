"""The two ways that the engine says no."""

Path = tuple[str | int, ...]


class Refusal(Exception):
    """Its message is written for the person who asked."""


class Invalid(Refusal):
    """The input is wrong, whatever state the session is in."""

    def __init__(self, problem: str, path: Path = ()) -> None:
        self.problem = problem
        self.path = path
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
        super().__init__(f"{field.lstrip('.')}: {problem}" if path else problem)


class Conflict(Refusal):
    """The command is well formed, but does not fit the session as it stands."""
