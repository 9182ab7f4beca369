"""Runs a compiled library as a C program would, so that the compiler is not in the process."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from examples.smollm.decoders import make_feeds
from examples.smollm.model import HEAD_DEPTH

Sizes = POINTER(c_int64)
# By ONNX's numbers, the types that the benchmark's models return.
TYPES = {1: np.float32, 6: np.int32, 7: np.int64}


# These follow Model.h.
class TensorInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int32),
        ("element_bytes", c_int32),
        ("rank", c_int64),
        ("shape", Sizes),
        ("axis_names", c_void_p),
    )


class Input(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_int64), ("shape", Sizes))


class Output(ctypes.Structure):
    _fields_ = (
        ("buffer", c_void_p),
        ("capacity", c_int64),
        ("shape", Sizes),
        ("data", c_void_p),
        ("bytes", c_int64),
    )


class Model(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("version", "input_count", "output_count", "cache_count")),
        ("inputs", POINTER(TensorInfo)),
        ("outputs", POINTER(TensorInfo)),
        *((name, c_void_p) for name in ("caches", "target", "compiler", "metadata")),
        ("create_context", CFUNCTYPE(c_char_p, c_int, POINTER(c_void_p))),
        ("destroy_context", c_void_p),
        ("run", CFUNCTYPE(c_char_p, c_void_p, POINTER(Input), POINTER(Output))),
    )


def check(message: bytes | None) -> None:
    if message:
        raise RuntimeError(message.decode())


class Library:
    def __init__(self, path: Path, threads: int) -> None:
        get_model = ctypes.CDLL(str(path)).qrtGetModel
        get_model.restype = POINTER(Model)
        self._model = model = get_model().contents
        self._context = c_void_p()
        check(model.create_context(threads, ctypes.byref(self._context)))
        self.input_names = [x.name.decode() for x in model.inputs[: model.input_count]]
        self._inputs = (Input * model.input_count)()
        self._outputs = (Output * model.output_count)(
            *(Output(shape=(c_int64 * x.rank)()) for x in model.outputs[: model.output_count])
        )
        self._bound: dict[str, NDArray[Any]] = {}

    def bind(self, feeds: Mapping[str, NDArray[Any]]) -> None:
        """The arrays are the inputs of all later runs."""
        for name, array in feeds.items():
            self._bound[name] = array = np.require(array, requirements="C")
            shape = (c_int64 * array.ndim)(*array.shape)
            self._inputs[self.input_names.index(name)] = (array.ctypes.data, array.nbytes, shape)

    def run(self, feeds: Mapping[str, NDArray[Any]], count: int | None = None) -> list[Any]:
        """Returns the first `count` outputs or all, which last until the next run."""
        self.bind(feeds)
        check(self._model.run(self._context, self._inputs, self._outputs))
        return [
            np.frombuffer(
                (ctypes.c_char * output.bytes).from_address(output.data), TYPES[info.type]
            ).reshape(output.shape[: info.rank])
            for output, info in zip(self._outputs[:count], self._model.outputs, strict=False)
        ]


class LibraryDecoder:
    def __init__(self, library: Library, pasts: Mapping[str, int], capacity: int) -> None:
        self._library = library
        self._length = 0
        self._caches = {
            name: np.zeros((1, heads, capacity, HEAD_DEPTH), np.float32)
            for name, heads in pasts.items()
        }
        library.bind(self._caches)

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        length = {self._library.input_names[-1]: np.array(self._length, np.int64)}
        (logits,) = self._library.run({**make_feeds(tokens, self._length), **length}, count=1)
        self._length += len(tokens)
        return np.asarray(logits[0])

    def truncate(self, length: int) -> None:
        for cache in self._caches.values():
            cache[:, :, length : self._length] = 0
        self._length = length
