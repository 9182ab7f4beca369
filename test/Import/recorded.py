# RUN: %python %s %t %S/Inputs/qonnx-results.json
# RUN: %python %s %t %S/Inputs/quark-results.json
"""QONNX's and Quark's operators give exactly the answers recorded from those packages.

A case lists its inputs and outputs in the order of its graph. 0 equals -0 and NaN equals NaN.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx_models import TARGETS, find_difference, run_case, write_case
from tool_runner import describe, enter_empty_folder


def to_array(tensor):
    """JSON has no NaN or infinity, so those are strings."""
    values = [float(value) if isinstance(value, str) else value for value in tensor["values"]]
    return np.array(values, tensor["dtype"]).reshape(tensor["shape"])


def find_problems(case):
    name = case["name"]
    model = onnx.parser.parse_model("\n".join(case["model"]))
    write_case(name, model, [numpy_helper.from_array(to_array(x)) for x in case["inputs"]])
    expected = [to_array(y) for y in case["outputs"]]
    for target in TARGETS:
        result = run_case(name, target)
        if result.returncode != 0:
            yield f"{name}: {describe(result)}"
        elif difference := find_difference(f"{name}/{target}", expected, rtol=0, atol=0):
            yield f"{name}: wrong answer on {target}: {difference}"


cases = json.loads(Path(sys.argv[2]).read_text())["cases"]
assert cases
enter_empty_folder()
problems = [problem for case in cases for problem in find_problems(case)]
sys.exit("\n".join(problems) or 0)
