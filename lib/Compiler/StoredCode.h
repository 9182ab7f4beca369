//===- StoredCode.h - An entry of the compile cache -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_STOREDCODE_H
#define QDIALECT_LIB_COMPILER_STOREDCODE_H

#include "MachineCode.h"

namespace mlir::q {

// The key names the compiler's build, so no other build reads an entry, and the
// format needs no version.

void writeStoredCode(const MachineCode &code, StringRef key, raw_ostream &os);

/// Returns nothing unless the open file holds, whole, what was written for
/// `key`.
std::optional<MachineCode> readStoredCode(int file, uint64_t fileBytes,
                                          StringRef key);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_STOREDCODE_H
