"""Describes the CPU, on which both the times and the fairness of the comparison depend."""

import platform
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from examples.runners import capture

VNNI_FLAGS = {"avx512_vnni": "AVX-512 VNNI", "avx_vnni": "AVX-VNNI"}
# As many as the decoder has, so that the caches hold as large a part.
MEMORY_BYTES = 86_000_000


def describe_cpu() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    except OSError:
        return f"{platform.machine()}, VNNI unknown"
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    flags = fields.get("flags", "").split()
    vnni = " and ".join(name for flag, name in VNNI_FLAGS.items() if flag in flags)
    return f"{fields.get('model name', platform.machine())}, {vnni or 'no VNNI'}"


class Peak(NamedTuple):
    """In a second."""

    operations: float
    bytes: float


def measure_peaks(thread_counts: Sequence[int], target: str, folder: Path) -> dict[int, Peak]:
    """Returns nothing for a GPU, or for a CPU without AVX2."""
    program = str(folder / "peak")
    cpu = f"-march={'native' if target == 'host' else target}"
    if target.startswith("gfx") or "__AVX2__" not in capture(
        ["clang", cpu, "-dM", "-E", "-xc", "/dev/null"]
    ):
        return {}
    capture(
        ["clang", "-O2", cpu, "-pthread", str(Path(__file__).with_name("peak.c")), "-o", program]
    )
    return {
        n: Peak(*map(float, capture([program, str(n), str(MEMORY_BYTES)]).split()))
        for n in thread_counts
    }
