//===- PackWeights.cpp - Lays weights out for register tiles --------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Panels.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
struct PackWeights : q::impl::PackWeightsPassBase<PackWeights> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    packWeights(
        getOperation(),
        [&](const Contraction &contraction) -> std::optional<WeightLayout> {
          std::optional<Panels> panels = Panels::choose(contraction, *cpu->isa);
          if (!panels)
            return std::nullopt;
          return WeightLayout{panels->getPackedType(contraction),
                              panels->getPackingMap(contraction)};
        });
  }
};
} // namespace
