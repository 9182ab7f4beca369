//===- GpuEmulator.h - Finds the stand-in for HIP ---------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_GPUEMULATOR_H
#define QDIALECT_COMPILER_GPUEMULATOR_H

#include "QDialect/HipEmulator.h"
#include "QDialect/Runtime.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace mlir::q {

/// Makes `context` run on the emulator, which is in `../lib` from the running
/// program, or `../../lib` from the Python module. A process emulates one chip
/// at a time.
llvm::Error useGpuEmulator(QrtContext *context, StringRef chip);
/// Likewise for a context of a compiled library: returns the path for its
/// `useHipLibrary`.
llvm::Expected<std::string> loadGpuEmulator(StringRef chip);

/// Over all runs so far. Zeros if the emulator has not been used.
HipEmulatorCounters getGpuEmulatorCounters();

} // namespace mlir::q

#endif // QDIALECT_COMPILER_GPUEMULATOR_H
