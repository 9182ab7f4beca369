# RUN: %python %s %{build}/lib/libQDialectHipEmulator.so
"""What a GPU would get wrong in silence is an error, which says where and why."""

import sys

import numpy as np
from emulated_gpu import CHIPS, Gpu, compile_kernels, fails

for chip in CHIPS:
    print(chip)
    gpu = Gpu(sys.argv[1], chip)
    with fails(200, r"(?s)'unknown' at 0x\w+: v_sin_f32.*: unknown instruction\n.*modifier 'div'"):
        gpu.load(compile_kernels("faults.c", chip, "-DUNKNOWN"))
    with fails(200, r"kernel 'spill' uses scratch memory \(40\d bytes a lane\)"):
        gpu.load(compile_kernels("faults.c", chip, "-DSCRATCH"))
    gpu.load(compile_kernels("faults.c", chip))

    data = np.zeros(128, np.uint32)
    gpu.run("load", 1, 64, data, 64)
    where = r"kernel 'load' at 0x\w+: global_load_\w+ v.*: wave 0 of workgroup 0: "
    with fails(719, where + "reads 4 bytes at offset 512, outside an allocation of 512 bytes"):
        gpu.run("load", 1, 32, data, 97)
    with fails(719, "writes 4 bytes at offset -4, outside an allocation"):
        gpu.run("store", 1, 32, data, -1)
    with fails(719, "writes 4 bytes at 0x0, outside every allocation"):
        gpu.run("store", 1, 32, 0, 0)
    with fails(719, "s_load.*reads 4 bytes at offset 512"):
        gpu.run("scalarLoad", 1, 1, data, 128, data)
    with fails(719, "traps"):
        gpu.run("trap", 1, 1)

    with fails(719, "writes 4 bytes at LDS address 512, outside the workgroup's 512 bytes"):
        gpu.run("localStore", 1, 128, 1)
    gpu.run("localStore", 1, 128, 1, lds=4)
    gpu.run("stale", 1, 128, data)
    with fails(719, "workgroup 1: reads LDS address 0, which the workgroup has not written"):
        gpu.run("stale", 2, 128, data)

    # A race is found whichever wave runs first, and needs two waves and a write.
    for first, second in [(0, 64), (64, 0)]:
        gpu.run("race", 2, 128, first, second, 0, 0)
        for writes in (1, 2, 3):
            gpu.run("race", 2, 128, first, second, writes, 1)
            gpu.run("race", 2, 128, first, first + 1, writes, 0)
            with fails(719, r"LDS race: \w+ address 20, which wave 0 \w+ with no barrier between"):
                gpu.run("race", 2, 128, first, second, writes, 0)
    if chip not in ("gfx1100", "gfx1201"):  # There LLVM waits before every barrier.
        with fails(719, "reaches a barrier without waiting for its LDS write"):
            gpu.run("unfenced", 1, 128, data)

    gpu.run("fresh", 1, 128, data)
    assert np.isnan(data.view(np.float32)).all()

with fails(200, "has waves of 64 lanes, expected 32"):
    gpu.load(compile_kernels("faults.c", chip, "-mwavefrontsize64"))
with fails(200, "does not round to nearest with subnormals"):
    gpu.load(compile_kernels("faults.c", chip, "-fdenormal-fp-math=preserve-sign"))
