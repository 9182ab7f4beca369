"""Times one product on inputs of several sizes, on which short sums depend."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from bench.engines import ONNX_RUNTIME, QDIALECT, Run
from bench.library import Library
from bench.tables import table
from bench.time_engine import time_ms
from examples.runners import capture, open_session

ROWS, DEPTH, COLUMNS = 384, 768, 768
WEIGHT_DEVIATION = 30
PRODUCT = f"""
    <ir_version: 10, opset_import: ["" : 21]>
    product (uint8[{ROWS}, {DEPTH}] x) => (int32[{ROWS}, {COLUMNS}] y) {{
        y = MatMulInteger(x, w, z)
    }}
"""


def make_inputs(zero: int, random: np.random.Generator) -> Iterator[tuple[str, NDArray[np.uint8]]]:
    """With a zero point of 0, clipping makes them like the results of a Relu."""
    for deviation in (15, 30, 60):
        values = np.clip(np.rint(random.normal(zero, deviation, (ROWS, DEPTH))), 0, 255)
        yield f"Normal, deviation {deviation}", values.astype(np.uint8)
    yield "Uniform", random.integers(0, 256, (ROWS, DEPTH), np.uint8)


def data_table(folder: Path, target: str, seconds: float) -> str:
    random = np.random.default_rng(0)
    weights = np.clip(np.rint(random.normal(0, WEIGHT_DEVIATION, (DEPTH, COLUMNS))), -127, 127)
    rows = []
    for zero in (0, 128):
        model = onnx.parser.parse_model(PRODUCT)
        for name, value in {"w": weights.astype(np.int8), "z": np.array(zero, np.uint8)}.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
        source, library = folder / f"{zero}.onnx", folder / f"{zero}.so"
        onnx.save(model, source)
        capture(["q-compile", str(source), f"--target={target}", "-o", str(library)])
        peer = open_session(source, optimize=True, threads=1)
        engines: list[Run] = [Library(library, 1).run, partial(peer.run, None)]
        for name, x in make_inputs(zero, random):
            exact = (x - np.float64(zero)) @ weights
            wrong = [np.mean(run({"x": x})[0] != exact) for run in engines]
            if wrong[0]:
                sys.exit(f"error: {name}, zero point {zero}: {QDIALECT}'s sums are not exact")
            times = [time_ms(lambda: None, partial(run, {"x": x}), seconds) for run in engines]
            rates = [f"{2 * ROWS * DEPTH * COLUMNS / each / 1e6:.0f}" for each in times]
            rows.append([str(zero), name, *rates, f"{wrong[1]:.1%}"])
    columns = [f"{name} (GOP/s)" for name in (QDIALECT, ONNX_RUNTIME)]
    return table(["Zero point", "Input", *columns, f"{ONNX_RUNTIME}'s wrong sums"], rows)
