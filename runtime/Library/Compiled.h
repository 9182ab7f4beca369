//===- Compiled.h - What the compiler adds to this code ---------*- C++ -*-===//
//
// This folder and the runtime are linked into each library, as bitcode.
// lib/Library/ModelTable.cpp defines the names below.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_RUNTIME_LIBRARY_COMPILED_H
#define QDIALECT_RUNTIME_LIBRARY_COMPILED_H

#include "QDialect/Model.h"
#include "QDialect/Runtime.h"

extern "C" {

/// The CPU has the feature if a word of its description, under `mask`, is at
/// least `least`.
struct QrtFeature {
  const char *name;
  /// The operands of `cpuid`. On AArch64, `leaf` is the key for `getauxval`.
  uint64_t leaf;
  uint64_t subleaf;
  /// EAX, EBX, ECX or EDX, from 0.
  uint64_t word;
  uint64_t mask;
  uint64_t least;
  /// The registers that the operating system must save, as bits of XCR0.
  uint64_t state;
};

extern const QrtModel qrtModel;
/// What the model's code needs. The last has no name.
extern const QrtFeature qrtFeatures[];
extern const char qrtWeights[];
extern const int32_t qrtRunsOnGpu;
QrtEntry qrtEntry;
}

#endif // QDIALECT_RUNTIME_LIBRARY_COMPILED_H
