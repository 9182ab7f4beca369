"""Writes contractions of every type that GPUs take, and checks them on GPUs."""

import sys

import contractions
import numpy as np
from contractions import tensor
from Inputs.number_formats import FORMATS, Exact
from tool_runner import attempt, describe, gpu_flags

CHIPS = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"]


class Function(contractions.Function):
    def constant(self, shape, element):
        format = FORMATS[element]
        if "f" in element:
            codes = format.encode(self.random.uniform(-1, 1, shape).astype(Exact))
        else:
            codes = self.random.integers(format.low, format.high + 1, shape).astype(format.storage)
        kind = tensor(shape, element)
        if format.bits < 8:
            values = codes.view(np.int8).tolist()
            return self.define(f"q.constant dense<{values}> : {kind}"), kind
        return self.define(f'q.constant dense<"0x{codes.tobytes().hex()}"> : {kind}'), kind

    def contract(self, op, x, w, attributes, shape, types, zero_points):
        # Narrow floats are summed in f32.
        types = ["f32" if "f" in each and each != "f64" else each for each in types]
        super().contract(op, x, w, attributes, shape, types, zero_points)

    def verify(self, *chips, flags=()):
        """Compares with the evaluator, in a file that the test's first argument names."""
        path = f"{sys.argv[1]}.mlir"
        self.write(path)
        for target in gpu_flags(chips):
            result = attempt("q-run", path, "--verify", *target, *self.flags, *flags)
            assert result.returncode == 0 and "outputs match" in result.stdout, describe(result)
