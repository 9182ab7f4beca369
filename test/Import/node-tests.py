# RUN: %python %s %t
"""Runs those of ONNX's own node tests whose operators are all supported.

Each must give ONNX's answer, or else be refused as Inputs/refused-node-tests.txt says.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

import onnx
from onnx_models import TARGETS, find_difference, load_tensor, run_case, write_case
from tool_runner import describe, enter_empty_folder, is_refusal, run

SUITE = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
REFUSALS = Path(__file__).resolve().parent / "Inputs" / "refused-node-tests.txt"
# The defaults of ONNX's own runner.
TOLERANCES = {"rtol": 1e-3, "atol": 1e-7}

# The positions of inputs that decide a shape or a mode. Real models make them constants.
COMPILE_TIME_INPUTS = {
    "ConstantOfShape": [0],
    "Dropout": [2],
    "Expand": [1],
    "Pad": [1, 3],
    "ReduceMax": [1],
    "ReduceMean": [1],
    "ReduceMin": [1],
    "ReduceSum": [1],
    "Reshape": [1],
    "Resize": [1, 2, 3],
    "Slice": [1, 2, 3, 4],
    "Split": [1],
    "Squeeze": [1],
    "Unsqueeze": [1],
    "Upsample": [1],
}


def read_refusals():
    """Maps each pattern of test names to words that the error must contain."""
    refusals = {}
    for line in REFUSALS.read_text().splitlines():
        if line and not line.startswith("#"):
            patterns, reason = line.split(": ", 1)
            refusals.update(dict.fromkeys(patterns.split(), reason))
    return refusals


def freeze_inputs(model, data):
    """Turns compile-time inputs into initializers, and returns the tensors of the others."""
    frozen = {
        name
        for node in model.graph.node
        for i, name in enumerate(node.input)
        if i in COMPILE_TIME_INPUTS.get(node.op_type, [])
    }
    inputs = []
    for i, declared in enumerate(model.graph.input):
        if not declared.type.HasField("tensor_type"):
            continue
        tensor = onnx.load_tensor(data / f"input_{i}.pb")
        tensor.name = declared.name
        (model.graph.initializer if declared.name in frozen else inputs).append(tensor)
    return inputs


def check(name, model, data, reasons):
    """Yields the problems of one test, which must be refused if there are `reasons`."""
    write_case(name, model, freeze_inputs(model, data))
    for target in TARGETS:
        result = run_case(name, target)
        if is_refusal(result) and any(reason in result.stderr for reason in reasons):
            return
        if result.returncode != 0:
            yield describe(result)
            return
        if reasons:
            yield "is listed as refused, but runs"
        expected = [load_tensor(data / f"output_{i}.pb") for i in range(len(model.graph.output))]
        if difference := find_difference(f"{name}/{target}", expected, **TOLERANCES):
            yield f"wrong answer on {target}: {difference}"


def main():
    enter_empty_folder()
    supported = set(run("q-translate", "--list-operators").stdout.split())
    refusals = read_refusals()
    unused = set(refusals)
    # ONNX has no tests for other domains.
    untested = {name for name in supported if "." not in name}
    results = {}
    with ThreadPoolExecutor(max_workers=2) as pool:
        for test in sorted(SUITE.iterdir()):
            model = onnx.load(test / "model.onnx")
            operators = {node.op_type for node in model.graph.node}
            if not operators <= supported:
                continue
            name = test.name.removeprefix("test_")
            patterns = [pattern for pattern in refusals if fnmatchcase(name, pattern)]
            unused.difference_update(patterns)
            if not patterns:
                untested -= operators
            reasons = [refusals[pattern] for pattern in patterns]
            results[name] = pool.submit(list, check(name, model, test / "test_data_set_0", reasons))
    problems = [f"{name}: {problem}" for name in results for problem in results[name].result()]
    problems += [f"the pattern {pattern} matches no test" for pattern in sorted(unused)]
    problems += [f"no test of {operator} runs" for operator in sorted(untested)]
    print(f"{len(results)} tests, {len(problems)} problems")
    sys.exit("\n".join(problems) or 0)


main()
