//===- Cpu.h - Whether this CPU can run the model ---------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_LIBRARY_CPU_H
#define QDIALECT_RUNTIME_LIBRARY_CPU_H

namespace qrt {

/// Returns null, or a message that names the features which the CPU lacks.
const char *checkCpu();

} // namespace qrt

#endif // QDIALECT_RUNTIME_LIBRARY_CPU_H
