"""Checks a `Graph` on a GPU too."""

from tool_runner import attempt, describe, gpu_flags


def check_with_gpu(graph, oracle=None, tolerance=0, chip="gfx942"):
    """The evaluator must agree with the oracle, and the GPU with the evaluator."""
    graph.check(oracle, tolerance)
    for flags in gpu_flags([chip]):
        result = attempt("q-run", "model.onnx", "--input-dir=.", "--verify", *flags, cwd=graph.name)
        if result.returncode != 0 or "the outputs match" not in result.stdout:
            graph.problems.append(f"{graph.name}: {describe(result)}")
