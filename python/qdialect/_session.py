"""ONNX Runtime's InferenceSession."""

import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

from qdialect import _providers
from qdialect._compiler import (
    Caches,
    ModelWarning,
    PathLike,
    Shapes,
    Source,
    call_interruptibly,
    create_job,
    encode_path,
    spell_shapes,
)
from qdialect._native import Cache, Error, Session
from qdialect._options import GraphOptimizationLevel, RunOptions, SessionOptions, shows_warnings
from qdialect._providers import ProviderOptions, Providers

_DATA_FOLDER = "session.model_external_initializers_file_folder_path"

# ONNX's names for the others are NumPy's, without underscores.
_ONNX_TYPES = {
    "float32": "float",
    "float64": "double",
    "float4_e2m1fn": "float4e2m1",
    "float8_e8m0fnu": "float8e8m0",
}


@dataclass(frozen=True)
class NodeArg:
    """An input or an output. A size that each run chooses is its name, or else None."""

    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    """What a model says about itself."""

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def _describe(name: str, dtype: str, shape: list[int | str | None]) -> NodeArg:
    return NodeArg(name, f"tensor({_ONNX_TYPES.get(dtype, dtype.replace('_', ''))})", shape)


def _spell_cache(folder: bool | PathLike) -> bytes | None:
    return None if folder is True else encode_path(folder) if folder else b"off"


def _write_profile(session: Session, path: str) -> str:
    Path(path).write_bytes(session.end_profile())
    return path


class InferenceSession:
    """A model, compiled once for all sizes. Threads may share one."""

    def __init__(
        self,
        path_or_bytes: Source,
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: ProviderOptions | None = None,
        *,
        threads: int = 0,
        target: str | None = None,
        emulate: bool = False,
        shapes: Shapes | None = None,
        caches: Caches = False,
        compile_cache: bool | PathLike = True,
        disabled_optimizers: object = None,
        enable_fallback: object = None,
    ) -> None:
        """Compiles a model, or raises `Error`.

        Args:
            path_or_bytes: ONNX or `q` IR, or the path of a library that q-compile wrote. A model
                with external data needs its path.
            sess_options: As in ONNX Runtime.
            providers: The first that is available chooses the target; the default is the CPU.
            provider_options: For each provider, of which a GPU's "device_id" is read.
            threads: Takes the place of `intra_op_num_threads`. 0 is one for each available CPU.
            target: Takes the place of `providers`: "host", an LLVM CPU name, an AMD GPU such as
                "gfx942", or "evaluator".
            emulate: Runs a target that this machine is not, slowly.
            shapes: What to compile for: an input's shape, with None for a size that stays open, or
                a named dimension's size.
            caches: The inputs to keep in a `Cache`, each with the output that replaces it. True
                for all that are named like "past_key_values.X" and "present.X".
            compile_cache: The folder that keeps compiled models: True for the usual one, or False
                for none.
            disabled_optimizers: Has no effect.
            enable_fallback: Has no effect.
        """
        self._options = SessionOptions() if sess_options is None else sess_options
        if not isinstance(self._options, SessionOptions):
            given = type(sess_options)
            raise TypeError(f"expected a qdialect.SessionOptions, got {given!r}")
        options = deepcopy(self._options)
        sizes = spell_shapes(shapes) + [f"{x}?={size}" for x, size in options._dimensions.items()]
        optimize = options.graph_optimization_level != GraphOptimizationLevel.ORT_DISABLE_ALL
        threads = threads or options.intra_op_num_threads
        folder = _spell_cache(compile_cache)

        def open_for(target: str) -> Session:
            data_folder = options._entries.get(_DATA_FOLDER)
            job = create_job(path_or_bytes, target, sizes, caches, optimize, data_folder)
            session = call_interruptibly(
                lambda: job.open_session(threads, emulate, folder, options.enable_profiling)
            )
            for message in job.warnings() if shows_warnings(options.log_severity_level) else []:
                warnings.warn(message, ModelWarning, stacklevel=3)
            return session

        if options.optimized_model_filepath:
            warnings.warn("optimized_model_filepath is not written; see compile()", stacklevel=2)
        self._settings = _providers.read_settings(providers, provider_options)
        self._target = _providers.choose_target(self._settings) if target is None else target
        self._session = open_for(self._target)
        # That holds the model's bytes, so it is kept only if there is another place to run.
        can_move = self._target != "host" or _providers.get_device() == "GPU"
        self._open_for = open_for if can_move and target is None else None
        self._profile_prefix = options.profile_file_prefix if options.enable_profiling else None
        self._end_profile = self._begin_profile()

    def _begin_profile(self) -> Callable[[], str | None] | None:
        if self._profile_prefix is None:
            return None
        path = f"{self._profile_prefix}_{datetime.now():%Y-%m-%d_%H-%M-%S_%f}.json"
        return weakref.finalize(self, _write_profile, self._session, path)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, ArrayLike],
        run_options: RunOptions | None = None,
        *,
        cache: Cache | None = None,
    ) -> list[NDArray[Any]]:
        """Returns the named outputs, or all of them, and extends the cache if there is one."""
        if run_options is not None and run_options.terminate:
            raise Error("the run's options say to terminate")
        return self._session.run(output_names, input_feed, cache)

    def create_cache(self, capacity: int, batch: int = 1) -> Cache:
        """Returns an empty cache, with room for `capacity` entries in each sequence."""
        return self._session.create_cache(capacity, batch)

    def get_inputs(self) -> list[NodeArg]:
        """Returns the inputs that a run needs: those without an initializer or a cache."""
        return [_describe(*spec) for spec in self._session.inputs()]

    def get_outputs(self) -> list[NodeArg]:
        """Returns the outputs, but for those that are kept in a cache."""
        return [_describe(*spec) for spec in self._session.outputs()]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """Returns none, since all are compiled in."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        return ModelMetadata(*self._session.metadata())

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        """Returns the provider that runs the model, and the CPU's after a GPU's."""
        return list(self.get_provider_options())

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return _providers.describe_target(self._session.target(), self._settings)

    def set_providers(
        self, providers: Providers | None = None, provider_options: ProviderOptions | None = None
    ) -> None:
        """Compiles the model again if that changes its target, unless `target` was given."""
        settings = _providers.read_settings(providers, provider_options)
        target = _providers.choose_target(settings)
        if self._open_for and target != self._target:
            self._session, self._target = self._open_for(target), target
            self.end_profiling()
            self._end_profile = self._begin_profile()
        self._settings = settings

    def enable_fallback(self) -> None:
        """Has no effect: a run that fails is never tried on another provider."""

    def disable_fallback(self) -> None:
        """Has no effect."""

    def end_profiling(self) -> str:
        """Writes the trace of the runs so far, once, and returns its path, or else an empty one."""
        return (self._end_profile and self._end_profile()) or ""
