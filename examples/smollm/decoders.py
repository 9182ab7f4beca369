"""Feeds tokens to the decoder in QDialect or in ONNX Runtime, each with its cache kept in place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
import qdialect
from numpy.typing import NDArray

from examples.runners import open_session
from examples.smollm.model import HEAD_DEPTH


class Decoder(Protocol):
    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Appends tokens, and returns the logits after each. The next call may overwrite them."""

    def truncate(self, length: int) -> None:
        """Forgets all but the first tokens."""


def make_feeds(tokens: Sequence[int], past: int) -> dict[str, NDArray[np.int64]]:
    return {
        "input_ids": np.array([tokens], np.int64),
        "attention_mask": np.ones((1, past + len(tokens)), np.int64),
    }


class QDialectDecoder:
    def __init__(
        self,
        path: Path,
        capacity: int,
        *,
        threads: int = 0,
        target: str = "host",
        emulate: bool = False,
    ) -> None:
        self._session = qdialect.InferenceSession(
            path, threads=threads, target=target, emulate=emulate, caches=True
        )
        self.cache = self._session.create_cache(capacity)

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        feeds = make_feeds(tokens, self.cache.length)
        logits: NDArray[np.float32] = self._session.run(None, feeds, cache=self.cache)[0][0]
        return logits

    def truncate(self, length: int) -> None:
        self.cache.truncate(length)


class OnnxRuntimeDecoder:
    """Binds one buffer as both past and present, as onnxruntime-genai does."""

    def __init__(self, path: Path, capacity: int, *, threads: int = 0) -> None:
        self._session = open_session(path, optimize=True, threads=threads)
        self._binding = self._session.io_binding()
        self._length = 0
        self._logits = np.empty((0, self._session.get_outputs()[0].shape[-1]), np.float32)
        self._buffers = []
        for past in self._session.get_inputs():
            if past.name.startswith("past_key_values"):
                zeros = np.zeros((1, past.shape[1], capacity, HEAD_DEPTH), np.float32)
                buffer = onnxruntime.OrtValue.ortvalue_from_numpy(zeros)
                present = past.name.replace("past_key_values", "present")
                self._binding.bind_ortvalue_input(past.name, buffer)
                self._binding.bind_ortvalue_output(present, buffer)
                self._buffers.append(buffer)

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        if len(self._logits) != len(tokens):
            self._logits = np.empty((len(tokens), self._logits.shape[1]), np.float32)
            shape, address = (1, *self._logits.shape), self._logits.ctypes.data
            self._binding.bind_output("logits", "cpu", 0, np.float32, shape, address)
        feeds = make_feeds(tokens, self._length)
        for name, array in feeds.items():
            self._binding.bind_cpu_input(name, array)
        self._session.run_with_iobinding(self._binding)
        self._length += len(tokens)
        return self._logits

    def truncate(self, length: int) -> None:
        self._length = length


def surprise(logits: NDArray[np.float32], token: int) -> float:
    """Returns the negative logarithm of the token's probability."""
    shifted = logits.astype(np.float64) - logits.max()
    return float(np.log(np.exp(shifted).sum()) - shifted[token])


def perplexity(decoder: Decoder, paragraphs: Sequence[Sequence[int]]) -> float:
    """Feeds half of each paragraph as a prompt and the rest token by token, so both ways count.

    Activations are rounded to 8 bits, so any other order of summation moves each token's surprise
    by about 0.08, even between those two ways in ONNX Runtime. The tokens of one context tend to
    move together, so a steady mean takes several contexts.
    """
    surprises: list[float] = []
    for tokens in paragraphs:
        half = len(tokens) // 2
        decoder.truncate(0)
        steps = [tokens[:half], *([token] for token in tokens[half:-1])]
        surprises += map(
            surprise, (row for step in steps for row in decoder.feed(step)), tokens[1:]
        )
    return float(np.exp(np.mean(surprises)))
