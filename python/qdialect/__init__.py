"""Compiles quantized ONNX models and runs them, with the interface of ONNX Runtime."""

from qdialect import _native
from qdialect._compiler import ModelWarning, NoSuchFile, compile
from qdialect._native import Cache, Error, InvalidArgument
from qdialect._options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
    set_default_logger_severity,
    set_default_logger_verbosity,
)
from qdialect._providers import get_all_providers, get_available_providers, get_device
from qdialect._session import InferenceSession, ModelMetadata, NodeArg

__version__ = _native.version

__all__ = [
    "Cache",
    "Error",
    "ExecutionMode",
    "ExecutionOrder",
    "GraphOptimizationLevel",
    "InferenceSession",
    "InvalidArgument",
    "ModelMetadata",
    "ModelWarning",
    "NoSuchFile",
    "NodeArg",
    "RunOptions",
    "SessionOptions",
    "compile",
    "get_all_providers",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
]
