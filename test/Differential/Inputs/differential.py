"""Compares compiled random graphs with the evaluator's results for the graphs as imported.

A graph that fails is shrunk, and written to the current folder as a case for `q-run --input-dir`.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import onnx
import qdialect
from graphs import generate
from onnx import numpy_helper
from onnx_models import write_case

CPUS = ["x86-64-v3", "znver4", "x86-64", "alderlake", "skylake-avx512", "neoverse-n1"]
TARGETS = [*CPUS, "gfx942", "gfx1100"]


def open_session(model, target):
    options = qdialect.SessionOptions()
    if target == "evaluator":
        options.graph_optimization_level = qdialect.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings = {"target": target, "threads": 3, "compile_cache": False}
    try:
        return qdialect.InferenceSession(model, options, emulate="gfx" in target, **settings)
    except qdialect.Error as error:
        if "it can be emulated" not in str(error):
            raise
        return qdialect.InferenceSession(model, options, emulate=True, **settings)


def get_feeds(graph, model):
    return {each.name: graph.inputs[each.name][0] for each in model.graph.input}


def run(graph, target):
    model = graph.to_model()
    outputs = open_session(model.SerializeToString(), target).run(None, get_feeds(graph, model))
    return dict(zip(graph.outputs, outputs, strict=True))


def find_fault(graph, target, run=run):
    expected = run(graph, "evaluator")
    try:
        actual = run(graph, target)
    except qdialect.Error as error:
        return str(error)
    for name, steps in graph.outputs.items():
        if actual[name].shape != expected[name].shape:
            return f"{name} has the shape {actual[name].shape}, not {expected[name].shape}"
        error = np.abs(actual[name].astype(np.int64) - expected[name].astype(np.int64))
        if error.max() > steps:
            return f"{name} is off by up to {error.max()}, in {np.sum(error > steps)} elements"
    return None


def shrink(graph, fails):
    """Ends the graph as early, and then starts it as late, as it still fails."""
    for tensor in graph.tensors:
        smaller = replace(graph, outputs={tensor.name: graph.outputs.get(tensor.name, 0)})
        if fails(smaller):
            graph = smaller
            break
    values = run(replace(graph, outputs={each.name: 0 for each in graph.tensors}), "evaluator")
    for tensor in graph.tensors:
        start = {tensor.name: (values[tensor.name], tensor.unknown)}
        smaller = replace(graph, inputs=graph.inputs | start)
        if tensor.name not in graph.outputs and fails(smaller):
            graph = smaller
    return graph


def check(seed, target):
    graph = generate(seed)
    if not (fault := find_fault(graph, target)):
        return True
    graph = shrink(graph, lambda smaller: find_fault(smaller, target))
    model, folder = graph.to_model(), f"seed-{seed}-{target}"
    write_case(folder, model, map(numpy_helper.from_array, get_feeds(graph, model).values()))
    print(f"seed {seed} on {target}: {fault}; shrunk to {folder}/:", file=sys.stderr)
    print(onnx.printer.to_text(model.graph).rpartition("{")[2], file=sys.stderr)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--targets", nargs="+", default=TARGETS, help="seeds take them in turn")
    parser.add_argument("--all", action="store_true", help="give each seed every target")
    args = parser.parse_args()
    runs = [
        (seed, target)
        for seed in range(args.first, args.first + args.count)
        for target in (args.targets if args.all else [args.targets[seed % len(args.targets)]])
    ]
    failures = sum(not check(*each) for each in runs)
    print(f"{len(runs) - failures} of {len(runs)} runs agree")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
