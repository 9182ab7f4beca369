//===- PackWeights.cpp - Lays weights out for waves -----------------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "Nibbles.h"
#include "Tiling.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKGPUWEIGHTSPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
struct PackGpuWeights : q::impl::PackGpuWeightsPassBase<PackGpuWeights> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<GpuTarget> target = GpuTarget::get(chip, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    packNibbles(getOperation());
    packWeights(getOperation(), [&](const Contraction &contraction) {
      std::optional<Tiling> tiling = Tiling::choose(contraction, *target);
      return tiling ? tiling->getLayout(contraction)
                    : getDepthwiseLayout(contraction);
    });
  }
};
} // namespace
