import os
import platform
import sys
from pathlib import Path

import lit.formats

source, build, llvm = Path(config.source_dir), Path(config.build_dir), Path(config.llvm_prefix)

config.name = "QDialect"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".onnxtxt", ".py", ".test"]
config.excludes = ["Inputs", "lit.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

if platform.machine() == "x86_64":
    config.available_features.add("x86")

folders = [build / "bin", build / "test", llvm / "bin", llvm / "libexec" / "llvm"]
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
modules = [source / "test" / "Inputs", build / "python"]
config.environment["PYTHONPATH"] = os.pathsep.join(map(str, modules))
config.environment["QDIALECT_COMPILE_CACHE"] = "off"

python = sys.executable
if config.sanitizer_runtime:
    config.available_features.add("sanitizers")
    for name in ["ASAN_OPTIONS", "UBSAN_OPTIONS"]:
        config.environment[name] = os.environ.get(name, "")
    # Python loads our libraries late, and leaks. The runtime must find the C++ library's `throw`.
    preloaded = f"{config.sanitizer_runtime}:{llvm}/lib/libstdc++.so.6"
    options = config.environment["ASAN_OPTIONS"] + ":detect_leaks=0"
    python = f"env LD_PRELOAD={preloaded} ASAN_OPTIONS={options} {python}"

# With `--param gpu=CHIP`, `gpu_flags` and %{run-everywhere} use that real GPU.
config.environment["QDIALECT_TEST_GPU"] = lit_config.params.get("gpu", "")
for name in ["QDIALECT_HIP_LIBRARY", "QDIALECT_EMULATED_CHIP", "ROCM_PATH", "HIP_VISIBLE_DEVICES"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.substitutions += [
    ("%python", python),
    ("%{source}", str(source)),
    ("%{build}", str(build)),
    ("%{run-everywhere}", f"{sys.executable} {source}/test/Inputs/run_everywhere.py"),
]
