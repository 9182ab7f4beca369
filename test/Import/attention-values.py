# RUN: %python %s %t
"""ONNX Runtime's attention and rotation operators, and ONNX's, against ONNX Runtime."""

import sys

import numpy as np
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)
HEADS, GROUPS, DEPTH = 4, 2, 16
GROUP_QUERY = "com.microsoft.GroupQueryAttention"
CAUSAL_CONV = "com.microsoft.CausalConvWithState"


def reals(*shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


def tokens(g, batch, count, width, dtype=np.float32):
    return g.input(reals(batch, count, width, dtype=dtype), ["?", "?", width])


def cache(g, batch, heads, count, dtype=np.float32):
    return g.input(reals(batch, heads, count, DEPTH, dtype=dtype), ["?", heads, "?", "?"])


def add_group_query(g, lengths, count, room, packed=False, rest=(), dtype=np.float32, **attributes):
    """`lengths` include `count` new tokens, and the past has `room` for that many."""
    batch, total = len(lengths), max(*lengths, count)
    widths = [HEADS + 2 * GROUPS] if packed else [HEADS, GROUPS, GROUPS]
    new = [tokens(g, batch, count, width * DEPTH, dtype) for width in widths]
    past = ["" if room is None else cache(g, batch, GROUPS, room, dtype) for _ in "kv"]
    y, *present = g(
        GROUP_QUERY,
        *[*new, "", ""][:3],
        *past,
        g.input(np.int32(lengths) - 1, ["?"]),
        g.input(np.int32(total)),
        *rest,
        results=3,
        num_heads=HEADS,
        kv_num_heads=GROUPS,
        **attributes,
    )
    # What lies beyond an entry's length is left open.
    for i, length in enumerate(lengths):
        for tensor, axis in [(y, 1), (present[0], 2), (present[1], 2)]:
            if i == batch - 1 or tensor == y:
                bounds = np.int64([[i, 0], [i + 1, length], [0, axis]])
                g.output(g("Slice", tensor, *bounds))
    g.output(g("Shape", present[0]))


def check_group_query():
    g = Graph("group-query")
    tables, half_tables = reals(2, 9, DEPTH // 2), reals(2, 9, DEPTH // 2, dtype=np.float16)
    add_group_query(g, [3], 3, None)
    add_group_query(g, [4, 2], 4, 0, packed=True, rest=tables, do_rotary=1)
    add_group_query(g, [6, 3], 1, 5, rest=tables, do_rotary=1, rotary_interleaved=1, scale=0.5)
    add_group_query(g, [7], 3, 4, local_window_size=2, softcap=1.5, smooth_softmax=1)
    rest = [*tables, g.input(np.int64([[8, 1]])), g.input(reals(1, HEADS, 2, 5)), reals(HEADS)]
    add_group_query(g, [5], 2, 8, rest=rest, do_rotary=1)
    add_group_query(g, [2], 2, 0, rest=[*tables, np.int64([[3, 4]])], do_rotary=1)
    g.check(runtime, 1e-5)
    g = Graph("group-query-halves")
    add_group_query(g, [4], 1, 3, rest=half_tables, dtype=np.float16, do_rotary=1)
    g.check(runtime, 4e-3)


def check_sliding_caches():
    """Each case is the lengths, the new tokens among them, and the rows then in use."""
    g = Graph("sliding-caches")
    tables = reals(2, 24, DEPTH // 2)
    for lengths, count, rows in [([3], 3, 3), ([9], 9, 6), ([7, 6, 12], 1, 4), ([23], 9, 5)]:
        batch = len(lengths)
        y, *present = g(
            GROUP_QUERY,
            *[tokens(g, batch, count, heads * DEPTH) for heads in [HEADS, GROUPS, GROUPS]],
            *[cache(g, batch, GROUPS, 6) for _ in "kv"],
            g.input(np.int32(lengths) - 1, ["?"]),
            g.input(np.int32(max(lengths))),
            *tables,
            results=3,
            num_heads=HEADS,
            kv_num_heads=GROUPS,
            do_rotary=1,
            local_window_size=4,
            sliding_window_cache=1,
        )
        g.output(y)
        for entries in present:
            g.output(g("Slice", entries, *np.int64([[0], [rows], [2]])))
    g.check(runtime, 1e-5)


def check_causal_convolutions():
    g = Graph("causal-convolutions")
    for count, bias, past, attributes in [
        (5, "", "", {}),
        (1, reals(4), g.input(reals(2, 4, 2), ["?", "?", "?"]), {"activation": "silu"}),
        (3, "", g.input(reals(2, 4, 4), ["?", 4, 4]), {"dilation": 2}),
    ]:
        inputs = [g.input(reals(2, 4, count), ["?", 4, "?"]), reals(4, 1, 3), bias, past]
        for y in g(CAUSAL_CONV, *inputs, results=2, **attributes):
            g.output(y)
    g.check(runtime, 1e-5)


def check_rotations():
    g = Graph("rotations", opset=23)
    flat, heads = tokens(g, 2, 3, 32), g.input(reals(2, 4, 3, 8), ["?", 4, "?", 8])
    ids = g.input(random.integers(0, 9, (2, 3)), ["?", "?"])
    microsoft = "com.microsoft.RotaryEmbedding"
    g.output(g(microsoft, flat, ids, *reals(2, 9, 4)))
    g.output(g(microsoft, heads, g.input(np.int64([5])), *reals(2, 9, 4), interleaved=1))
    g.output(g(microsoft, flat, ids, *reals(2, 9, 3), num_heads=2, rotary_embedding_dim=6))
    g.output(g("RotaryEmbedding", heads, *reals(2, 9, 2), ids, rotary_embedding_dim=4))
    g.output(g("RotaryEmbedding", flat, *reals(2, 2, 3, 4), num_heads=4, interleaved=1))
    g.check(runtime, 1e-5)


def check_multi_head():
    g = Graph("multi-head")
    width = HEADS * DEPTH
    q, k, v = tokens(g, 2, 3, width), tokens(g, 2, 5, width), tokens(g, 2, 5, 24)
    kept = g.input(np.int32([[1, 1, 0, 1, 0], [0, 1, 1, 1, 1]]), ["?", "?"])
    past = [cache(g, 2, HEADS, 2) for _ in "kv"]
    split = [g.input(reals(2, HEADS, 5, DEPTH)) for _ in "kv"]

    def add(*inputs, results=1, **attributes):
        operator = "com.microsoft.MultiHeadAttention"
        for y in np.ravel(g(operator, *inputs, results=results, num_heads=HEADS, **attributes)):
            g.output(str(y))

    add(q, k, v, reals(2 * width + 24), kept, reals(1, HEADS, 3, 5), mask_filter_value=-2.0)
    add(q, k, v, "", g.input(np.int32([2, 4]), ["?"]), scale=0.5)
    add(
        q,
        *split,
        reals(3 * width),
        random.integers(0, 2, (2, 3, 5), np.int32) | np.int32([1, 0, 0, 0, 0]),
    )
    add(q, q, q, reals(3 * width), "", "", *past, results=3, unidirectional=1)
    g.check(runtime, 1e-5)


def check_projected():
    g = Graph("projected")
    x, weights, bias = tokens(g, 2, 3, 8), reals(8, 24) / 2, reals(24)
    past = g.input(reals(2, 2, 2, 4, 4), [2, "?", 2, "?", 4])

    def add(name, *inputs, results=1, **attributes):
        operator = f"com.microsoft.{name}"
        for y in np.ravel(g(operator, *inputs, results=results, num_heads=2, **attributes)):
            g.output(str(y))

    add("Attention", x, weights, bias, g.input(np.int32([3, 2, 1, 0]), ["?"]))
    add("Attention", x, weights, bias, "", "", reals(2, 1, 3, 3), qkv_hidden_sizes=[6, 6, 12])
    add("Attention", x, weights, bias, "", past, results=2, unidirectional=1)
    codes = g.input(random.integers(0, 256, (2, 3, 8), np.uint8), ["?", "?", 8])
    factors = [codes, random.integers(-60, 60, (8, 24), np.int8), bias, np.float32(0.01)]
    mask = np.int32([[1, 1, 0], [1, 0, 1]])
    add("QAttention", *factors, reals(24) / 50, mask, np.uint8(120), np.zeros(24, np.int8))
    add("QAttention", *factors, np.float32(0.01), "", np.uint8(9), np.int8(3), past, results=2)
    g.check(runtime, 2e-5)


def check_standard():
    g = Graph("standard", opset=24)
    q, k, v = (tokens(g, 2, 3, width * DEPTH) for width in (HEADS, GROUPS, GROUPS))
    past = [cache(g, 2, GROUPS, 2) for _ in "kv"]
    mask = g.input(random.random((2, 1, 3, 5)) < [1, 0.5, 0.5, 0.5, 0.5], ["?", 1, "?", "?"])
    heads = {"q_num_heads": HEADS, "kv_num_heads": GROUPS}
    for y in g("Attention", q, k, v, mask, *past, results=3, is_causal=1, **heads):
        g.output(y)
    g.output(g("Attention", q, k, v, "", "", "", g.input(np.int64([1, 2]), ["?"]), **heads))
    g.check(runtime, 1e-5)


def check_refusals():
    x, lengths = reals(1, 2, 8), [np.int32([1]), np.int32(2)]
    both = {"num_heads": 2, "kv_num_heads": 2}
    plain = [x, x, x, "", "", *lengths]
    sliding = {**both, "sliding_window_cache": 1}
    short = [x, x, x, *reals(2, 1, 2, 3, 4), *lengths]
    multi_head = "com.microsoft.MultiHeadAttention"
    for i, (words, operator, inputs, attributes) in enumerate(
        [
            ("positive kv_num_heads", GROUP_QUERY, plain, {"num_heads": 2}),
            ("multiple of 3 heads", GROUP_QUERY, plain, {**both, "num_heads": 3}),
            ("a cos_cache", GROUP_QUERY, plain, {**both, "do_rotary": 1}),
            ("rotated part", GROUP_QUERY, [*plain, *reals(2, 4, 3)], {**both, "do_rotary": 1}),
            ("input 12 is not", GROUP_QUERY, [*plain, *[""] * 5, reals(1)], both),
            ("input 4 is missing", GROUP_QUERY, [x, x, x, reals(1, 2, 0, 4), "", *lengths], both),
            ("total_sequence_length", GROUP_QUERY, [*plain[:-1], np.int32(1)], both),
            ("positive local_window_size", GROUP_QUERY, plain, sliding),
            ("length of a sliding cache", GROUP_QUERY, short, {**sliding, "local_window_size": 4}),
            ("positive dilation", CAUSAL_CONV, [x, reals(2, 1, 3)], {"dilation": 0}),
            ("got 'relu'", CAUSAL_CONV, [x, reals(2, 1, 3)], {"activation": "relu"}),
            ("axis 2 of input 3", CAUSAL_CONV, [x, reals(2, 1, 3), "", x], {}),
            ("input 1 is missing", multi_head, [x], {"num_heads": 2}),
            ("number of ranges", multi_head, [x, x, x, "", np.int32([1] * 5)], {"num_heads": 2}),
            ("three hidden sizes", "com.microsoft.Attention", [x, reals(8, 8)], {"num_heads": 2}),
            ("all of rank 4", "Attention", [x, x, reals(2, 8)], {}),
            ("number of angles", "RotaryEmbedding", [x, *reals(2, 1, 2, 3)], {"num_heads": 2}),
        ]
    ):
        g = Graph(f"refusal-{i}", opset=23)
        g.output(g(operator, *inputs, **attributes))
        g.check_refusal(words)


enter_empty_folder()
check_group_query()
check_sliding_caches()
check_causal_convolutions()
check_rotations()
check_multi_head()
check_projected()
check_standard()
check_refusals()
sys.exit("\n".join(Graph.problems) or None)
