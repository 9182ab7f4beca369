# RUN: %python %s
"""A fault that is put into one kind of layer is found, and its graph shrinks to that layer."""

from collections import Counter

from differential import find_fault, run, shrink
from graphs import generate


def count_layers(graph):
    return Counter(node.op_type for node in graph.to_model().graph.node)


def run_with_fault(graph, target):
    outputs = run(graph, "evaluator")
    if target == "faulty" and count_layers(graph)["Concat"]:
        return {name: codes.astype(int) + 2 for name, codes in outputs.items()}
    return outputs


def fails(graph):
    return find_fault(graph, "faulty", run_with_fault)


graphs = map(generate, range(1000))
graph = next(x for x in graphs if count_layers(x)["Concat"] == 1 and count_layers(x)["Conv"] > 2)
assert "off by up to 2" in fails(graph)
assert set(count_layers(shrink(graph, fails))) == {"DequantizeLinear", "Concat", "QuantizeLinear"}
