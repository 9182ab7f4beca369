"""QDialect as an `onnx.backend`. No other module of the package needs onnx.

Keyword arguments that `InferenceSession` has go to it, and the rest are ignored, as test runners
expect.
"""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from qdialect import InferenceSession, InvalidArgument, _providers

__all__ = [
    "Backend",
    "BackendRep",
    "is_compatible",
    "prepare",
    "run",
    "run_model",
    "run_node",
    "supports_device",
]

_KEYWORDS = inspect.signature(InferenceSession).parameters


def _name_inputs(names: Sequence[str], inputs: Any) -> Mapping[str, Any]:
    if isinstance(inputs, Mapping):
        return inputs
    values = inputs if isinstance(inputs, list | tuple) else [inputs]
    if len(values) != len(names):
        raise InvalidArgument(f"expected {len(names)} inputs, got {len(values)}")
    return dict(zip(names, values, strict=True))


class BackendRep(base.BackendRep):
    """A compiled model."""

    def __init__(self, session: InferenceSession) -> None:
        self.session = session
        self._inputs = [each.name for each in session.get_inputs()]
        self._outputs = base.namedtupledict("Outputs", [x.name for x in session.get_outputs()])

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a list, a dictionary or one array. The result is indexed by position or name."""
        return self._outputs(*self.session.run(None, _name_inputs(self._inputs, inputs)))


class Backend(base.Backend):
    """The devices are "CPU", and "GPU" for an AMD one."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] in ("CPU", _providers.get_device())

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """Does not look at the model, so that a runner counts a refusal as a failure."""
        return cls.supports_device(device)

    @classmethod
    def prepare(
        cls, model: onnx.ModelProto | str | bytes, device: str = "CPU", **kwargs: Any
    ) -> BackendRep:
        if not cls.supports_device(device):
            raise InvalidArgument(f"device '{device}' is not available")
        options = {key: value for key, value in kwargs.items() if key in _KEYWORDS}
        kind, _, index = device.partition(":")
        if kind == "GPU":
            options["providers"] = [(_providers.GPUS[0], {"device_id": index} if index else {})]
        source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
        return BackendRep(InferenceSession(source, **options))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node at `opset_version`, or else at the version of its latest schema."""
        given = _name_inputs([name for name in node.input if name], inputs)
        feeds = {name: np.asarray(value) for name, value in given.items()}
        graph = helper.make_graph(
            [node],
            "node",
            [
                helper.make_tensor_value_info(x, helper.np_dtype_to_tensor_dtype(y.dtype), y.shape)
                for x, y in feeds.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in node.output if name],
        )
        latest = 1
        if onnx.defs.has(node.op_type, node.domain):
            latest = onnx.defs.get_schema(node.op_type, node.domain).since_version
        opsets = {"": 21, node.domain: kwargs.get("opset_version", latest)}
        imports = [helper.make_opsetid(*opset) for opset in opsets.items()]
        model = helper.make_model(graph, opset_imports=imports)
        return cls.prepare(model, device, **kwargs).run(feeds)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run = run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
