"""Compiles for each AMD GPU, and prints what the code shows. Nothing here needs a GPU."""

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bench.code_objects import CHIPS, Kernel, read_kernels

SIZE = 4096
FACTOR, SUMS = f"tensor<{SIZE}x{SIZE}xi8>", f"tensor<{SIZE}x{SIZE}xi32>"
HEADER = f"func.func @main(%a: {FACTOR}, %b: {FACTOR}) -> {SUMS}"

PRODUCT = f"""{HEADER} {{
  %c = q.matmul %a, %b : ({FACTOR}, {FACTOR}) -> {SUMS}
  return %c : {SUMS}
}}"""

LINALG_PRODUCT = f"""{HEADER} {{
  %zeros = arith.constant dense<0> : {SUMS}
  %c = linalg.matmul ins(%a, %b : {FACTOR}, {FACTOR}) outs(%zeros : {SUMS}) -> {SUMS}
  return %c : {SUMS}
}}"""


def run_timed(command: Sequence[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compile_ours(source: Path, chip: str) -> tuple[list[Kernel], float]:
    """Leaves the compiled module beside the source, as `compiled.mlir`."""
    compiled, code = source.with_name("compiled.mlir"), source.with_name("ours.co")
    passes = [f"--q-to-rocdl=chip={chip}", "--q-emit-code-object"]
    elide = "--mlir-elide-elementsattrs-if-larger=64"
    seconds = run_timed(["q-opt", source, *passes, elide, "-o", compiled])
    run_timed(["q-translate", "--extract-code-object", compiled, "-o", code])
    return read_kernels(code), seconds


def compile_iree(source: Path, chip: str) -> tuple[list[Kernel], float] | None:
    dump = source.with_name(f"iree-{chip}")
    flags = ["--iree-hal-target-device=hip", f"--iree-rocm-target={chip}", "--iree-opt-level=O3"]
    flags += [f"--iree-hal-dump-executable-binaries-to={dump}", "-o", f"{dump}.vmfb"]
    try:
        seconds = run_timed(["iree-compile", source, *flags])
    except subprocess.CalledProcessError:
        return None
    return [kernel for path in dump.glob("*.hsaco") for kernel in read_kernels(path)], seconds


def describe_product(kernels: Sequence[Kernel], chip: str, seconds: float) -> list[str]:
    kernel = max(kernels, key=lambda each: each.main_loop())
    matrix, others = kernel.main_loop()
    ratio = f"{others / matrix:.2f}" if matrix else "no matrix instruction"
    return [ratio, f"{kernel.waves_per_simd(chip):g}", str(kernel.spills), f"{seconds:.1f} s"]


def count_bank_conflicts(source: Path, chip: str) -> str:
    flags = [f"--target={chip}", "--emulate", "--counters"]
    printed = subprocess.check_output(["q-run", source, *flags], text=True)
    return str(re.findall(r"bank conflicts: (\d+)", printed)[0])


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def product_table(folder: Path, emulated: Sequence[str]) -> str:
    ours, theirs = folder / "product.mlir", folder / "linalg.mlir"
    ours.write_text(PRODUCT, encoding="utf-8")
    theirs.write_text(LINALG_PRODUCT, encoding="utf-8")
    rows = []
    for chip in CHIPS:
        print(f"Compiling a product for {chip}", file=sys.stderr)
        kernels, seconds = compile_ours(ours, chip)
        conflicts = count_bank_conflicts(ours, chip) if chip in emulated else ""
        rows.append([chip, "QDialect", *describe_product(kernels, chip, seconds), conflicts])
        peer = compile_iree(theirs, chip)
        cells = describe_product(peer[0], chip, peer[1]) if peer else ["refused", "", "", ""]
        rows.append([chip, "IREE", *cells, ""])
    header = ["Chip", "Compiler", "Others per matrix instruction", "Waves per SIMD", "Spills"]
    return table([*header, "Compile time", "Bank conflicts"], rows)


def network_table(folder: Path, model: Path) -> str:
    source = folder / "network.mlirbc"
    run_timed(["q-translate", "--import-onnx", "--emit-bytecode", model, "-o", source])
    rows = []
    for chip in CHIPS:
        print(f"Compiling {model.name} for {chip}", file=sys.stderr)
        kernels, seconds = compile_ours(source, chip)
        calls = re.findall(r"\bcall @(\w+)", (folder / "compiled.mlir").read_text(encoding="utf-8"))
        convolutions = [name for name in calls if name.startswith("conv")]
        tiled = {kernel.name for kernel in kernels if kernel.uses_matrix_instructions}
        on_matrix = f"{sum(name in tiled for name in convolutions)} of {len(convolutions)}"
        spills = sum(kernel.spills for kernel in kernels)
        scratch = sum(kernel.scratch_bytes for kernel in kernels)
        rows.append(
            [chip, str(len(calls)), on_matrix, str(spills), str(scratch), f"{seconds:.1f} s"]
        )
    header = ["Chip", "Launches", "Convolutions on matrix instructions", "Spills", "Scratch bytes"]
    return table([*header, "Compile time"], rows)
