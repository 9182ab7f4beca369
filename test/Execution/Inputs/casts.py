"""Casts some types to every type, in every mode.

A type of up to 16 bits is tried with every bit pattern. A wider one is tried where the result
changes in some target type, and one step to either side, which is where rounding twice shows.
"""

import numpy as np
from Inputs.exact_model import Model
from Inputs.number_formats import FORMATS, Exact, Integer, PowerOfTwo
from tool_runner import enter_empty_folder


def find_edges():
    powers = np.ldexp(Exact(1), np.arange(-151, 130))
    edges = [np.arange(0, 300, 0.5), [np.inf, 1e300, 1e-300, 5e-324, 1e-45], powers]
    # The ties of f32 and f64 that lie next to a power of two, with even and odd neighbours.
    for precision in [24, 53]:
        edges += [powers * (1 + Exact(k) / 2**precision) for k in [-1.5, -0.5, 1, 3]]
    for format in FORMATS.values():
        for points in [getattr(format, "steps", []), getattr(format, "ties", [])]:
            # A stride that is odd takes both kinds of tie from every binade.
            edges += [points[:: 13 if format.bits == 16 else 1], points[:40], points[-40:]]
    edges = np.unique(np.concatenate(edges))
    return np.concatenate([edges, -edges])


def choose_codes(source):
    if source.bits <= 16:
        return source.all_codes()
    codes = source.encode(find_edges())
    random = np.random.default_rng(0).integers(0, 2**source.bits, 2000, source.storage)
    return np.unique(np.concatenate([codes - 1, codes, codes + 1, random]))


def list_modes(target):
    is_fp8 = target.name.startswith("f8")
    for saturation in [{}, {"saturate": True}] if is_fp8 else [{}]:
        for rounding in ["up", "down", "nearest"] if isinstance(target, PowerOfTwo) else [None]:
            text = " saturate" * len(saturation) + (f" round {rounding}" if rounding else "")
            yield text, saturation | ({"rounding": rounding} if rounding else {})


def check_casts_from(*sources):
    enter_empty_folder()
    model = Model()
    for name in sources:
        x = model.input(name, choose_codes(FORMATS[name]))
        values = x.values
        for target in FORMATS.values():
            for text, mode in list_modes(target):
                if target is x.format and "saturate" not in mode:
                    codes = x.codes
                elif isinstance(x.format, Integer) and isinstance(target, Integer):
                    codes = target.wrap(values)
                else:
                    codes = target.encode(values, **mode)
                model.expect(f"q.cast {x.name}{text} : {x.type} ->", target.name, codes)
    model.check(folds=True, chips=["gfx1100"])
