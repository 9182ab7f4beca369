# RUN: %python %s %t
"""Each chip multiplies each type with the instruction that its ISA manual has for it."""

import re
from pathlib import Path

from contractions import tensor
from tool_runner import enter_empty_folder, run

TYPES = ["i8", "f16", "bf16", "f32", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ"]
# A type that is not listed takes the instruction of bf16, or else that of f32.
INSTRUCTIONS = {
    "gfx90a": {
        "i8": "v_mfma_i32_16x16x16i8",
        "f16": "v_mfma_f32_16x16x16f16",
        "bf16": "v_mfma_f32_16x16x16bf16_1k",
        "f32": "v_mfma_f32_16x16x4f32",
    },
    "gfx942": {
        "i8": "v_mfma_i32_16x16x32_i8",
        "f16": "v_mfma_f32_16x16x16_f16",
        "bf16": "v_mfma_f32_16x16x16_bf16",
        "f32": "v_mfma_f32_16x16x4_f32",
        "f8E4M3FNUZ": "v_mfma_f32_16x16x32_fp8_fp8",
        "f8E5M2FNUZ": "v_mfma_f32_16x16x32_bf8_bf8",
    },
    "gfx950": {
        "i8": "v_mfma_i32_16x16x64_i8",
        "f16": "v_mfma_f32_16x16x32_f16",
        "bf16": "v_mfma_f32_16x16x32_bf16",
        "f32": "v_mfma_f32_16x16x4_f32",
        "f8E4M3FN": "v_mfma_f32_16x16x32_fp8_fp8",
        "f8E5M2": "v_mfma_f32_16x16x32_bf8_bf8",
    },
    "gfx1030": {"i8": "v_dot4c?_i32_i8", "f32": "v_fmac?_f32"},
    "gfx1100": {
        "i8": "v_wmma_i32_16x16x16_iu8",
        "f16": "v_wmma_f32_16x16x16_f16",
        "bf16": "v_wmma_f32_16x16x16_bf16",
        "f32": "v_(dual_)?fmac?_f32",
    },
    "gfx1201": {
        "i8": "v_wmma_i32_16x16x16_iu8",
        "f16": "v_wmma_f32_16x16x16_f16",
        "bf16": "v_wmma_f32_16x16x16_bf16",
        "f32": "v_(dual_)?fmac?_f32",
        "f8E4M3FN": "v_wmma_f32_16x16x16_fp8_fp8",
        "f8E5M2": "v_wmma_f32_16x16x16_bf8_bf8",
    },
}


def write_product(element):
    # Equal products would share a kernel.
    rows = 32 + TYPES.index(element)
    one, total = ("1", "i32") if element == "i8" else ("1.0", "f32")
    x, w, y = tensor([rows, 512], element), tensor([512, 32], element), tensor([rows, 32], total)
    return f"""func.func @product_{element}(%x: {x}) -> {y} {{
      %w = q.constant dense<{one}> : {w}
      %0 = q.matmul %x, %w : ({x}, {w}) -> {y}
      return %0 : {y}
    }}
    """


enter_empty_folder()
for chip, instructions in INSTRUCTIONS.items():
    # One type stands for all that the chip lacks.
    lacking = [each for each in TYPES if each not in instructions]
    types = [*instructions, *lacking[:1]]
    Path("model.mlir").write_text("".join(map(write_product, types)))
    run("q-opt", "model.mlir", f"--q-to-rocdl=chip={chip}", "--q-emit-code-object", "-o", "a.mlir")
    run("q-translate", "--extract-code-object", "a.mlir", "-o", "a.co")

    listing = run("llvm-objdump", "-d", "a.co").stdout
    kernels = dict(re.findall(r"<matmul_(\d+)>:\n(.*?)(?=\n\n|\Z)", listing, re.DOTALL))
    for element, number in zip(types, sorted(kernels, key=int), strict=True):
        wanted = instructions.get(element, instructions.get("bf16", instructions["f32"]))
        assert re.search(rf"\b{wanted}", kernels[number]), (chip, element, wanted)
        assert re.search("global_load_(dwordx4|b128)", kernels[number]), (chip, element)
        assert re.search("ds_(read|load)_b128", kernels[number]), (chip, element)

    notes = run("llvm-readelf", "--notes", "a.co").stdout
    assert f"amdgcn-amd-amdhsa--{chip}" in notes
    for field in ["private_segment_fixed_size", "vgpr_spill_count", "sgpr_spill_count"]:
        assert set(re.findall(rf"\.{field}: +(\d+)", notes)) == {"0"}, (chip, field)
