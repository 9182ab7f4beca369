//===- PackWeights.cpp - Lays weights out for register tiles --------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Panels.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "TiedTables.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Records that all of a kernel's weights have 7 bits, as a quantizer's reduced
/// range gives them.
static void markSmallWeights(func::FuncOp kernel,
                             ArrayRef<func::CallOp> calls) {
  std::optional<Contraction> contraction = Contraction::find(kernel);
  if (!contraction || !contraction->factorType.isInteger(8) ||
      contraction->weightsAreUnsigned)
    return;
  auto isSmall = [](ElementsAttr constant) {
    return llvm::all_of(Tensor::fromAttr(constant).getBytes(), [](char weight) {
      return std::abs(static_cast<int8_t>(weight)) <= 64;
    });
  };
  SmallVector<ElementsAttr> constants =
      findConstants(contraction->weights, calls);
  if (constants.empty() || !llvm::all_of(constants, isSmall))
    return;
  NamedAttrList attrs(
      contraction->op->getAttrOfType<DictionaryAttr>(kContractionAttr));
  attrs.set("small_weights", UnitAttr::get(kernel.getContext()));
  contraction->op->setAttr(kContractionAttr,
                           attrs.getDictionary(kernel.getContext()));
}

namespace {
struct PackWeights : q::impl::PackWeightsPassBase<PackWeights> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    TiedTables tables(getOperation());
    for (auto &[kernel, calls] : findCalls(getOperation())) {
      markSmallWeights(kernel, calls);
      if (auto panels = BlockPanels::find(kernel, *cpu->isa))
        tables.pack(*panels, calls);
    }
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
