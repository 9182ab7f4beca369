"""Runs models on inputs that no model expects: wild indices and sizes, NaNs, and odd shapes.

Compiled code must refuse what the evaluator refuses, and otherwise give its shapes and integers.
"""

import argparse
import faulthandler
import multiprocessing
import resource
import signal
import sys
import warnings
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import qdialect
from differential import open_session
from google.protobuf.message import DecodeError
from onnx import helper

SUITE = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
FLOATS = [0, -1, 0.5, 1, 2, 7, 1e-40, 3e9, -3e9, 1e30, -1e30, np.inf, -np.inf, np.nan]
# Large allocations fail, as the test wants, without harm to the machine.
MAX_GROWTH = 1 << 30
ROUNDS = 24


def make_values(random, dtype, shape, wildness):
    is_wild = random.random(shape) < wildness
    if "int" not in dtype.name:
        tame = random.integers(0, 5, shape) / 2
        return np.where(is_wild, random.choice(FLOATS, shape), tame).astype(dtype)
    limits = ml_dtypes.iinfo(dtype)
    low, high = int(limits.min), int(limits.max)
    edges = [low, low + 1, -100, -5, -1, 0, 100, 2**32, 2**32 + 1, 2**47, high // 2 + 1, high]
    wide = np.uint64 if low == 0 else np.int64
    wild = random.choice(np.array([n for n in edges if low <= n <= high], wide), shape)
    return np.where(is_wild, wild, random.integers(0, 4, shape, wide)).astype(dtype)


def make_feeds(random, model, names):
    sizes, feeds = {}, {}
    for each in (each for each in model.graph.input if each.name in names):
        shape = [
            dim.dim_value
            if dim.HasField("dim_value") and dim.dim_value >= 0
            else sizes.setdefault(dim.dim_param or object(), random.choice([0, 1, 2, 2, 3, 9]))
            for dim in each.type.tensor_type.shape.dim
        ]
        dtype = helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
        feeds[each.name] = make_values(random, dtype, shape, random.choice([0, 0, 0.3, 1]))
    return feeds


def attempt(session, feeds):
    try:
        return session.run(None, feeds)
    except (qdialect.Error, MemoryError) as error:
        return str(error)


def compare(expected, actual, is_exact):
    refusals = [each for each in (expected, actual) if isinstance(each, str)]
    if any("memory" in each for each in refusals) or len(refusals) == 2:
        return None
    if refusals:
        return f"only {'the evaluator' if refusals[0] is expected else 'it'} says: {refusals[0]}"
    for i, (wanted, got) in enumerate(zip(expected, actual, strict=True)):
        if wanted.shape != got.shape:
            return f"output {i} has the shape {got.shape}, not {wanted.shape}"
        if is_exact and "int" in wanted.dtype.name and not np.array_equal(wanted, got):
            return f"output {i} is {got}, not {wanted}"
    return None


def check(path, target):
    """Ends the process, with a message if the model shows a fault."""
    warnings.simplefilter("ignore")
    faulthandler.enable()
    signal.alarm(60)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MAX_GROWTH,) * 2)
    contents = path.read_bytes()
    try:
        model = onnx.load_from_string(contents)
        reference = open_session(contents, "evaluator")
    except (DecodeError, qdialect.Error):
        return
    compiled = open_session(contents, target)
    names = [each.name for each in reference.get_inputs()]
    random = np.random.default_rng(zlib.crc32(contents))
    for _ in range(ROUNDS):
        try:
            feeds = make_feeds(random, model, names)
        except MemoryError:
            return
        # Float sums may be taken in any order, which shows with such numbers.
        is_exact = all("float" not in value.dtype.name for value in feeds.values())
        if fault := compare(attempt(reference, feeds), attempt(compiled, feeds), is_exact):
            sys.exit(f"{fault}\nfor {feeds}")


def passes(path, target):
    process = multiprocessing.get_context("fork").Process(target=check, args=(path, target))
    process.start()
    process.join()
    if process.exitcode != 0:
        print(f"{path} on {target}: exit status {process.exitcode}", file=sys.stderr, flush=True)
    return process.exitcode == 0


def find_node_tests():
    """One for each operator and signature that takes indices, sizes, divisors or places."""
    kinds = {}
    for path in sorted(SUITE.glob("*/model.onnx")):
        graph = onnx.load(path).graph
        types = [each.type.tensor_type.elem_type for each in graph.input]
        operator = graph.node[0].op_type
        has_integers = {onnx.TensorProto.INT32, onnx.TensorProto.INT64} & set(types)
        has_places = operator in ("GridSample", "Resize", "DeformConv", "Range", "Upsample")
        if len(graph.node) == 1 and (has_integers or has_places) and operator != "Loop":
            mode = [each.s for each in graph.node[0].attribute if each.s]
            kinds.setdefault((operator, *types, *mode), path)
    return list(kinds.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="by default, ONNX's node tests")
    parser.add_argument("--target", default="host")
    args = parser.parse_args()
    models = args.models or find_node_tests()
    passed = sum(passes(path, args.target) for path in models)
    print(f"{passed} of {len(models)} models pass")
    sys.exit(passed < len(models))


if __name__ == "__main__":
    main()
