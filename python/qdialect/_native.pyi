from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

_Spec: TypeAlias = tuple[str, str, list[int | str | None]]

version: str

class Error(RuntimeError):
    """A model or an input was refused."""

class InvalidArgument(Error, ValueError):
    """A run's names, types or shapes are not the model's."""

class Cache:
    """Keys and values that a session's runs extend in place."""

    @property
    def length(self) -> int:
        """The entries in use."""
    @property
    def capacity(self) -> int: ...
    @property
    def names(self) -> list[str]:
        """The model's inputs that the cache stands for."""
    def read(self, name: str) -> NDArray[Any]:
        """Returns a copy of what that input would be in the next run."""
    def truncate(self, length: int) -> None:
        """Forgets all but the first entries."""
    def reset(self) -> None:
        """Makes the cache as it was when new, and gives back its memory."""

class Session:
    def inputs(self) -> list[_Spec]: ...
    def outputs(self) -> list[_Spec]: ...
    def target(self) -> str: ...
    def metadata(self) -> tuple[str, str, str, str, str, int, dict[str, str]]: ...
    def create_cache(self, capacity: int, batch: int, /) -> Cache: ...
    def run(
        self, outputs: Sequence[str] | None, feeds: Mapping[str, ArrayLike], cache: Cache | None
    ) -> list[NDArray[Any]]: ...
    def end_profile(self) -> bytes: ...

class Job:
    def __init__(
        self,
        model: bytes | None,
        path: bytes,
        target: str,
        shapes: Sequence[str],
        caches: Sequence[tuple[str, str]] | None,
        optimize: bool,
    ) -> None: ...
    def open_session(
        self, threads: int, emulate: bool, compile_cache: bytes | None, profile: bool
    ) -> Session: ...
    def write_library(
        self, output: bytes, name: str, header: bytes | None, host_cpu: str
    ) -> None: ...
    def warnings(self) -> list[str]: ...

def is_known_chip(chip: str, /) -> bool: ...
