# RUN: %python %s %t
"""Runs ONNX's own node tests as they are, in the evaluator and in compiled code.

Each must give ONNX's answer, or else fail as Inputs/refused-node-tests.txt says.
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import onnx
from onnx_models import TARGETS, find_difference, load_tensor, run_case, write_case
from tool_runner import describe, enter_empty_folder, is_refusal, run

SUITE = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
REFUSALS = Path(__file__).resolve().parent / "Inputs" / "refused-node-tests.txt"
# The defaults of ONNX's own runner.
TOLERANCES = {"rtol": 1e-3, "atol": 1e-7}
BATCH = 25
DOMAINS = {"", "ai.onnx.preview"}


def read_refusals():
    """Maps each pattern of test names to words that the error must contain."""
    refusals = {}
    for line in REFUSALS.read_text().splitlines():
        if line and not line.startswith("#"):
            patterns, reason = line.split(": ", 1)
            refusals.update(dict.fromkeys(patterns.split(), reason))
    return refusals


def is_in_scope(model):
    """Whether it maps numeric tensors to numeric tensors, by an operator for inference."""
    ports = [*model.graph.input, *model.graph.output]
    types = {port.type.tensor_type.elem_type for port in ports}
    return not types & {onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING} and all(
        node.domain in DOMAINS and node.op_type != "ImageDecoder" for node in model.graph.node
    )


class Case(NamedTuple):
    name: str
    model: onnx.ModelProto
    inputs: list
    expected: list


def read_inputs(test, model):
    return [
        onnx.load_tensor(test / "test_data_set_0" / f"input_{i}.pb")
        for i, port in enumerate(model.graph.input)
        if port.type.HasField("tensor_type")
    ]


def read_case(test, model):
    data = test / "test_data_set_0"
    expected = [load_tensor(data / f"output_{i}.pb") for i in range(len(model.graph.output))]
    return Case(test.name.removeprefix("test_"), model, read_inputs(test, model), expected)


def merge(cases):
    """One model that has those of `cases` side by side. They must share an opset."""
    model = onnx.helper.make_model(onnx.GraphProto(), opset_imports=cases[0].model.opset_import)
    for case in cases:
        model.graph.MergeFrom(onnx.compose.add_prefix_graph(case.model.graph, f"{case.name}/"))
    inputs = [tensor for case in cases for tensor in case.inputs]
    expected = [array for case in cases for array in case.expected]
    return Case(f"{cases[0].name}-and-more", model, inputs, expected)


def check(case):
    write_case(case.name, case.model, case.inputs)
    for target in TARGETS:
        result = run_case(case.name, target)
        if result.returncode != 0:
            return [f"{case.name}: {describe(result)}"]
        if difference := find_difference(f"{case.name}/{target}", case.expected, **TOLERANCES):
            return [f"{case.name}: wrong answer on {target}: {difference}"]
    return []


def check_together(cases):
    """Starting q-run takes longer than most tests, so they run alone only to place a fault."""
    problems = check(merge(cases))
    return problems and ([problem for case in cases for problem in check(case)] or problems)


def check_refusal(name, reasons):
    result = run_case(name, "evaluator")
    if is_refusal(result) and any(reason in result.stderr for reason in reasons):
        return []
    return [f"{name}: is listed as refused with {reasons}: {describe(result)}"]


def check_difference(case):
    if any("wrong answer" in problem for problem in check(case)):
        return []
    return [f"{case.name}: is listed as giving another answer"]


def main():
    enter_empty_folder()
    supported = set(run("q-translate", "--list-operators").stdout.split())
    refusals = read_refusals()
    unused = set(refusals)
    # ONNX has no tests for other domains, nor for these two.
    untested = {name for name in supported if onnx.defs.has(name)} - {"GlobalLpPool", "MaxRoiPool"}
    by_opset = defaultdict(list)
    results = []
    with ThreadPoolExecutor(max_workers=2) as pool:
        for test in sorted(SUITE.iterdir()):
            model = onnx.load(test / "model.onnx")
            operators = {node.op_type for node in model.graph.node}
            if not is_in_scope(model) and not operators <= supported:
                continue
            name = test.name.removeprefix("test_")
            if patterns := [pattern for pattern in refusals if fnmatchcase(name, pattern)]:
                unused.difference_update(patterns)
                if refusals[patterns[0]] == "another answer":
                    results.append(pool.submit(check_difference, read_case(test, model)))
                    continue
                write_case(name, model, read_inputs(test, model))
                results.append(pool.submit(check_refusal, name, [refusals[p] for p in patterns]))
            else:
                untested -= operators
                by_opset[str(model.opset_import)].append(read_case(test, model))
        for cases in by_opset.values():
            for first in range(0, len(cases), BATCH):
                results.append(pool.submit(check_together, cases[first : first + BATCH]))
    problems = [problem for result in results for problem in result.result()]
    problems += [f"the pattern {pattern} matches no test" for pattern in sorted(unused)]
    problems += [f"no test of {operator} runs" for operator in sorted(untested)]
    print(f"{sum(map(len, by_opset.values()))} tests run, {len(problems)} problems")
    sys.exit("\n".join(problems) or 0)


main()
