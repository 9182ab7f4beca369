//===- Cpu.h - Facts about CPUs ---------------------------------*- C++ -*-===//

#ifndef QDIALECT_TARGET_CPU_H
#define QDIALECT_TARGET_CPU_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::q {

/// Intrinsics that round floats to i32, and narrow two registers into one with
/// saturation. Empty if there are none.
struct Packing {
  StringRef round;
  StringRef toWords;
  StringRef toSignedBytes;
  StringRef toUnsignedBytes;
};

/// What code generation needs to know of a family of vector instructions.
struct VectorIsa {
  /// How many 32-bit values fill a register.
  int64_t getLanes() const { return registerBits / 32; }

  /// Whether full bytes are multiplied in pairs, where the input is small.
  bool sumsBytesInWords() const { return byteDot.empty() && !pairDot.empty(); }

  StringRef name;
  /// The LLVM features that a CPU must have, as in "+avx2,+fma".
  StringRef features;
  int64_t registerBits;
  int64_t registers;
  /// An intrinsic that adds four u8 x s8 products to each lane, if any.
  StringRef byteDot;
  /// An intrinsic that sums two i16 x i16 products in each lane, if any.
  StringRef wordDot;
  /// The smallest private cache that the family's members have, in bytes.
  int64_t cacheBytes;
  /// An intrinsic that sums two u8 x s8 products in each 16 bits, if any. It
  /// saturates, so it serves only factors that are known to be small.
  StringRef pairDot = {};
  /// An intrinsic that picks bytes within each 16 of a register, if any.
  StringRef byteShuffle = {};
  /// An intrinsic that adds four s8 x s8 products to each lane, if any.
  StringRef signedByteDot = {};
  /// An intrinsic that adds two bf16 x bf16 products to each lane, if any.
  StringRef halfDot = {};
  Packing packing = {};
};

/// An x86-64 or AArch64 CPU to compile for.
struct CpuTarget {
  /// `name` is "host", an LLVM CPU name, or "aarch64" for the plainest such
  /// CPU.
  static llvm::Expected<CpuTarget> get(StringRef name);

  /// Likewise, reporting an unknown name as a diagnostic.
  static FailureOr<CpuTarget> get(StringRef name, Location location);

  /// The instruction set extensions that code for this CPU may use, by LLVM's
  /// names.
  SmallVector<StringRef> getRequiredFeatures() const;
  /// Whether the host has another architecture.
  bool isForeign() const;
  /// The required extensions that the host lacks.
  SmallVector<StringRef> getFeaturesMissingOnHost() const;

  std::string triple;
  std::string cpu;
  /// Beyond those that `cpu` implies, as in "+avx2,-avx512f".
  std::string features;
  const VectorIsa *isa = nullptr;
  /// Whether instructions convert vectors between f16 and f32.
  bool convertsHalves = false;
  /// An intrinsic that picks bytes from all of two registers, if any.
  StringRef bytePermute = {};
};

} // namespace mlir::q

#endif // QDIALECT_TARGET_CPU_H
