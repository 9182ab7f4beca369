"""Compiles quantized ONNX models and runs them, with the interface of ONNX Runtime."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike, NDArray

from qdialect._native import Cache, Error, open_session

__all__ = ["Cache", "Error", "InferenceSession", "ModelWarning", "NodeArg"]

# ONNX's names for the others are NumPy's, without underscores.
_ONNX_TYPES = {
    "float32": "float",
    "float64": "double",
    "float4_e2m1fn": "float4e2m1",
    "float8_e8m0fnu": "float8e8m0",
}


class ModelWarning(UserWarning):
    """The compiler took a model that is not quite right."""


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. A size that each run chooses is its name, or else None."""

    name: str
    type: str
    shape: list[int | str | None]


def _describe(name: str, dtype: str, shape: list[int | str | None]) -> NodeArg:
    return NodeArg(name, f"tensor({_ONNX_TYPES.get(dtype, dtype.replace('_', ''))})", shape)


def _spell_shape(name: str, shape: int | Sequence[int | None]) -> str:
    sizes = shape if isinstance(shape, Iterable) else [shape]
    return f"{name}={'x'.join('?' if size is None else str(size) for size in sizes)}"


class InferenceSession:
    """A model, compiled once for all sizes. Threads may share one; their runs take turns."""

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes,
        *,
        threads: int = 0,
        target: str = "host",
        emulate: bool = False,
        shapes: Mapping[str, int | Sequence[int | None]] | None = None,
        caches: bool | Mapping[str, str] = False,
    ) -> None:
        """Compiles a model, or raises `Error`.

        Args:
            path_or_bytes: ONNX or `q` IR. A model with external data needs its path.
            threads: 0 for one on each available CPU.
            target: "host", an LLVM CPU name, an AMD GPU such as "gfx942", or "evaluator".
            emulate: Runs a target that this machine is not, slowly.
            shapes: What to compile for: an input's shape, with None for a size that stays open, or
                a named dimension's size.
            caches: The inputs to keep in a `Cache`, each with the output that replaces it. True
                for all that are named like "past_key_values.X" and "present.X".
        """
        pairs = list(caches.items()) if isinstance(caches, Mapping) else []
        self._session, messages = open_session(
            os.fsencode(path_or_bytes),
            not isinstance(path_or_bytes, bytes),
            target,
            emulate,
            threads,
            [_spell_shape(name, shape) for name, shape in (shapes or {}).items()],
            pairs if caches else None,
        )
        for message in messages:
            warnings.warn(message, ModelWarning, stacklevel=2)

    def get_inputs(self) -> list[NodeArg]:
        """Returns the inputs that a run needs: those without an initializer or a cache."""
        return [_describe(*spec) for spec in self._session.inputs()]

    def get_outputs(self) -> list[NodeArg]:
        """Returns the outputs, but for those that are kept in a cache."""
        return [_describe(*spec) for spec in self._session.outputs()]

    def create_cache(self, capacity: int, batch: int = 1) -> Cache:
        """Returns an empty cache, with room for `capacity` entries in each sequence."""
        return self._session.create_cache(capacity, batch)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, ArrayLike],
        *,
        cache: Cache | None = None,
    ) -> list[NDArray[Any]]:
        """Returns the named outputs, or all of them, and extends the cache if there is one."""
        return self._session.run(output_names or (), dict(input_feed), cache)
