"""ONNX Runtime's options. Those that tune its interpreter are kept, but have no effect."""

from dataclasses import dataclass, field
from enum import IntEnum

_WARNING = 2
_FATAL = 4
_default_severity = _WARNING


class GraphOptimizationLevel(IntEnum):
    """All but the first mean the same."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(IntEnum):
    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


def set_default_logger_severity(severity: int) -> None:
    """Sets the level of sessions that have none. 3 and 4 silence the compiler's warnings."""
    global _default_severity
    if not 0 <= severity <= _FATAL:
        raise ValueError(f"expected a severity from 0 to {_FATAL}, got {severity}")
    _default_severity = severity


def set_default_logger_verbosity(verbosity: int) -> None:
    """Has no effect."""


def shows_warnings(severity: int = -1) -> bool:
    return (_default_severity if severity < 0 else severity) <= _WARNING


def _find_entry(entries: dict[str, str], key: str) -> str:
    if key not in entries:
        raise RuntimeError(f"the options have no entry '{key}'")
    return entries[key]


# With slots, a misspelled option is an error.
@dataclass(slots=True, kw_only=True, eq=False)
class SessionOptions:
    """How a session is made. Changing them later does not change the session."""

    intra_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    enable_profiling: bool = False
    profile_file_prefix: str = "qdialect_profile_"
    log_severity_level: int = -1

    # These have no effect.
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    inter_op_num_threads: int = 0
    log_verbosity_level: int = 0
    logid: str = ""
    optimized_model_filepath: str = ""
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True

    _dimensions: dict[str, int] = field(default_factory=dict, init=False, repr=False)
    _entries: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def add_free_dimension_override_by_name(self, name: str, size: int, /) -> None:
        """Compiles for one size of a named dimension, if the model has it."""
        self._dimensions[name] = size

    def add_free_dimension_override_by_denotation(self, denotation: str, size: int, /) -> None:
        """Has no effect: the dimension stays free."""

    def add_session_config_entry(self, key: str, value: str, /) -> None:
        """Only "session.model_external_initializers_file_folder_path" has an effect."""
        self._entries[key] = value

    def get_session_config_entry(self, key: str, /) -> str:
        return _find_entry(self._entries, key)


@dataclass(slots=True, kw_only=True, eq=False)
class RunOptions:
    """While `terminate` is set, runs are refused. One that has begun goes on."""

    terminate: bool = False

    # These have no effect.
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    only_execute_path_to_fetches: bool = False

    _entries: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def add_run_config_entry(self, key: str, value: str, /) -> None:
        """Has no effect."""
        self._entries[key] = value

    def get_run_config_entry(self, key: str, /) -> str:
        return _find_entry(self._entries, key)
