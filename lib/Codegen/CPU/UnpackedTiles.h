//===- UnpackedTiles.h - Products of unknown sizes --------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_UNPACKEDTILES_H
#define QDIALECT_LIB_CODEGEN_CPU_UNPACKEDTILES_H

#include "QDialect/Codegen/Common/Kernel.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {

/// Builds register tiles for a product whose second factor cannot be packed,
/// since its size is not known. Returns whether the kernel is one.
bool scheduleUnpacked(Kernel &kernel, const VectorIsa &isa);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_UNPACKEDTILES_H
