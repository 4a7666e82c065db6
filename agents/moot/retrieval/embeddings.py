"""Finding passages by what they mean, with a small model that runs on this machine."""

import os
import threading
import time
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from moot.providers import hub
from moot.providers.base import ProviderError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
RETRY_SECONDS = 600

_DIMENSIONS = 384
_STORED = "<f2"
_MOST_TOKENS = 256  # what the model was made for
_MOST_CHARACTERS = 4000
_MOST_UNKNOWN = 0.3


class Unavailable(Exception):
    """Its message is written for a person."""


def embed(texts: Sequence[str]) -> bytes:
    """A unit vector for each text, one after another. The first call may download the model."""
    encoder = _load(_find() or _download())
    return b"".join(encoder.vector(text).astype(_STORED).tobytes() for text in texts)


def nearest(query: str, vectors: bytes, limit: int) -> list[tuple[int, float]]:
    """The numbers of the texts most like the query, best first, each with its cosine."""
    if not (files := _find()):
        raise Unavailable("The model for searching by meaning has not been downloaded.")
    wanted = _load(files).vector(query)
    import numpy as np

    stored = np.frombuffer(vectors, _STORED).reshape(-1, _DIMENSIONS)
    cosines = np.einsum("ij,j->i", stored, wanted)  # `@` would start a thread for each core.
    best = np.argsort(-cosines, kind="stable")[:limit]
    return [(int(number), float(cosines[number])) for number in best if cosines[number] > 0]


def _find() -> tuple[Path, ...] | None:
    if not (find_spec("onnxruntime") and find_spec("tokenizers")):
        raise Unavailable("The runtime for searching by meaning has no build for this platform.")
    return hub.locate_files(MODEL, FILES)


class _Download:
    """One at a time, and none for a while after one has failed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_try = 0.0

    def __call__(self) -> tuple[Path, ...]:
        problem = "The model for searching by meaning could not be downloaded."
        with self._lock:
            if time.monotonic() < self._next_try:
                raise Unavailable(problem)
            try:
                return hub.download_files(MODEL, FILES)
            except ProviderError as error:
                self._next_try = time.monotonic() + RETRY_SECONDS
                raise Unavailable(problem) from error


class _Encoder:
    def __init__(self, vocabulary: Path, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise it reports to its makers.
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._tokenizer = tokenizers.Tokenizer.from_file(vocabulary).compile()
        self._unknown = self._tokenizer.token_to_id("[UNK]") or 0

    def vector(self, text: str) -> "NDArray[np.float32]":
        """Texts go one at a time: a batch is no faster on one thread, and changes the rounding."""
        import numpy as np

        text = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
        *ids, closing = self._tokenizer.encode(text, padding=None, truncation=None).ids
        # Texts in a script that the model lacks would all look alike. They are like nothing.
        if ids.count(self._unknown) >= _MOST_UNKNOWN * (len(ids) - 1):
            return np.zeros(_DIMENSIONS, np.float32)
        tokens = np.array([[*ids[: _MOST_TOKENS - 1], closing]], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


_download = _Download()
_loading = threading.Lock()
_encoder = cache(_Encoder)


def _load(files: tuple[Path, ...]) -> _Encoder:
    try:
        with _loading:
            return _encoder(*files)
    except Exception as error:  # The runtime's errors have no other base in common.
        raise Unavailable("The model for searching by meaning could not be loaded.") from error
