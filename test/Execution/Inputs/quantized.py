"""Quantizes to and dequantizes from some storage types, with each type of reals and of scales."""

import numpy as np
from Inputs.exact_model import Model
from Inputs.number_formats import FORMATS, Exact, Integer
from tool_runner import enter_empty_folder

ROWS, COLUMNS, BLOCK = 6, 301, 32
SCALES = [1, 0.1, -0.25, 3, 2.0**-14, 1000]
EXTREMES = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-40, 2.0**31, -(2.0**31), 2.0**32, 65504]
# The attributes, the shape of the parameters, and how to get one for each element.
TENSOR = ([], [], lambda p: p)
AXIS = (["axis = 0"], [ROWS], lambda p: p[:, None])
BLOCKS = (
    ["axis = 1", f"block_size = {BLOCK}"],
    [ROWS, -(-COLUMNS // BLOCK)],
    lambda p: p.repeat(BLOCK, axis=1)[:, :COLUMNS],
)

random = np.random.default_rng(0)


def round_to(element, values):
    return FORMATS[element].decode(FORMATS[element].encode(values))


def choose_parameters(model, stored, scale_type, shape):
    scale = model.numbers(scale_type, np.resize(SCALES, shape) if shape else 0.1)
    # That of a float is not read, so any will do.
    return scale, model.input(
        stored.name, random.integers(0, 2**stored.bits, shape, stored.storage)
    )


def expect(model, op, operands, attributes, element, codes):
    names, types = (", ".join(getattr(x, field) for x in operands) for field in ["name", "type"])
    model.expect(f"{op} {names} {{{', '.join(attributes)}}} : ({types}) ->", element, codes)


def choose_quotients(stored, zero):
    """Ties and their neighbours, near 0 and near both ends of the range."""
    shape = (ROWS, COLUMNS)
    if isinstance(stored, Integer):
        ends = random.choice(np.array([stored.low, stored.high], Exact), shape) - zero
        ties = ends * random.integers(0, 2, shape) + random.integers(-8, 9, shape) / 2
    else:
        ties = random.choice(np.concatenate([stored.ties, -stored.ties, stored.steps]), shape)
    return ties * (1 + random.choice([0, 0, 2.0**-7, -(2.0**-10), 2.0**-23, -(2.0**-40)], shape))


def round_and_clamp(stored, scaled, zero):
    return stored.wrap(np.fmin(np.fmax(np.rint(scaled) + zero, stored.low), stored.high))


def quantize(model, stored, real, layout, saturate=False):
    attributes, shape, spread = layout
    scale, zero = choose_parameters(model, stored, real, shape)
    scales, zeros = spread(scale.values), spread(zero.values)
    values = choose_quotients(stored, zeros) * scales
    values[:, : len(EXTREMES)] = EXTREMES
    x = model.numbers(real, values)
    machine = np.float64 if real == "f64" else np.float32
    quotient = round_to(real, (x.values.astype(machine) / scales.astype(machine)).astype(Exact))
    if isinstance(stored, Integer):
        codes = round_and_clamp(stored, quotient, zeros)
    else:
        codes = stored.encode(quotient, saturate)
    attributes = attributes + ["saturate"] * saturate
    expect(model, "q.quantize", [x, scale, zero], attributes, stored.name, codes)


def requantize(model, stored):
    attributes, shape, spread = AXIS
    scale, zero = choose_parameters(model, stored, "f32", shape)
    scales, zeros = spread(scale.values), spread(zero.values)
    x = model.numbers("i32", choose_quotients(stored, zeros) / scales)
    codes = round_and_clamp(stored, round_to("f32", round_to("f32", x.values) * scales), zeros)
    expect(model, "q.requantize", [x, scale, zero], attributes, stored.name, codes)


def dequantize(model, stored, scale_type, real, layout):
    attributes, shape, spread = layout
    scale, zero = choose_parameters(model, stored, scale_type, shape)
    codes = random.integers(0, 2**stored.bits, (ROWS, COLUMNS), stored.storage)
    codes[:, :256] = np.arange(-128, 128) % 2**stored.bits
    x = model.input(stored.name, codes)
    steps = x.values - spread(zero.values) if isinstance(stored, Integer) else x.values
    product = round_to("f32", round_to("f32", steps) * spread(scale.values))
    expect(model, "q.dequantize", [x, scale, zero], attributes, real, FORMATS[real].encode(product))


def check_quantization_with(*elements):
    enter_empty_folder()
    model = Model()
    for stored in map(FORMATS.get, elements):
        for real, layout in [("f32", TENSOR), ("f16", AXIS), ("bf16", BLOCKS), ("f64", AXIS)]:
            quantize(model, stored, real, layout)
        quantize(model, stored, "f32", AXIS, saturate=stored.name.startswith("f8"))
        if isinstance(stored, Integer) and stored.bits <= 16:
            requantize(model, stored)
        dequantize(model, stored, "f32", "f32", AXIS)
        dequantize(model, stored, "f16", "f16", AXIS)
        dequantize(model, stored, "bf16", "f32", TENSOR)
        dequantize(model, stored, "f8E8M0FNU", "bf16", BLOCKS)
    model.check(chips=["gfx950"])
