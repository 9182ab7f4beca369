"""Turns ONNX Runtime's execution providers into targets."""

import ctypes
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from qdialect._native import is_known_chip

CPU = "CPUExecutionProvider"
GPUS = ["MIGraphXExecutionProvider", "ROCMExecutionProvider"]
TOPOLOGY = Path("/sys/class/kfd/kfd/topology/nodes")

Providers: TypeAlias = Sequence[str | tuple[str, Mapping[Any, Any]]]
ProviderOptions: TypeAlias = Sequence[Mapping[Any, Any]]
Settings: TypeAlias = dict[str, dict[str, str]]


def _name_chip(version: re.Match[str]) -> str:
    return "gfx{}{:x}{:x}".format(*map(int, version.groups()))


def _read_chips() -> list[str]:
    """Returns the chip of each GPU that the kernel's driver lets this process see."""
    chips = []
    for node in sorted(TOPOLOGY.glob("[0-9]*"), key=lambda node: int(node.name)):
        with suppress(OSError):
            text = (node / "properties").read_text(encoding="ascii")
            # The nodes of CPUs have version 0.
            if match := re.search(r"^gfx_target_version ([1-9]\d*)(\d\d)(\d\d)$", text, re.M):
                chips.append(_name_chip(match))
    return chips


def _select(chips: list[str], listed: str | None) -> list[str]:
    """Applies a variable such as HIP_VISIBLE_DEVICES, whose list ends at the first bad index."""
    if not listed or "GPU-" in listed:
        return chips
    visible = []
    for word in listed.split(","):
        if not word.strip().isdecimal() or int(word) >= len(chips):
            break
        visible.append(chips[int(word)])
    return visible


def _has_hip() -> bool:
    """Looks where the runtime does. Many machines have an AMD GPU, but not ROCm."""
    roots = [root for root in [os.environ.get("ROCM_PATH"), "/opt/rocm"] if root]
    paths = [
        f"{folder}libamdhip64.so{version}"
        for folder in ["", *(f"{root}/lib/" for root in roots)]
        for version in [".7", ".6", ""]
    ]
    chosen = os.environ.get("QDIALECT_HIP_LIBRARY")
    for path in [chosen] if chosen else paths:
        with suppress(OSError):
            ctypes.CDLL(path)
            return True
    return False


def _find_chips() -> list[str]:
    """Returns the chips in the order of HIP's devices."""
    chips = _select(_read_chips(), os.environ.get("ROCR_VISIBLE_DEVICES"))
    chips = _select(
        chips, os.environ.get("HIP_VISIBLE_DEVICES") or os.environ.get("CUDA_VISIBLE_DEVICES")
    )
    pretended = os.environ.get("HSA_OVERRIDE_GFX_VERSION", "")
    if match := re.fullmatch(r"(\d+)\.(\d+)\.(\d+)", pretended):
        chips = [_name_chip(match)] * len(chips)
    return chips if chips and _has_hip() else []


def get_all_providers() -> list[str]:
    """Returns the providers that QDialect knows."""
    return [*GPUS, CPU]


def get_available_providers() -> list[str]:
    """Returns the providers that this machine can run, the fastest first."""
    return [*GPUS, CPU] if any(map(is_known_chip, _find_chips())) else [CPU]


def get_device() -> str:
    """Returns "GPU" if there is one to run on, and else "CPU"."""
    return "CPU" if get_available_providers() == [CPU] else "GPU"


def read_settings(providers: Providers | None, options: ProviderOptions | None) -> Settings:
    """Returns each provider's options as text, in the order of precedence."""
    if providers is None:
        return {}
    if isinstance(providers, str):
        raise ValueError(f"expected a list of providers, got '{providers}'")
    if options is not None and len(options) != len(providers):
        raise ValueError(f"expected {len(providers)} provider options, got {len(options)}")
    entries: Sequence[object] = (
        providers if options is None else list(zip(providers, options, strict=True))
    )
    settings: Settings = {}
    for entry in entries:
        match entry:
            case str(name):
                settings.setdefault(name, {})
            case (str(name), Mapping() as given):
                settings.setdefault(name, {str(key): str(x) for key, x in given.items()})
            case _:
                raise ValueError(f"expected a provider's name and a dictionary, got {entry!r}")
    return settings


def _choose_chip(provider: str, device: str | None) -> str:
    """Returns the provider's chip, or raises a `LookupError` that says why it has none."""
    if provider not in GPUS:
        raise LookupError(f"expected one of {', '.join(get_available_providers())}")
    chips = _find_chips()
    if not chips:
        raise LookupError("found no AMD GPU with ROCm")
    if device is None:
        device = str(next((i for i, chip in enumerate(chips) if is_known_chip(chip)), 0))
    if not device.isdecimal() or int(device) >= len(chips):
        raise LookupError(f"expected a device_id below {len(chips)}, got {device}")
    chip = chips[int(device)]
    if not is_known_chip(chip):
        raise LookupError(f"QDialect does not support {chip}")
    if chips.index(chip) != int(device):
        message = f"the model runs on the first {chip}; choose another with HIP_VISIBLE_DEVICES"
        warnings.warn(message, stacklevel=4)
    return chip


def choose_target(settings: Settings) -> str:
    """Returns the target of the first provider that is available, and warns of those before."""
    for provider, options in settings.items():
        if provider == CPU:
            break
        try:
            return _choose_chip(provider, options.get("device_id"))
        except LookupError as reason:
            warnings.warn(f"provider '{provider}' is not available: {reason}", stacklevel=3)
    return "host"


def describe_target(target: str, settings: Settings) -> Settings:
    """Returns the providers that stand for a target, with their options."""
    gpus = [name for name in settings if name in GPUS] or GPUS
    names = [gpus[0], CPU] if target.startswith("gfx") else [CPU]
    return {name: dict(settings.get(name, {})) for name in names}
