//===- DeviceCode.h - Shows the code of a GPU's kernels ---------*- C++ -*-===//

#ifndef QDIALECT_CONVERSION_DEVICECODE_H
#define QDIALECT_CONVERSION_DEVICECODE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/Error.h"

namespace mlir::q {

/// Prints what `--q-emit-code-object` would make of a module in ROCDL, as
/// assembly or else as optimized LLVM IR.
llvm::Error printDeviceCode(gpu::GPUModuleOp module, bool asAssembly,
                            raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_CONVERSION_DEVICECODE_H
