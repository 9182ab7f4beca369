# RUN: %python %s %t
"""RNN, GRU, LSTM and DynamicQuantizeLSTM against ONNX Runtime."""

import sys

import numpy as np
from emulated import check_with_gpu
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)
LENGTH, BATCH, WIDTH, HIDDEN = 5, 3, 6, 4
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def floats(*shape):
    return np.float32(random.uniform(-1, 1, shape))


def add_layer(g, operator, full=True, dtype=np.float32, lengths=(5, 0, 2), **attributes):
    count = 2 if attributes.get("direction") == "bidirectional" else 1
    rows = GATES[operator] * HIDDEN

    def make(*shape):
        return floats(*shape).astype(dtype)

    def make_state():
        return g.input(make(count, BATCH, HIDDEN), [count, "N", HIDDEN])

    x = g.input(make(LENGTH, BATCH, WIDTH), ["T", "N", WIDTH])
    inputs = [x, make(count, rows, WIDTH), make(count, rows, HIDDEN)]
    if full:
        ends = g.input(np.int32(lengths), ["N"]) if lengths else ""
        inputs += [make(count, 2 * rows), ends, make_state()]
        if operator == "LSTM":
            inputs += [make_state(), make(count, 3 * HIDDEN)]
    results = 3 if operator == "LSTM" else 2
    for name in g(operator, *inputs, hidden_size=HIDDEN, results=results, **attributes):
        g.output(name)


def check_floats():
    g = Graph("cells")
    add_layer(g, "LSTM", direction="bidirectional")
    add_layer(g, "LSTM", clip=0.4, input_forget=1, lengths=None)
    add_layer(g, "GRU", direction="reverse", clip=0.7)
    add_layer(g, "GRU", linear_before_reset=1, lengths=None)
    add_layer(g, "RNN", direction="bidirectional")
    check_with_gpu(g, runtime, 1e-5)

    g = Graph("activations")
    for operator, names, alphas, betas in [
        ("LSTM", ["HardSigmoid", "LeakyRelu", "Softsign"], [0.3, 0.1], [0.4]),
        ("GRU", ["Affine", "ScaledTanh"], [0.1, 1.5], [0.3, 0.5]),
        ("LSTM", ["Softplus", "Elu", "ThresholdedRelu"], [0.5, 0.1], [0.0]),
        ("RNN", ["Relu"], [0.0], [0.0]),
    ]:
        add_layer(
            g, operator, False, activations=names, activation_alpha=alphas, activation_beta=betas
        )
    g.check(runtime, 1e-5)

    # ONNX Runtime lacks this layout and type, so it runs the other layout in float32.
    x, h = floats(BATCH, LENGTH, WIDTH), floats(BATCH, 2, HIDDEN)
    weights = [floats(2, 3 * HIDDEN, WIDTH), floats(2, 3 * HIDDEN, HIDDEN)]
    options = {"direction": "bidirectional", "hidden_size": HIDDEN, "results": 2}
    g = Graph("time-first")
    for name in g("GRU", x.swapaxes(0, 1), *weights, "", "", h.swapaxes(0, 1), **options):
        g.output(name)
    ys, last = map(np.float64, runtime(g.model, {}))
    g = Graph("batch-first")
    x, h, *weights = (g.input(np.float64(array)) for array in [x, h, *weights])
    names = g("GRU", x, *weights, "", "", h, layout=1, **options)
    g.output(names[0], ys.transpose(2, 0, 1, 3))
    g.output(names[1], last.swapaxes(0, 1))
    g.check(tolerance=1e-5)

    g = Graph("half")
    add_layer(g, "LSTM", dtype=np.float16)
    g.check(runtime, 2e-3)


def check_quantized():
    g = Graph("quantized")
    x = g.input(floats(LENGTH, BATCH, WIDTH), ["T", "N", WIDTH])
    for count, dtype, per_channel in [(1, np.int8, True), (2, np.uint8, False)]:
        shape = (count, 4 * HIDDEN) if per_channel else (count,)
        zero = 0 if dtype == np.int8 else 60
        # Of 7 bits, since ONNX Runtime saturates larger sums on some CPUs.
        weights = [
            (random.integers(-60, 60, (count, depth, 4 * HIDDEN)) + zero).astype(dtype)
            for depth in (WIDTH, HIDDEN)
        ]
        parameters = [(abs(floats(*shape)) / 60, np.full(shape, zero, dtype)) for _ in range(2)]
        for name in g(
            "com.microsoft.DynamicQuantizeLSTM",
            *[x, *weights, floats(count, 8 * HIDDEN), "", floats(count, BATCH, HIDDEN), "", ""],
            *[*parameters[0], *parameters[1]],
            hidden_size=HIDDEN,
            direction="bidirectional" if count == 2 else "forward",
            results=3,
        ):
            g.output(name)
    check_with_gpu(g, runtime, 1e-5, chip="gfx1100")


def check_refusals():
    for i, (attributes, words) in enumerate(
        [
            ({"direction": "up"}, "got 'up'"),
            ({"activations": ["Tanh"]}, "expected 2 activations, got 1"),
            ({"activations": ["Tanh", "Mish"]}, "unknown activation 'Mish'"),
            ({"lengths": (1, 2)}, "dimension 'N'"),
        ]
    ):
        g = Graph(f"refused-{i}")
        add_layer(g, "GRU", **attributes)
        g.check_refusal(words)
    g = Graph("wrong-weights")
    g.output(g("RNN", g.input(floats(1, 1, 2)), floats(1, 3, 2), floats(1, 4, 4)))
    g.check_refusal("expected a size of W to be 4, got 3")


enter_empty_folder()
check_floats()
check_quantized()
check_refusals()
sys.exit("\n".join(Graph.problems) or 0)
