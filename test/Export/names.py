# RUN: %python %s %t
"""Names, dimension names and metadata survive, and new names never clash with them."""

import numpy as np
import onnx
from exporting import (
    assert_same,
    export,
    floats,
    get_initializers,
    get_operators,
    run_in_onnxruntime,
    stored,
)
from onnx import helper
from onnx_models import parse
from tool_runner import enter_empty_folder, run

NETWORK = """(float[batch, 2, height, ?] "input:0", float[batch, 3] other)
    => (float[batch, 3] logits, float[batch, 3, rows, ?] features) {
  ["/stem/Conv"] c = Conv("input:0", "stem.weight", "stem.bias")
  ["/stem/Relu"] features = Relu(c)
  [pool] p = ReduceMean <keepdims = 0> (features, axes)
  ["fc"] g = Gemm(p, "fc.weight", "fc.bias")
  ["é sum"] logits = Add(g, other)
}"""
WEIGHTS = {
    # One is large enough to be a resource, whose key allows fewer characters.
    "stem.weight": floats(3, 2, 15, 15),
    "stem.bias": floats(3),
    "fc.weight": floats(3, 3),
    "fc.bias": floats(3),
}


def get_nodes(model):
    return {node.name: node.op_type for node in model.graph.node}


def get_ports(ports):
    def get_size(dim):
        return dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None

    return [(port.name, [*map(get_size, port.type.tensor_type.shape.dim)]) for port in ports]


def check_network():
    original = parse(NETWORK, axes=[2, 3], **WEIGHTS)
    helper.set_model_props(original, {"labels": "cat\ndog", "a b": "é", "empty": ""})
    onnx.save(original, "network.onnx")
    command = ["q-translate", "--import-onnx", "--mlir-print-debuginfo", "network.onnx"]
    run(*command, "-o", "network.mlir")
    routes = [("network.onnx", []), ("network.mlir", [])]
    routes += [("network.onnx", [name]) for name in ["--q-optimize", "--q-convert-floats"]]
    for source, passes in routes:
        print(source, passes)
        model = export(source, passes=passes)
        assert get_ports(model.graph.input) == get_ports(original.graph.input)
        assert get_ports(model.graph.output) == get_ports(original.graph.output)
        assert get_nodes(model).items() >= get_nodes(original).items(), get_nodes(model)
        assert get_initializers(model).keys() >= WEIGHTS.keys(), get_initializers(model).keys()
        assert sorted(map(str, model.metadata_props)) == sorted(map(str, original.metadata_props))
        assert model.producer_name == "QDialect"


def check_node_that_becomes_several():
    """The node of the same operator takes the name, or else the last."""
    graph = """(int8[2] x, float16 s) => (y) {
      [real] r = DequantizeLinear(x, s)  [total] y = Sum(r, r, r)
    }"""
    nodes = get_nodes(export(parse(graph), "--opset=13"))
    assert list(nodes) == ["real/Cast", "real", "real/Cast_1", "total/Add", "total"], nodes


def check_clashes():
    graph = """(float[2] a, float[2] constant) => (b, a_1) {
      [a] t = Neg(a)  [a] u = Exp(t)  [b] v = Add(u, constant)  [c] b = Abs(v)
      [d] a_1 = Flatten(v)
    }"""
    model = export(parse(graph))
    assert len(get_nodes(model)) == len(model.graph.node) == 5
    a, constant = floats(2), floats(2)
    v = np.exp(-a) + constant
    assert_same(run_in_onnxruntime(model, [a, constant]), [abs(v), v[:, None]], tolerance=1e-6)


def check_outputs_without_nodes():
    graph = """(float[2] x, float[1] unused) => (x, copy, y, again, w) {
      copy = Identity(x)  y = Neg(x)  again = Identity(y)
    }"""
    x, w = floats(2), floats(3)
    model = export(parse(graph, w=w))
    assert [port.name for port in model.graph.output] == ["x", "copy", "y", "again", "w"]
    assert sorted(get_operators(model)) == ["Identity", "Identity", "Neg"]
    assert_same(run_in_onnxruntime(model, [x, floats(1)]), [x, x, -x, -x, w])


def check_weights_are_stored_once():
    graph = """(float[N, 64] x) => (y) {
      d = DequantizeLinear(w, s)  a = MatMul(x, d)  b = MatMul(a, d)
      wide = Expand(row, shape)  c = MatMul(b, wide)
      e = Gather(table, rows)  f = Gather(x, rows)  g = Add(e, f)  y = Concat <axis = 0> (c, g)
    }"""
    constants = {"w": stored(np.int8, 64, 64), "s": np.float32(0.1), "row": floats(64)}
    original = parse(graph, shape=[64, 64], table=floats(2, 64), rows=[1, 0], **constants)
    for passes in [[], ["--q-optimize"]]:
        sizes = sorted(x.nbytes for x in get_initializers(export(original, passes=passes)).values())
        assert sizes[-1] == 64 * 64 and sum(sizes[:-1]) < 1024, sizes


enter_empty_folder()
check_node_that_becomes_several()
check_clashes()
check_outputs_without_nodes()
check_weights_are_stored_once()
check_network()
