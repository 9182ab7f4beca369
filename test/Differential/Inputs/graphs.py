"""Makes random quantized graphs, and says how far a correct compiler's outputs may be off.

Inner tensors have powers of two for scales, so that their floats are exact and no rewrite may
change a bit, ties included. A layer that rewriting rounds differently only ever ends a graph.
"""

import math
from dataclasses import dataclass, field, replace

import ml_dtypes
import numpy as np
from onnx import TensorProto, helper, numpy_helper

BYTES = [np.uint8, np.int8]
NIBBLES = [ml_dtypes.int4, ml_dtypes.uint4]
CHANNELS = [1, 2, 3, 5, 8, 12, 16, 17, 24, 32, 33, 48, 64]
# More products might not sum exactly in float32.
MAX_DEPTH = 450
MAX_ELEMENTS = 40_000


@dataclass
class Tensor:
    """Quantized. `name` is that of its codes, and `real` that of what they stand for."""

    name: str
    real: str
    shape: tuple
    # The axes whose sizes the compiler is not told.
    unknown: frozenset
    # Roughly, the root mean square of the reals.
    size: float
    parameters: list


@dataclass
class Graph:
    nodes: list = field(default_factory=list)
    constants: dict = field(default_factory=dict)
    # Each input's value and unknown axes.
    inputs: dict = field(default_factory=dict)
    # The steps that each output may be off by.
    outputs: dict = field(default_factory=dict)
    tensors: list = field(default_factory=list)

    def to_model(self):
        """Has only what the outputs need."""
        needed, nodes = set(self.outputs), []
        for node in reversed(self.nodes):
            if node.output[0] in needed and node.output[0] not in self.inputs:
                nodes.insert(0, node)
                needed.update(node.input)
        inputs = [
            helper.make_tensor_value_info(
                name,
                helper.np_dtype_to_tensor_dtype(value.dtype),
                [f"{name}_{i}" if i in unknown else n for i, n in enumerate(value.shape)],
            )
            for name, (value, unknown) in self.inputs.items()
            if name in needed
        ]
        outputs = map(helper.make_empty_tensor_value_info, self.outputs)
        constants = [
            numpy_helper.from_array(x, n) for n, x in self.constants.items() if n in needed
        ]
        graph = helper.make_graph(nodes, "random", inputs, list(outputs), constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


class Unsuitable(Exception):
    """The layer does not fit the tensor that it was given."""


def require(condition):
    if not condition:
        raise Unsuitable


class Generator:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.graph = Graph()
        # Whether the layer in the making may have any scales.
        self.rounds = False

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def chance(self, probability):
        return self.random.random() < probability

    def constant(self, value):
        name = f"c{len(self.graph.constants)}"
        self.graph.constants[name] = np.asarray(value)
        return name

    def node(self, kind, *inputs, **attributes):
        name = f"{kind}{len(self.graph.nodes)}"
        self.graph.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def make_scale(self, wanted, shape=()):
        scale = wanted * 2 ** self.random.uniform(-1, 1, shape)
        return np.float32(scale if self.rounds else 2 ** np.round(np.log2(scale)))

    def make_codes(self, dtype, shape, center, spread):
        limits = ml_dtypes.iinfo(dtype)
        codes = np.rint(self.random.normal(center, spread, shape))
        return np.clip(codes, limits.min, limits.max).astype(np.int32).astype(dtype)

    def make_parameters(self, size):
        dtype = self.pick([*BYTES * 8, np.uint16, np.int16, *NIBBLES])
        limits = ml_dtypes.iinfo(dtype)
        low, high = int(limits.min), int(limits.max)
        zero = self.pick([low, 0, (low + high + 1) // 2, self.random.integers(low, high + 1)])
        steps = min(self.pick([5, 20, 60]), (high - low) / 4)
        return [self.constant(self.make_scale(size / steps)), self.constant(dtype(zero))]

    def dequantize(self, name, shape, unknown, size, parameters):
        require(0 < math.prod(shape) <= MAX_ELEMENTS and min(shape) > 0 and 1e-6 < size < 1e6)
        real = self.node("DequantizeLinear", name, *parameters)
        return Tensor(name, real, tuple(shape), frozenset(unknown), size, parameters)

    def quantize(self, real, shape, unknown, size, parameters=None):
        parameters = parameters or self.make_parameters(size)
        name = self.node("QuantizeLinear", real, *parameters)
        return self.dequantize(name, shape, unknown, size, parameters)

    def follow(self, x, real, shape=None, unknown=None):
        """Quantizes what only moves or selects, mostly just as its input is."""
        parameters = x.parameters if self.chance(0.7) else None
        unknown = x.unknown if unknown is None else unknown
        return self.quantize(real, shape or x.shape, unknown, x.size, parameters)

    def add_input(self, shape, unknown):
        name = f"input{len(self.graph.inputs)}"
        self.graph.inputs[name] = (self.random.standard_normal(shape, np.float32), unknown)
        return self.quantize(name, shape, unknown, 1)

    def make_stored(self, dtype, shape, parameter_shape):
        """Returns the names of weights' codes, scales and zero points, and the reals' size."""
        middle = {np.uint8: 128, ml_dtypes.uint4: 8}.get(dtype, 0)
        spread = self.pick([10, 30, 100]) if dtype in BYTES else 3
        if dtype == ml_dtypes.float8_e4m3fn:
            codes = self.make_codes(np.int8, shape, 0, 20).astype(np.float32).astype(dtype)
            zeros, spread = np.zeros(parameter_shape, dtype), 20
        else:
            codes = self.make_codes(dtype, shape, middle, spread)
            zeros = self.make_codes(dtype, parameter_shape, middle, self.pick([0, 0, spread / 3]))
        scales = self.make_scale(1 / 64, parameter_shape)
        return [*map(self.constant, [codes, scales, zeros])], spread / 64

    def make_weights(self, shape, axis):
        """Returns the reals, the scales that suit a bias, and the reals' root mean square."""
        dtype = self.pick([*[np.int8] * 8, *[np.uint8] * 3, *NIBBLES, ml_dtypes.float8_e4m3fn])
        per_channel = (shape[axis],) if self.chance(0.6) and shape[axis] > 1 else ()
        stored, size = self.make_stored(dtype, shape, per_channel)
        real = self.node("DequantizeLinear", *stored, axis=axis)
        return real, self.graph.constants[stored[1]], size

    def make_bias(self, x, scales, count):
        scale = np.float32(scales * self.graph.constants[x.parameters[0]])
        codes = self.make_codes(np.int32, (count,), 0, 300)
        return self.node("DequantizeLinear", self.constant(codes), self.constant(scale), axis=0)

    def activate(self, real):
        if self.chance(0.3):
            return self.node("Relu", real)
        if self.chance(0.15):
            return self.node("Clip", real, *map(self.constant, np.float32([-0.5, 6])))
        return real

    def make_window(self, x, dilates=True):
        """Returns the attributes, and the result's pixels."""
        require(len(x.shape) > 2)
        names = ["kernel_shape", "strides", "dilations", "begin", "end"]
        axes, pixels = [], []
        is_pointwise = dilates and self.chance(0.3)
        for size in x.shape[2:]:
            window = 1 if is_pointwise else self.pick([1, 2, 3, 3, 3, 5])
            stride = 1 if is_pointwise else self.pick([1, 1, 2, 3])
            dilation = self.pick([1, 1, 1, 2]) if dilates else 1
            begin, end = (int(self.random.integers(window)) for _ in range(2))
            axes.append([window, stride, dilation, begin, end])
            pixels.append((size + begin + end - (window - 1) * dilation - 1) // stride + 1)
        attributes = dict(zip(names, map(list, zip(*axes, strict=True)), strict=True))
        attributes["pads"] = attributes.pop("begin") + attributes.pop("end")
        return attributes, pixels

    def make_filters(self, x):
        """Returns a convolution's attributes, and the shapes of its weights and its result."""
        attributes, pixels = self.make_window(x)
        require(1 not in x.unknown)
        channels = x.shape[1]
        groups = self.pick([1, 1, channels, math.gcd(channels, self.pick([2, 3, 4]))])
        filters = groups * self.pick(CHANNELS if groups < 5 else [1, 1, 1, 2])
        shape = (filters, channels // groups, *attributes["kernel_shape"])
        require(math.prod(shape[1:]) <= MAX_DEPTH)
        return attributes | {"group": groups}, shape, (x.shape[0], filters, *pixels)

    def conv(self, x):
        attributes, shape, result = self.make_filters(x)
        weights, scales, size = self.make_weights(shape, 0)
        bias = [self.make_bias(x, scales, shape[0])] if self.chance(0.7) else []
        real = self.activate(self.node("Conv", x.real, weights, *bias, **attributes))
        return self.quantize(real, result, x.unknown, size * x.size * math.prod(shape[1:]) ** 0.5)

    def operator_conv(self, x):
        attributes, shape, result = self.make_filters(x)
        stored, size = self.make_stored(self.pick(BYTES), shape, self.pick([(), shape[:1]]))
        size *= x.size * math.prod(shape[1:]) ** 0.5
        parameters = self.make_parameters(size)
        require(all(self.graph.constants[z].dtype in BYTES for _, z in (x.parameters, parameters)))
        bias = self.constant(self.make_codes(np.int32, shape[:1], 0, 300))
        inputs = [x.name, *x.parameters, *stored, *parameters, bias]
        name = self.node("QLinearConv", *inputs, **attributes)
        return self.dequantize(name, result, x.unknown, size, parameters)

    def upsample(self, x):
        require(len(x.shape) > 2 and 1 not in x.unknown and x.shape[1] <= MAX_DEPTH)
        twos, pixels = [2] * len(x.shape[2:]), [2 * n for n in x.shape[2:]]
        if self.chance(0.5):
            real = self.node("Resize", x.real, "", self.constant(np.float32([1, 1, *twos])))
            return self.follow(x, real, (*x.shape[:2], *pixels))
        filters = self.pick(CHANNELS)
        weights, _, size = self.make_weights((x.shape[1], filters, *twos), 1)
        real = self.node("ConvTranspose", x.real, weights, strides=twos)
        size *= x.size * x.shape[1] ** 0.5
        return self.quantize(real, (x.shape[0], filters, *pixels), x.unknown, size)

    def make_matrix(self, x):
        require(len(x.shape) - 1 not in x.unknown and x.shape[-1] <= MAX_DEPTH)
        return x.shape[-1], self.pick(CHANNELS)

    def blocked_matmul(self, x):
        (depth, columns), block = self.make_matrix(x), self.pick([2, 8, 16, 32])
        shapes = (depth, columns), (math.ceil(depth / block), columns)
        stored, size = self.make_stored(self.pick(BYTES + NIBBLES), *shapes)
        weights = self.node("DequantizeLinear", *stored, axis=0, block_size=block)
        real = self.node("MatMul", x.real, weights)
        return self.quantize(real, (*x.shape[:-1], columns), x.unknown, size * x.size * depth**0.5)

    def dynamic_matmul(self, x):
        """As ONNX Runtime's dynamic quantizer writes it."""
        depth, columns = self.make_matrix(x)
        per_column = self.pick([(), (columns,)])
        (weights, scales, zeros), size = self.make_stored(np.int8, (depth, columns), per_column)
        codes = self.node("DynamicQuantizeLinear", x.real)
        self.graph.nodes[-1].output.extend([f"{codes}_scale", f"{codes}_zero"])
        sums = self.node("MatMulInteger", codes, weights, f"{codes}_zero", zeros)
        scales = self.node("Mul", f"{codes}_scale", scales)
        real = self.node("Mul", self.node("Cast", sums, to=TensorProto.FLOAT), scales)
        return self.quantize(real, (*x.shape[:-1], columns), x.unknown, size * x.size * depth**0.5)

    def per_axis(self, x):
        """A layer whose input has a scale and a zero point for each index on one axis."""
        axis = int(self.random.integers(len(x.shape)))
        require(axis not in x.unknown and x.shape[axis] > 1)
        scales = self.make_scale(x.size / 20, x.shape[axis])
        zeros = self.make_codes(self.pick(BYTES), x.shape[axis], 60, 30)
        parameters = [self.constant(scales), self.constant(zeros)]
        codes = self.node("QuantizeLinear", x.real, *parameters, axis=axis)
        real = self.node("DequantizeLinear", codes, *parameters, axis=axis)
        layers = [self.conv, self.matmul, self.pool, self.transpose, self.flatten, self.cut]
        return self.pick(layers)(replace(x, real=real))

    def matmul(self, x):
        depth, columns = self.make_matrix(x)
        weights, scales, size = self.make_weights((depth, columns), 1)
        real = self.node("MatMul", x.real, weights)
        if self.chance(0.5):
            real = self.node("Add", real, self.make_bias(x, scales, columns))
        size *= x.size * depth**0.5
        return self.quantize(self.activate(real), (*x.shape[:-1], columns), x.unknown, size)

    def scores(self, x):
        """A product of two activations, as in attention."""
        other, last = self.find_alike(x), len(x.shape) - 1
        require(x.shape[-1] <= MAX_DEPTH)
        turned = self.node("Transpose", other.real, perm=[*range(last - 1), last, last - 1])
        unknown = x.unknown - {last} | ({last} if last - 1 in x.unknown else set())
        size = x.size * other.size * x.shape[-1] ** 0.75
        real = self.node("MatMul", x.real, turned)
        return self.quantize(real, (*x.shape[:-1], x.shape[-2]), unknown, size)

    def find_alike(self, x):
        alike = [y for y in self.graph.tensors if (y.shape, y.unknown) == (x.shape, x.unknown)]
        return self.pick(alike)

    def combine(self, x):
        other, kind = self.find_alike(x), self.pick(["Add", "Add", "Sub", "Mul", "Max"])
        size = x.size * other.size if kind == "Mul" else math.hypot(x.size, other.size)
        real = self.activate(self.node(kind, x.real, other.real))
        return self.quantize(real, x.shape, x.unknown, size)

    def function(self, x):
        kinds = ["Sigmoid", "Tanh", "Softmax"] if self.rounds else ["Softsign", "HardSwish", "Abs"]
        kind = self.pick(kinds)
        size = x.size if kind in ("HardSwish", "Abs") else 0.5
        return self.quantize(self.node(kind, x.real), x.shape, x.unknown, size)

    def pool(self, x):
        attributes, pixels = self.make_window(x, dilates=False)
        real = self.node(self.pick(["MaxPool", "AveragePool"]), x.real, **attributes)
        return self.follow(x, real, (*x.shape[:2], *pixels))

    def excite(self, x):
        require(len(x.shape) > 2)
        shape = (*x.shape[:2], *[1] * (len(x.shape) - 2))
        means = self.follow(x, self.node("GlobalAveragePool", x.real), shape, x.unknown & {0, 1})
        return self.quantize(self.node("Mul", x.real, means.real), x.shape, x.unknown, x.size**2)

    def concat(self, x):
        axis, shape = int(self.random.integers(len(x.shape))), list(x.shape)
        shape[axis] *= 2
        return self.follow(
            x, self.node("Concat", x.real, self.find_alike(x).real, axis=axis), shape
        )

    def cut(self, x):
        axis, shape = int(self.random.integers(len(x.shape))), list(x.shape)
        start, step = int(self.random.integers(shape[axis])), self.pick([1, 1, 2])
        shape[axis] = len(range(start, shape[axis], step))
        limits = [self.constant(np.int64([n])) for n in (start, 1 << 30, axis, step)]
        return self.follow(x, self.node("Slice", x.real, *limits), shape)

    def pad(self, x):
        pads = self.random.integers(0, 3, (2, len(x.shape))) * (np.arange(len(x.shape)) > 0)
        real = self.node("Pad", x.real, self.constant(pads.ravel()))
        return self.follow(x, real, (x.shape + pads.sum(0)).tolist())

    def transpose(self, x):
        order = self.random.permutation(len(x.shape)).tolist()
        unknown = {i for i, axis in enumerate(order) if axis in x.unknown}
        real = self.node("Transpose", x.real, perm=order)
        return self.follow(x, real, [x.shape[axis] for axis in order], unknown)

    def flatten(self, x):
        require(len(x.shape) > 3)
        real = self.node("Reshape", x.real, self.constant(np.int64([0, 0, -1])))
        shape = (*x.shape[:2], math.prod(x.shape[2:]))
        return self.follow(x, real, shape, {min(axis, 2) for axis in x.unknown})

    def add_layer(self, layers):
        while True:
            recent = self.graph.tensors[-1] if self.chance(0.7) else self.pick(self.graph.tensors)
            try:
                return self.pick(layers)(recent)
            except Unsuitable:
                continue

    def generate(self):
        pixels = [int(self.random.integers(1, 20)) for _ in range(self.pick([0, 1, 2, 2, 2, 2]))]
        shape = (self.pick([1, 1, 2, 3]), self.pick(CHANNELS[:-2]), *pixels)
        unknown = frozenset(i for i in range(len(shape)) if i != 1 and self.chance(0.3))
        tensors = self.graph.tensors
        tensors.append(self.add_input(shape, unknown))
        heavy = [self.conv, self.conv, self.conv, self.matmul, self.scores, self.function]
        light = [self.combine, self.combine, self.pool, self.excite, self.concat, self.cut]
        light += [self.pad, self.transpose, self.flatten, self.upsample]
        light += [self.operator_conv, self.blocked_matmul, self.per_axis] * 2
        for _ in range(self.random.integers(1, 7)):
            tensors.append(self.add_layer(heavy * 2 + light))
        self.graph.outputs = {self.pick(tensors[1:]).name: 0, tensors[-1].name: 0}
        if self.chance(0.4):
            self.rounds = True
            tensors.append(self.add_layer([*heavy, self.operator_conv, self.dynamic_matmul]))
            self.graph.outputs[tensors[-1].name] = 1
        return self.graph


def generate(seed):
    return Generator(seed).generate()
