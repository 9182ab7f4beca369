"""Checks that a model gives the same answers after export, in several opsets."""

import sys

from exporting import assert_same, export, run_in_onnxruntime, run_in_qdialect
from onnx_models import parse

# Spread over the changes to the operators that the exporter writes.
OPSETS = [7, 10, 11, 13, 18, 21, 25]
problems = []


def build(inputs, nodes, opset=21, **constants):
    """A model in which each node's results are outputs. Node i gives `yi` unless it says."""
    nodes = [node if node.startswith("y") else f"y{i} = {node}" for i, node in enumerate(nodes)]
    outputs = ", ".join(node.split(" = ")[0] for node in nodes)
    return parse(f"({inputs}) => ({outputs}) {{ {' '.join(nodes)} }}", opset, **constants)


def check(name, model, *samples, since, expect=None, flags=(), also=()):
    """`since` is the oldest opset that must work. A sample is a list of inputs.

    The answers are those of `expect`, or else ONNX Runtime's for the original. `also` has
    further passes to try before the export.
    """
    answers = [expect(*x) if expect else run_in_onnxruntime(model, x) for x in samples]
    opsets = [since, *(opset for opset in OPSETS if opset > since)]
    variants = [(opset, []) for opset in opsets]
    variants += [(opset, ["--q-optimize", *also]) for opset in sorted({since, opsets[-1]})]
    for opset, passes in variants:
        try:
            exported = export(model, f"--opset={opset}", *flags, passes=passes)
            assert exported.opset_import[0].version == opset
            for feeds, expected in zip(samples, answers, strict=True):
                assert_same(run_in_onnxruntime(exported, feeds), expected, tolerance=1e-5)
            if opset in (since, opsets[-1]):
                actual = run_in_qdialect("exported.onnx", samples[0])
                assert_same(actual, answers[0], tolerance=1e-5)
        except Exception as error:
            problems.append(f"{name}, opset {opset} {passes}: {error}")


def finish():
    sys.exit("\n".join(problems) or 0)
