# RUN: %python %s %t
"""One meaning imports to one IR, from every opset and in every spelling that can say it."""

import re
import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import onnx
from ml_dtypes import float4_e2m1fn, float8_e4m3fn, int2, int4
from onnx_models import parse
from tool_runner import enter_empty_folder, run

OPSETS = range(10, 28)
INPUTS = "float[N, 3] x, float[2, 3] fixed, int32[N] wide, int8[N] codes"
CONSTANTS = {
    "s": np.float32(0.5),
    "half": np.float16(0.5),
    "each": np.float32([1, 2, 3]),
    "blocks": np.float32([[1, 2], [3, 4]]),
    "three": np.int8(3),
    "zeros": np.zeros(3, np.uint8),
    "f32": np.float32(0),
    "u8": np.uint8(0),
    "i8": np.int8(0),
    "i16": np.int16(0),
    "i4": int4(0),
    "i2": int2(0),
    "f8": float8_e4m3fn(0),
    "f4": float4_e2m1fn(0),
    "pads": [0, 1, 0, -1],
    "last_pads": [1, -1],
    "last": [-1],
}


class Spelling(NamedTuple):
    """Nodes that define `y`, perhaps by way of `a` and `b`."""

    since: int
    body: str
    until: int = OPSETS[-1]


def pair(since, inputs, attributes="", prefix=""):
    attributes = attributes and f"<{attributes}>"
    parameters = inputs.partition(", ")[2]
    first = f"a = {prefix}QuantizeLinear {attributes} ({inputs})"
    return Spelling(since, f"{first} y = {prefix}DequantizeLinear {attributes} (a, {parameters})")


MICROSOFT, QUARK = "com.microsoft.", "com.amd.quark.Extended"
MEANINGS = {
    "per tensor": [
        pair(10, "x, s, three"),
        pair(13, "x, s, three", "axis = 0"),
        pair(21, "x, s, three", "block_size = 0"),
        pair(10, "x, s, three", prefix=MICROSOFT),
        pair(10, "x, s, three", prefix=QUARK),
    ],
    "no zero point": [pair(10, "x, s"), pair(10, 'x, s, ""'), pair(10, "x, s, u8")],
    "per axis": [
        pair(10, "x, each, zeros"),
        pair(13, "x, each", "axis = -1"),
        pair(10, "x, each, zeros", prefix=MICROSOFT),
        pair(10, "x, each, zeros", "axis = 1", QUARK),
    ],
    "blocks": [
        pair(21, "fixed, blocks", "block_size = 2"),
        pair(21, "fixed, blocks", "block_size = 2, axis = -1"),
    ],
    "int8": [
        Spelling(10, "y = QuantizeLinear(x, s, i8)"),
        Spelling(19, "y = QuantizeLinear <saturate = 0> (x, s, i8)"),
        Spelling(21, "y = QuantizeLinear <output_dtype = 3> (x, s)"),
        Spelling(21, "y = QuantizeLinear <output_dtype = 3> (x, s, i8)"),
        Spelling(23, "y = QuantizeLinear <precision = 1> (x, s, i8)"),
    ],
    "int16": [
        Spelling(21, "y = QuantizeLinear(x, s, i16)"),
        Spelling(21, "y = QuantizeLinear <output_dtype = 5> (x, s)"),
        Spelling(10, "y = com.microsoft.QuantizeLinear(x, s, i16)"),
    ],
    "int4": [
        Spelling(21, "y = QuantizeLinear(x, s, i4)"),
        Spelling(21, "y = QuantizeLinear <output_dtype = 22> (x, s)"),
        Spelling(10, "y = com.microsoft.QuantizeLinear(x, s, i4)"),
    ],
    "int2": [
        Spelling(25, "y = QuantizeLinear(x, s, i2)"),
        Spelling(25, "y = QuantizeLinear <output_dtype = 26> (x, s)"),
    ],
    "float4": [
        Spelling(23, "y = QuantizeLinear <saturate = 0> (x, s, f4)"),
        Spelling(23, "y = QuantizeLinear <output_dtype = 23> (x, s)"),
    ],
    "float8": [
        Spelling(19, "y = QuantizeLinear(x, s, f8)"),
        Spelling(21, "y = QuantizeLinear <output_dtype = 17, saturate = 1> (x, s)"),
    ],
    "stated precision": [
        Spelling(19, "a = Cast <to = 10> (x) b = Cast <to = 10> (s) y = QuantizeLinear(a, b)"),
        Spelling(23, "y = QuantizeLinear <precision = 10> (x, s)"),
    ],
    "the scale's precision": [
        Spelling(19, "a = Cast <to = 10> (x) y = QuantizeLinear(a, half)"),
        Spelling(23, "y = QuantizeLinear(x, half)"),
    ],
    "from int32": [
        Spelling(10, "y = QuantizeLinear(wide, s)", until=18),
        Spelling(23, "y = QuantizeLinear(wide, s)"),
    ],
    "to float16": [
        Spelling(19, "y = DequantizeLinear(codes, half)"),
        Spelling(23, "y = DequantizeLinear <output_dtype = 10> (codes, half)"),
        Spelling(10, "y = com.microsoft.DequantizeLinear(codes, half)"),
    ],
    "cast": [
        Spelling(10, "y = Cast <to = 10> (x)"),
        Spelling(15, "y = CastLike(x, half)"),
        Spelling(24, 'y = Cast <to = 10, saturate = 0, round_mode = "down"> (x)'),
    ],
    "pad": [
        Spelling(10, "y = Pad <pads = [0, 1, 0, -1]> (x)", until=10),
        Spelling(11, "y = Pad(x, pads)"),
        Spelling(11, 'y = Pad <mode = "constant"> (x, pads, f32)'),
        Spelling(18, 'y = Pad(x, last_pads, "", last)'),
    ],
}


def import_bodies(bodies, opset):
    """The IR of each, with definitions in place of the names of values."""
    nodes = [re.sub(r"\b[aby]\b", rf"\g<0>{i}", body) for i, body in enumerate(bodies)]
    outputs = ", ".join(f"y{i}" for i in range(len(bodies)))
    graph = f"({INPUTS}) => ({outputs}) {{ {' '.join(nodes)} }}"
    onnx.save(parse(graph, opset, **CONSTANTS), "model.onnx")
    text = run("q-translate", "--import-onnx", "model.onnx").stdout
    definitions = dict(re.findall(r"(%\w+) = (.*)", text))

    def expand(match):
        if match[0] not in definitions:
            return match[0]
        return "(" + re.sub(r"%\w+", expand, definitions[match[0]]) + ")"

    return [expand(result) for result in re.finditer(r"%\w+", re.search("return .*", text)[0])]


enter_empty_folder()
forms = defaultdict(dict)
for opset in OPSETS:
    cases = [
        (meaning, spelling.body)
        for meaning, spellings in MEANINGS.items()
        for spelling in spellings
        if spelling.since <= opset <= spelling.until
    ]
    imported = import_bodies([body for _, body in cases], opset)
    for (meaning, body), form in zip(cases, imported, strict=True):
        forms[meaning].setdefault(form, f"{body} in opset {opset}")

problems = [
    f"{meaning}: {example} gives {form}"
    for meaning, found in forms.items()
    for form, example in found.items()
    if len(found) > 1
]
assert len({form for found in forms.values() for form in found}) >= len(MEANINGS)
sys.exit("\n".join(problems) or 0)
