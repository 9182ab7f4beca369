# RUN: %python %s %t %{source}/examples/digits/model.onnx
"""q-run's JSON, its profile, its compile cache, and compiled libraries."""

import json
import sys
from pathlib import Path

from tool_runner import attempt, enter_empty_folder, refuse, run

enter_empty_folder()
DIGITS = sys.argv[2]

flags = ["--report", "--verify", "--profile", "--benchmark", "--benchmark-seconds=0.01"]
found = json.loads(run("q-run", DIGITS, *flags, "--trace=trace.json", "--json").stdout)
assert set(found) == {"report", "verify", "outputs", "benchmark", "profile"}, found
assert found["outputs"][0]["shape"] == [1, 10], found
assert 0 < found["benchmark"]["min_seconds"] <= found["benchmark"]["median_seconds"], found
layer = next(node["node"] for node in found["report"]["nodes"] if node["operator"] == "Conv")
assert layer in json.dumps(found["profile"]), found
assert layer in json.dumps(json.loads(Path("trace.json").read_text()))
assert layer in run("q-run", DIGITS, "--profile").stdout

result = attempt("q-run", DIGITS, "--json=missing/out.json")
assert result.returncode == 1 and "missing/out.json" in result.stderr, result
refuse("q-run", "missing.onnx", "--json")

expected = run("q-run", DIGITS, "--compile-cache=off").stdout
assert not Path("off").exists()
assert run("q-run", DIGITS, "--compile-cache=cache").stdout == expected
assert any(path.is_file() for path in Path("cache").rglob("*"))

reported = json.loads(run("q-compile", DIGITS, "--report", "--json").stdout)["report"]
assert reported["nodes"] == found["report"]["nodes"], reported
assert layer in run("q-compile", DIGITS, "--report", "-o", "reported.so").stdout
assert Path("reported.so").exists()
assert "cannot share" in refuse("q-compile", DIGITS, "--report", "--emit=asm")
assert "float" in refuse("q-compile", DIGITS, "--fail-on-fallback", "--optimize=0", "-o", "no.so")
assert not Path("no.so").exists()

run("q-compile", DIGITS, "-o", "model.so")
assert run("q-run", "model.so").stdout == expected
for flag in ["--report", "--fail-on-fallback", "--verify", "--profile", "--target=evaluator"]:
    assert "needs the model, but this is a compiled library" in refuse("q-run", "model.so", flag)
assert "choose another target" in refuse("q-run", DIGITS, "--profile", "--target=evaluator")
assert "--trace needs a file" in refuse("q-run", DIGITS, "--trace=-")
run("q-translate", "--import-onnx", DIGITS, "-o", "model.mlir")
assert "give the ONNX model" in refuse("q-run", "model.mlir", f"--float-model={DIGITS}")
