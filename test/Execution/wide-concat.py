# RUN: %python %s %t.onnx
# RUN: %{run-everywhere} %t.onnx --input-shape=x=3x5
# RUN: q-translate --import-onnx %t.onnx | q-opt --q-outline-kernels \
# RUN:   | grep -c 'func private' | grep -x 2
"""A concatenation of many parts is joined in groups, which share their kernels."""

import sys

import numpy as np
import onnx
from onnx_models import parse

COUNT = 16 * 9 + 1
addends = {f"c{i}": np.full(5, i, np.float32) for i in range(COUNT)}
nodes = " ".join(f"y{i} = Add(x, c{i})" for i in range(COUNT))
parts = ", ".join(f"y{i}" for i in range(COUNT))
model = parse(f"(float[n, 5] x) => (y) {{ {nodes} y = Concat<axis = 0>({parts}) }}", **addends)
onnx.save(model, sys.argv[1])
