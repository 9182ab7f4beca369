"""Reads the figures that decide an AMD GPU kernel's speed from its code object."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

MATRIX = ("v_mfma", "v_wmma", "v_dot4")
VECTOR = ("v_", "ds_", "global_", "buffer_", "flat_", "scratch_")


@dataclass(frozen=True)
class Limits:
    """What one compute unit, or an RDNA workgroup processor, has for its four SIMDs."""

    registers: int
    register_granule: int
    waves: int
    lds_kib: int


CHIPS = {
    "gfx90a": Limits(512, 8, 8, 64),
    "gfx942": Limits(512, 8, 8, 64),
    "gfx950": Limits(512, 8, 8, 160),
    "gfx1030": Limits(1024, 16, 16, 128),
    "gfx1100": Limits(1536, 24, 16, 128),
    "gfx1201": Limits(1536, 24, 16, 128),
}


@dataclass(frozen=True)
class Kernel:
    name: str
    metadata: dict[str, int]
    # Mnemonics, and labels that end with a colon. A branch is followed by its target.
    code: list[str]

    @property
    def spills(self) -> int:
        return self.metadata["vgpr_spill_count"] + self.metadata["sgpr_spill_count"]

    @property
    def scratch_bytes(self) -> int:
        return self.metadata["private_segment_fixed_size"]

    @property
    def uses_matrix_instructions(self) -> bool:
        return any(word.startswith(MATRIX) for word in self.code)

    def waves_per_simd(self, chip: str) -> float:
        limits = CHIPS[chip]
        granules = -(-self.metadata["vgpr_count"] // limits.register_granule)
        by_registers = limits.registers // (granules * limits.register_granule)
        groups = limits.lds_kib * 1024 // max(self.metadata["group_segment_fixed_size"], 1)
        waves = self.metadata["max_flat_workgroup_size"] / self.metadata["wavefront_size"]
        return min(limits.waves, by_registers, groups * waves / 4)

    def main_loop(self) -> tuple[int, int]:
        """The matrix and the other vector instructions of the loop with most of the former."""
        counts = [(0, 0)]
        for end, word in enumerate(self.code):
            if word.startswith("L") and f"{word}:" in self.code[:end]:
                body = self.code[self.code.index(f"{word}:") : end]
                matrix = sum(each.startswith(MATRIX) for each in body)
                counts.append((matrix, sum(each.startswith(VECTOR) for each in body) - matrix))
        return max(counts, key=lambda count: (count[0], -count[1]))


def read_kernels(path: Path) -> list[Kernel]:
    notes = subprocess.check_output(["llvm-readelf", "--notes", path], text=True)
    functions = disassemble(path)
    kernels = []
    for entry in re.split(r"\n  - (?=\.)", notes)[1:]:
        if not (symbol := re.search(r"\.symbol: +'?([^\s']+)\.kd", entry)):
            continue
        metadata = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)\b", entry)}
        kernels.append(Kernel(symbol[1], metadata, functions[symbol[1]]))
    return kernels


def disassemble(path: Path) -> dict[str, list[str]]:
    flags = ["--disassemble", "--symbolize-operands", "--no-leading-addr"]
    functions: dict[str, list[str]] = {}
    code: list[str] = []
    for line in subprocess.check_output(["llvm-objdump", *flags, path], text=True).splitlines():
        if label := re.search(r"<(L\d+)>:", line):
            code.append(f"{label[1]}:")
        elif name := re.search(r"<(\S+)>:", line):
            code = functions[name[1]] = []
        elif line.startswith("\t"):
            words = line.split()
            code += words[:2] if words[0].startswith(("s_cbranch", "s_branch")) else words[:1]
    return functions
