"""The search is bounded by a count, never by time, so a replay finds the same schedule."""


class Spent(Exception):
    pass


class Effort:
    """A node is one small step, such as trying a gap in someone's day or following a road."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.used = 0

    def spend(self, nodes: int) -> None:
        self.used += nodes
        if self.used > self.most:
            raise Spent
