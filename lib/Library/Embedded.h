//===- Embedded.h - Files that are built into the compiler ------*- C++ -*-===//

#ifndef QDIALECT_LIB_LIBRARY_EMBEDDED_H
#define QDIALECT_LIB_LIBRARY_EMBEDDED_H

#include <string_view>

namespace mlir::q::embedded {

// The runtime as bitcode, or nothing if the build had no headers for it.
std::string_view getX86Runtime();
std::string_view getAArch64Runtime();

/// The text of the runtime's Model.h.
std::string_view getModelHeader();

} // namespace mlir::q::embedded

#endif // QDIALECT_LIB_LIBRARY_EMBEDDED_H
