# RUN: %python %s %t %{source}/examples/digits/model.onnx
"""What goes into q-run, and what comes out."""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx_models import load_tensor, parse
from tool_runner import enter_empty_folder, run

DIGITS = sys.argv[2]
A = np.float32([[1, 2, 3], [4, 5, 6]])
B = np.float32([[0.5, 0, 9], [1, 1, 1]])
SUMMARY = "y: float32[2, 3] = [0.5, 2, -6, 3, 4, 5]\n"


def q_run(*arguments):
    return run("q-run", *arguments).stdout


def expect_summary(*flags, model="sub.onnx"):
    printed = q_run(model, *flags)
    assert printed == SUMMARY, (model, flags, printed)


def check_inputs():
    expect_summary("--input=a.npy", "--input=b.pb")
    expect_summary("--input", "b=b.pb", "--input", "a=a.npy")
    expect_summary("--input=b=b.pb", "--input=a.npy", "--target=evaluator")
    for name, array in {"fortran": np.asfortranarray(A), "big=endian": A.astype(">f4")}.items():
        np.save(f"{name}.npy", array)
        expect_summary(f"--input={name}.npy", "--input=b.pb")

    Path("inputs").mkdir()
    np.save("inputs/input_0.npy", A)
    onnx.save_tensor(numpy_helper.from_array(B), "inputs/input_1.pb")
    expect_summary("--input-dir=inputs")


def check_random_inputs():
    printed = q_run("sub.onnx")
    assert printed.startswith("y: float32[1, 3] = ") and printed == q_run("sub.onnx"), printed
    printed = q_run("sub.onnx", "--input-shape=b=4x3", "--input-shape=4x3")
    assert printed.startswith("y: float32[4, 3] = "), printed


def check_outputs():
    inputs = ["--input=a.npy", "--input=b.pb"]
    assert not q_run("sub.onnx", *inputs, "--output-dir=new/folder")
    np.testing.assert_array_equal(load_tensor("new/folder/output_0.pb"), A - B, strict=True)
    assert onnx.load_tensor("new/folder/output_0.pb").name == "y"
    q_run("sub.onnx", *inputs, "--output-dir=.", "--output-format=npy")
    np.testing.assert_array_equal(np.load("output_0.npy"), A - B, strict=True)

    onnx.save(parse("(int32[3, 7] x) => (y) { y = Neg(x) }"), "long.onnx")
    np.save("x.npy", np.arange(20, -1, -1, dtype=np.int32).reshape(3, 7))
    printed = q_run("long.onnx", "--input=x.npy")
    assert printed == "y: int32[3, 7], min -20, mean -10, max 0 at [2, 6]\n", printed


def check_mlir_models():
    for model, flags in {"sub.mlir": [], "sub.mlirbc": ["--emit-bytecode"]}.items():
        run("q-translate", "--import-onnx", "sub.onnx", "-o", model, *flags)
        expect_summary("--input=b=b.pb", "--input=a=a.npy", model=model)


def check_benchmark():
    printed = q_run("sub.onnx", "--benchmark", "--benchmark-seconds=0.01")
    line = r"^latency: median (\S+) ms, min (\S+) ms, max (\S+) ms over [1-9]\d* runs$"
    median, lowest, highest = map(float, re.search(line, printed, re.MULTILINE).groups())
    assert lowest <= median <= highest, printed


def check_report():
    printed = q_run(DIGITS, "--report")
    assert re.findall(r"^(\w+) +(?:Conv|Gemm) ", printed, re.MULTILINE) == 5 * ["integer"], printed
    assert "5 of 5 convolutions and matrix products run in integers" in printed, printed

    graph = "(float[1, 2, 5] x) => (y) { [stem] y = Conv(x, w) }"
    onnx.save(parse(graph, w=np.ones((4, 2, 3), np.float32)), "float.onnx")
    printed = q_run("float.onnx", "--report")
    assert re.search(r"^float +Conv +stem$", printed, re.MULTILINE), printed
    assert "0 of 1 convolutions" in printed, printed


def check_threads():
    """Float sums would show it if the threads changed their order."""
    graph = "(float[3, 16, 33, 33] x) => (y, z) { y = Conv(x, w) z = ReduceSum(y) }"
    weights = np.random.default_rng(0).standard_normal((24, 16, 3, 3), np.float32)
    onnx.save(parse(graph, w=weights), "wide.onnx")
    for model, flags in {"wide.onnx": [], DIGITS: ["--input-shape=37x1x8x8"]}.items():
        results = set()
        for threads in [1, 2, 5]:
            folder = Path(f"{Path(model).stem}-{threads}")
            q_run(model, *flags, f"--threads={threads}", f"--output-dir={folder}")
            results.add(b"".join(path.read_bytes() for path in sorted(folder.iterdir())))
        assert len(results) == 1, model


enter_empty_folder()
onnx.save(parse("(float[N, 3] a, float[N, 3] b) => (y) { y = Sub(a, b) }"), "sub.onnx")
np.save("a.npy", A)
onnx.save_tensor(numpy_helper.from_array(B), "b.pb")
check_inputs()
check_random_inputs()
check_outputs()
check_mlir_models()
check_benchmark()
check_report()
check_threads()
