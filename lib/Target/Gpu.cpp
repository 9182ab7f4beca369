//===- Gpu.cpp - Facts about GPUs -----------------------------------------===//

#include "QDialect/Target/Gpu.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

static constexpr MatrixInstruction mfma(StringRef type, int64_t laneBytes) {
  return {type, MatrixInstruction::Mfma, laneBytes, 4, 4, 4, 1};
}
static constexpr MatrixInstruction wmma11(StringRef type, int64_t laneBytes) {
  return {type, MatrixInstruction::Wmma, laneBytes, 1, 8, 1, 2};
}
static constexpr MatrixInstruction wmma12(StringRef type, int64_t laneBytes) {
  return {type, MatrixInstruction::Wmma, laneBytes, 2, 8, 8, 1};
}
static constexpr MatrixInstruction perLane(StringRef type,
                                           MatrixInstruction::Unit unit) {
  return {type, unit, 4, 1, 4, 4, 1};
}

static constexpr MatrixInstruction kFloatFma =
    perLane("f32", MatrixInstruction::Fma);

static constexpr MatrixInstruction kCdna2Instructions[] = {
    mfma("i8", 4), mfma("f16", 8), mfma("bf16", 8), mfma("f32", 4)};
static constexpr MatrixInstruction kCdna3Instructions[] = {
    mfma("i8", 8),  mfma("f16", 8),        mfma("bf16", 8),
    mfma("f32", 4), mfma("f8E4M3FNUZ", 8), mfma("f8E5M2FNUZ", 8)};
static constexpr MatrixInstruction kCdna4Instructions[] = {
    mfma("i8", 16), mfma("f16", 16),     mfma("bf16", 16),
    mfma("f32", 4), mfma("f8E4M3FN", 8), mfma("f8E5M2", 8)};
static constexpr MatrixInstruction kRdna2Instructions[] = {
    perLane("i8", MatrixInstruction::Dot), kFloatFma};
static constexpr MatrixInstruction kRdna3Instructions[] = {
    wmma11("i8", 16), wmma11("f16", 32), wmma11("bf16", 32), kFloatFma};
static constexpr MatrixInstruction kRdna4Instructions[] = {
    wmma12("i8", 8), wmma12("f16", 16),     wmma12("bf16", 16),
    kFloatFma,       wmma12("f8E4M3FN", 8), wmma12("f8E5M2", 8)};

static constexpr GpuFamily kCdna2 = {64, 4, kCdna2Instructions};
static constexpr GpuFamily kCdna3 = {64, 4, kCdna3Instructions};
static constexpr GpuFamily kCdna4 = {64, 4, kCdna4Instructions};
static constexpr GpuFamily kRdna2 = {32, 2, kRdna2Instructions};
static constexpr GpuFamily kRdna3 = {32, 2, kRdna3Instructions};
static constexpr GpuFamily kRdna4 = {32, 2, kRdna4Instructions};

static constexpr GpuTarget kChips[] = {
    {"gfx90a", &kCdna2, 110}, {"gfx942", &kCdna3, 304},
    {"gfx950", &kCdna4, 256}, {"gfx1030", &kRdna2, 80},
    {"gfx1100", &kRdna3, 96}, {"gfx1101", &kRdna3, 60},
    {"gfx1151", &kRdna3, 40}, {"gfx1200", &kRdna4, 32},
    {"gfx1201", &kRdna4, 64},
};

llvm::Expected<GpuTarget> GpuTarget::get(StringRef name) {
  for (const GpuTarget &target : kChips)
    if (target.chip == name)
      return target;
  auto names =
      llvm::map_range(kChips, [](const GpuTarget &row) { return row.chip; });
  return llvm::createStringError("unknown chip '" + name +
                                 "'; expected one of " +
                                 llvm::join(names, ", "));
}

FailureOr<GpuTarget> GpuTarget::get(StringRef name, Location location) {
  llvm::Expected<GpuTarget> target = get(name);
  if (!target)
    return emitError(location, toString(target.takeError()));
  return *target;
}

const MatrixInstruction *GpuTarget::findInstruction(StringRef type) const {
  for (const MatrixInstruction &instruction : family->instructions)
    if (instruction.type == type)
      return &instruction;
  return nullptr;
}
