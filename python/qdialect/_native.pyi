from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

_Spec: TypeAlias = tuple[str, str, list[int | str | None]]

class Error(RuntimeError):
    """A model or an input was refused."""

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
    def create_cache(self, capacity: int, batch: int, /) -> Cache: ...
    def run(
        self, outputs: Sequence[str], feeds: dict[str, ArrayLike], cache: Cache | None
    ) -> list[NDArray[Any]]: ...

def open_session(
    source: bytes,
    is_path: bool,
    target: str,
    emulate: bool,
    threads: int,
    shapes: Sequence[str],
    caches: Sequence[tuple[str, str]] | None,
    /,
) -> tuple[Session, list[str]]: ...
