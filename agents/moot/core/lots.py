"""Chance that the seed fixes. Each lot is named, so none depends on how many were drawn before."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")


def drawn(size: int, seed: int, *name: object) -> int:
    """A number of `size` bytes. Stored sessions depend on what each size and name gives."""
    digest = blake2b(" ".join(map(str, (seed, *name))).encode(), digest_size=size).digest()
    return int.from_bytes(digest)


def lot(seed: int, *name: object) -> float:
    """Uniform between 0 and 1, and never either."""
    return (drawn(6, seed, *name) + 0.5) / 2**48


def shuffled(items: Iterable[T], seed: int, *name: object) -> list[T]:
    places = sorted(enumerate(items), key=lambda pair: lot(seed, *name, pair[0]))
    return [item for _, item in places]
