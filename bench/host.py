"""Describes the CPU, on which both the times and the fairness of the comparison depend."""

import platform
from pathlib import Path

VNNI_FLAGS = {"avx512_vnni": "AVX-512 VNNI", "avx_vnni": "AVX-VNNI"}


def describe_cpu() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    except OSError:
        return f"{platform.machine()}, VNNI unknown"
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    flags = fields.get("flags", "").split()
    vnni = " and ".join(name for flag, name in VNNI_FLAGS.items() if flag in flags)
    return f"{fields.get('model name', platform.machine())}, {vnni or 'no VNNI'}"
