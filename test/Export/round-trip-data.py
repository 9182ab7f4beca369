# RUN: %python %s %t
"""Models that move data keep their answers, whatever sizes their inputs have."""

from itertools import product

import numpy as np
from exporting import floats, stored
from round_trip import build, check, finish
from tool_runner import enter_empty_folder


def check_shapes():
    nodes = ["Reshape(x, flat)", "Reshape(x, split)", "Transpose <perm = [2, 0, 1]> (x)"]
    nodes += ["Concat <axis = 0> (x, x)", "Unsqueeze(x, one)", "Expand(y4, wide)", "Shape(x)"]
    constants = {"flat": [0, -1], "split": [0, 0, 2, -1], "one": [1], "wide": [1, 3, 1, 1]}
    model = build("float[N, M, 4] x", nodes, **constants)
    check("shapes", model, [floats(2, 3, 4)], [floats(1, 5, 4)], since=8)
    model = build("float[N, M] x", ["Transpose(x)", "Unsqueeze(y0, one)"], one=[0])
    check("empty", model, [floats(2, 3)], [floats(0, 3)], [floats(2, 0)], since=7)


def check_slices():
    lowest = np.iinfo(np.int64).min
    slices = [(-1, lowest, -1), (100, -100, -2), (3, 0, -1), (-2, -5, -3), (0, 3, -1), (-3, 9, 2)]
    constants = {"axes": [0]}
    for i, (start, end, step) in enumerate(slices):
        constants |= {f"start{i}": [start], f"end{i}": [end], f"step{i}": [step]}
    nodes = [f"Slice(x, start{i}, end{i}, axes, step{i})" for i in range(len(slices))]
    check("slices", build("float[7, N] x", nodes, **constants), [floats(7, 2)], since=10)
    samples = [[floats(size, 3)] for size in [7, 0, 1, 2]]
    check("slices-dynamic", build("float[N, 3] x", nodes, **constants), *samples, since=12)
    model = build("float[N, 6] x", ["y0, y1 = Split <axis = 1> (x, sizes)"], sizes=[2, 4])
    check("split", model, [floats(2, 6)], since=7)


def check_pads():
    constants = {"grow": [0, 1, 2, 0, 2, 0], "crop": [0, -1, 2, 0, 2, -3], "v": np.float32(1.5)}
    modes = ["constant", "edge", "reflect"]
    nodes = [f'Pad <mode = "{mode}"> (x, grow)' for mode in modes] + ["Pad(x, grow, v)"]
    inputs, feeds = "float[N, 5, W] x", [floats(2, 5, 9)]
    check("pads", build(inputs, nodes, **constants), feeds, since=7)
    nodes = [f'Pad <mode = "{mode}"> (x, crop)' for mode in [*modes, "wrap"]]
    check("crops", build(inputs, nodes, **constants), feeds, since=19)
    model = build("uint8[N, 5, W] x", ["Pad(x, grow, v)"], grow=constants["grow"], v=np.uint8(200))
    check("byte-pad", model, [stored(np.uint8, 1, 5, 2)], since=7)
    model = build("float[N, 5] x, int64[4] p, float v", ["Pad(x, p, v)"])
    samples = [[floats(2, 5), np.int64(p), floats()] for p in [[1, 2, 0, 3], [0, -1, 2, -2]]]
    check("run-time-pad", model, *samples, since=11)


def check_indices():
    nodes = ["Gather <axis = 1> (x, known)", "Gather(x, last)", "Gather <axis = 1> (x, i)"]
    model = build("float[N, 5] x, int64[K] i", nodes, known=[[4, -1], [0, -5]], last=-1)
    check("gather", model, [floats(3, 5), np.int64([-5, 4, -1, 0])], since=9)
    nodes = [
        f"y{i}, y{i}i = TopK <axis = {axis}, largest = {largest}> (x, k)"
        for i, (axis, largest) in enumerate(product([1, 2], [0, 1]))
    ]
    # Rounding makes ties, which go to the lower index.
    feeds = [np.round(2 * floats(2, 4, 9))]
    check("topk", build("float[N, 4, W] x", nodes, k=[3]), feeds, since=11)
    model = build("float[N, 9] x", ["y, yi = TopK(x, k)"], k=[3])
    check("old-topk", model, [floats(2, 9)], since=7)


def check_resize():
    modes = ['mode = "nearest"', 'mode = "linear"']
    nodes = [
        f'Resize <{mode}, coordinate_transformation_mode = "{transform}"> (x, "", up)'
        for mode, transform in product(modes, ["half_pixel", "asymmetric"])
    ]
    up = np.float32([1, 1, 2, 1.5])
    check("resize", build("float[N, 2, 3, 4] x", nodes, up=up), [floats(2, 2, 3, 4)], since=9)
    model = build("uint8[N, 2, 3, 4] x", ['Resize(x, "", up)'], up=np.float32([1, 1, 2, 4]))
    check("upsample", model, [stored(np.uint8, 2, 2, 3, 4)], since=7)
    samples = [floats(2, 2, 3, 4)], [floats(1, 2, 5, 6)]
    check("resize-dynamic", build("float[N, 2, H, W] x", nodes, up=up), *samples, since=12)


def check_broadcasts():
    model = build("float[N] a, float[M] b", ["Sub(a, b)", "Mul(a, c)"], c=floats(3))
    samples = [floats(1), floats(4)], [floats(3), floats(1)]
    check("unknown-broadcast", model, *samples, since=11)


enter_empty_folder()
check_shapes()
check_slices()
check_pads()
check_indices()
check_resize()
check_broadcasts()
finish()
