# RUN: %python %s %t
"""If, Loop and Scan against ONNX Runtime."""

import sys

import numpy as np
from emulated import check_with_gpu
from onnx_models import Graph, parse, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def floats(*shape):
    return np.float32(random.uniform(-1, 1, shape))


def load(name, text, opset=21, **feeds):
    g = Graph(name)
    g.model = parse(text, opset)
    g.feeds = {key: np.asarray(value) for key, value in feeds.items()}
    return g


BRANCHES = """(bool c, float[N, 3] x, uint8[2] u) => (a, b, d, e, f) <int64 four = {4}> {
  a, b = If(c) <
    then_branch = t () => (a1, b1) { a1 = Concat<axis = 0>(x, x)  b1 = Identity(u) },
    else_branch = e () => (a2, b2) <uint8[3] k = {7, 8, 9}> { a2 = Neg(x)  b2 = Identity(k) }>
  size = Size(x)
  is_small = Less(size, four)
  d = If(is_small) <
    then_branch = t () => (d1) { d1 = Identity(x) },
    else_branch = e () => (d2) { d2 = Identity(a) }>
  total = ReduceSum<keepdims = 0>(x)
  magnitude = Abs(total)
  is_positive = Equal(total, magnitude)
  e = If(is_positive) <
    then_branch = t () => (e1) {
      e1 = If(c) <then_branch = t () => (e3) { e3 = Exp(x) },
                  else_branch = e () => (e4) { e4 = Tanh(x) }>
    },
    else_branch = e () => (e2) { e2 = Softmax(x) }>
  f = Add(e, x)
}"""

SQUEEZE = """(float[N, L] x) => ({declared} y) <int64[1] one = {{1}}> {{
  size = Shape<start = 1>(x)
  is_one = Equal(size, one)
  s = If(is_one) <then_branch = t () => (a) {{ a = Squeeze(x, one) }},
                  else_branch = e () => (b) {{ b = Identity(x) }}>
  y = Neg(s)
}}"""

LOOPS = """(int64 m, bool c, float[N, 2] x, float limit)
    => (p, q, grown, steps, last, powers, sums, tails) <float[1] one = {1}> {
  p, q, grown, steps = Loop(m, c, x, x, one) <
    body = b (int64 i, bool go, float[N, 2] p0, float[N, 2] q0, float[G] g0)
        => (again, p1, q1, g1, step) {
      again = Identity(go)
      p1 = Identity(q0)
      q1 = Add(p0, q0)
      g1 = Concat<axis = 0>(g0, one)
      step = Identity(i)
    }>
  last, powers, sums = Loop("", c, one) <
    body = b (int64 i, bool go, float[1] v0) => (bool again, float[1] v1, power, total) {
      v1 = Add(v0, v0)
      peak = ReduceMax<keepdims = 0>(v1)
      again = Less(peak, limit)
      power = Mul(x, v1)
      total = Loop(i, "", x) <body = b (int64 j, bool on, float[N, 2] t0) => (more, t1) {
        more = Identity(on)
        t1 = Add(t0, power)
      }>
    }>
  tails = Loop(m, "") <body = b (int64 i, bool go) => (again, places) {
    again = Identity(go)
    signs = Relu(x)
    places = NonZero(signs)
  }>
}"""

SCAN = """(float[2] h, float[T, 2] x, float[2, T] y) => (last, a, b) {
  last, a, b = Scan(h, x, y) <
    num_scan_inputs = 2, scan_input_axes = [0, -1], scan_input_directions = [0, 1],
    scan_output_axes = [1, 0], scan_output_directions = [0, 1],
    body = b (float[2] h0, float[2] u, float[2] v) => (h1, a1, b1) {
      t = Mul(h0, u)
      h1 = Add(t, v)
      a1 = Identity(h1)
      b1 = Less(h0, u)
    }>
}"""

BATCHED_SCAN = """(int64[N] lengths, float[N, 2] h, float[N, T, 2] x) => (last, all) {
  last, all = Scan(lengths, h, x) <num_scan_inputs = 1, directions = [1],
    body = b (float[2] h0, float[2] u) => (float[2] h1, float[2] a1) {
      h1 = Sub(u, h0)
      a1 = Identity(h1)
    }>
}"""

CHANGING_ENTRY = """(int64 m) => (all) <int64 zero = {0}, int64 one = {1}> {
  all = Loop(m, "") <body = b (int64 i, bool go) => (again, list) {
    again = Identity(go)
    list = Range(zero, i, one)
  }>
}"""

enter_empty_folder()
for i, (c, x) in enumerate([(True, abs(floats(2, 3))), (False, -abs(floats(1, 3)))]):
    check_with_gpu(load(f"if-{i}", BRANCHES, c=c, x=x, u=np.uint8([1, 200])), runtime, 1e-5)

load("squeezed", SQUEEZE.format(declared="float[N]"), x=floats(3, 1)).check(runtime)
load("kept", SQUEEZE.format(declared="float[N, L]"), x=floats(3, 2)).check(runtime)
load("other-rank", SQUEEZE.format(declared="float[N]"), x=floats(3, 2)).check_refusal(
    "only then_branch is compiled"
)

x = floats(3, 2)
g = load("loops", LOOPS, m=5, c=True, x=x, limit=np.float32(100))
check_with_gpu(g, runtime, 1e-5, chip="gfx1100")
# ONNX Runtime does not know the shapes of stacks without entries.
g = load("no-iteration", LOOPS, m=-1, c=False, x=x, limit=np.float32(100))
one, nothing = np.float32([1]), np.zeros((0, 3, 2), np.float32)
g.expected = [x, x, one, np.int64([]), one, nothing, nothing, np.zeros((0, 2, 0), np.int64)]
g.check()
load("changing-entry", CHANGING_ENTRY, m=3).check_refusal("whose size may not change")

check_with_gpu(load("scan", SCAN, h=floats(2), x=floats(4, 2), y=floats(2, 4)), runtime, 1e-6)
g = load("batched", BATCHED_SCAN, 8, lengths=[3, 1], h=floats(2, 2), x=floats(2, 3, 2))
g.check(runtime, 1e-6)
sys.exit("\n".join(Graph.problems) or 0)
