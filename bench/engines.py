"""Compiles and opens a model with each engine, at its documented settings for latency."""

import importlib
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.library import Library, LibraryDecoder
from examples.runners import open_session
from examples.smollm.decoders import Decoder, OnnxRuntimeDecoder, make_feeds
from examples.smollm.model import HEAD_DEPTH

Feeds = Mapping[str, NDArray[Any]]
# Returns the outputs, in order.
Run = Callable[[Feeds], Sequence[Any]]
# Commands that all must succeed, in order.
Recipe = list[list[str]]

QDIALECT = "QDialect"
ONNX_RUNTIME = "ONNX Runtime"
# Of a decoder's cache.
CAPACITY = 1024


class CopyingDecoder:
    """Passes the keys and values back in, for an engine that cannot keep them."""

    def __init__(self, run: Run, pasts: Mapping[str, int]) -> None:
        """`pasts` has the name of each cache's input, and its number of heads."""
        self._run = run
        self._pasts = {
            name: np.zeros((1, heads, 0, HEAD_DEPTH), np.float32) for name, heads in pasts.items()
        }

    def _length(self) -> int:
        return int(next(iter(self._pasts.values())).shape[2])

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        logits, *presents = self._run({**make_feeds(tokens, self._length()), **self._pasts})
        self._pasts = dict(zip(self._pasts, presents, strict=True))
        return np.asarray(logits[0], np.float32)

    def truncate(self, length: int) -> None:
        self._pasts = {name: past[:, :, :length].copy() for name, past in self._pasts.items()}


class Engine:
    package: str

    def __init__(self, target: str) -> None:
        self.target = target

    def load(self) -> ModuleType:
        return importlib.import_module(self.package)

    def compile(self, model: Path, folder: Path, is_decoder: bool) -> tuple[list[Recipe], Path]:
        """Returns any ways to compile ahead of time, the best first, and the file to open."""
        return [], model

    def open(self, path: Path, threads: int) -> Run:
        raise NotImplementedError

    def open_decoder(self, path: Path, threads: int, pasts: Mapping[str, int]) -> Decoder:
        return CopyingDecoder(self.open(path, threads), pasts)


class QDialect(Engine):
    package = "ctypes"

    def compile(self, model: Path, folder: Path, is_decoder: bool) -> tuple[list[Recipe], Path]:
        library = folder / f"{model.stem}.so"
        command = ["q-compile", str(model), f"--target={self.target}", "-o", str(library)]
        return [[[*command, *(["--keep-caches"] if is_decoder else [])]]], library

    def open(self, path: Path, threads: int) -> Run:
        return Library(path, threads).run

    def open_decoder(self, path: Path, threads: int, pasts: Mapping[str, int]) -> Decoder:
        return LibraryDecoder(Library(path, threads), pasts, CAPACITY)


class OnnxRuntime(Engine):
    package = "onnxruntime"

    def open(self, path: Path, threads: int) -> Run:
        session = open_session(path, optimize=True, threads=threads)
        return lambda feeds: session.run(None, feeds)

    def open_decoder(self, path: Path, threads: int, pasts: Mapping[str, int]) -> Decoder:
        return OnnxRuntimeDecoder(path, CAPACITY, threads=threads)


class OpenVino(Engine):
    package = "openvino"

    def load(self) -> ModuleType:
        # Importing its converter would send telemetry.
        modules: dict[str, Any] = sys.modules
        modules["openvino.tools.ovc"] = modules["openvino_telemetry"] = None
        if self.target == "x86-64-v3":
            os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
        return super().load()

    def open(self, path: Path, threads: int) -> Run:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",
        }
        request = self.load().Core().compile_model(path, "CPU", settings).create_infer_request()
        return lambda feeds: request.infer(dict(feeds), share_inputs=True).to_tuple()


class Iree(Engine):
    package = "iree.runtime"

    def compile(self, model: Path, folder: Path, is_decoder: bool) -> tuple[list[Recipe], Path]:
        source, module = (folder / f"{model.stem}.{suffix}" for suffix in ("mlir", "vmfb"))
        flags = [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            f"--iree-llvmcpu-target-cpu={self.target}",
            "--iree-opt-level=O2",
        ]
        convert = ["iree-import-onnx", str(model), "--opset-version=21", "-o", str(source)]
        lower = ["iree-compile", str(source), *flags, "-o", str(module)]
        return [[convert, [*lower, "--iree-opt-data-tiling"]], [convert, lower]], module

    def open(self, path: Path, threads: int) -> Run:
        runtime = self.load()
        runtime.flags.parse_flags(f"--task_topology_group_count={threads}")
        driver = "local-sync" if threads == 1 else "local-task"
        module = runtime.load_vm_flatbuffer_file(str(path), driver=driver)
        names = module.vm_module.function_names
        main = module[next(x for x in names if not x.startswith("__") and "$" not in x)]

        def run(feeds: Feeds) -> Sequence[Any]:
            results = main(*feeds.values())
            return [x.to_host() for x in (results if isinstance(results, tuple) else [results])]

        return run


ENGINES: dict[str, type[Engine]] = {
    QDIALECT: QDialect,
    ONNX_RUNTIME: OnnxRuntime,
    "OpenVINO": OpenVino,
    "IREE": Iree,
}
