"""Calls the compiler, for a session or for a library."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypeAlias, TypeVar

from qdialect._native import Error, Job
from qdialect._options import shows_warnings

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | bytes | bytearray | memoryview
Shapes: TypeAlias = Mapping[str, int | Sequence[int | None]]
Caches: TypeAlias = bool | Mapping[str, str]
_T = TypeVar("_T")


class ModelWarning(UserWarning):
    """The compiler took a model that is not quite right."""

    __module__ = "qdialect"


class NoSuchFile(Error, FileNotFoundError):
    """A model's file does not exist."""

    __module__ = "qdialect"


def encode_path(path: PathLike) -> bytes:
    """Makes it absolute, since the working folder may change while the compiler runs."""
    encoded = os.fsencode(Path(path).absolute())
    if b"\0" in encoded:
        raise ValueError("expected a path without null bytes; pass a model itself as bytes")
    return encoded


def spell_shapes(shapes: Shapes | None) -> list[str]:
    def spell(shape: int | Sequence[int | None]) -> str:
        sizes = shape if isinstance(shape, Iterable) else [shape]
        return "x".join("?" if size is None else str(size) for size in sizes)

    return [f"{name}={spell(shape)}" for name, shape in (shapes or {}).items()]


def create_job(
    source: Source,
    target: str,
    shapes: list[str],
    caches: Caches,
    optimize: bool,
    data_folder: str | None = None,
) -> Job:
    pairs = None if not caches else list(caches.items()) if isinstance(caches, Mapping) else []
    if isinstance(source, bytes | bytearray | memoryview):
        # External data lies beside the path that the model is said to have.
        path = encode_path(Path(data_folder, "model")) if data_folder else b""
        return Job(bytes(source), path, target, shapes, pairs, optimize)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a path or a model's bytes, got {type(source).__name__}")
    path = encode_path(source)
    if not os.access(path, os.F_OK):
        raise NoSuchFile(f"{os.fspath(source)}: No such file or directory")
    return Job(None, path, target, shapes, pairs, optimize)


def call_interruptibly(work: Callable[[], _T]) -> _T:
    """Python handles signals only between the main thread's calls, so another one works."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future: Future[_T] = Future()

    def fulfil() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=fulfil, name="qdialect-compiler", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # There are too many threads, or Python is exiting.
        return work()
    thread.join()
    return future.result()


def compile(
    model: Source,
    output: PathLike,
    *,
    target: str = "host",
    shapes: Shapes | None = None,
    caches: Caches = False,
    name: str | None = None,
    header: bool | PathLike = True,
    host_cpu: str | None = None,
) -> Path:
    """Writes a library for C and for `InferenceSession`, as q-compile does, or raises `Error`.

    Args:
        model: ONNX or `q` IR, as a path or as bytes.
        output: The shared library, or the object file if it ends in ".o". It is also returned.
        target: "host", an LLVM CPU name, or an AMD GPU such as "gfx942".
        shapes: As for `InferenceSession`.
        caches: Likewise.
        name: The library defines the C function NAME_model. The default is the output's stem.
        header: Where the C header goes: True for beside the output, or False for nowhere.
        host_cpu: The CPU that launches a GPU's kernels.
    """
    job = create_job(model, target, spell_shapes(shapes), caches, optimize=True)
    library = encode_path(output)
    place = None if header is True else b"" if header is False else encode_path(header)
    call_interruptibly(lambda: job.write_library(library, name or "", place, host_cpu or ""))
    for message in job.warnings() if shows_warnings() else []:
        warnings.warn(message, ModelWarning, stacklevel=2)
    return Path(output)
