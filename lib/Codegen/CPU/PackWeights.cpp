//===- PackWeights.cpp - Lays weights out for register tiles --------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Panels.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "ShortSums.h"
#include "TiedTables.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Records what holds for the weights of all of a kernel's calls.
static void describeWeights(func::FuncOp kernel, ArrayRef<func::CallOp> calls,
                            const VectorIsa &isa) {
  std::optional<Contraction> contraction = Contraction::findCentered(kernel);
  if (!contraction || !contraction->factorType.isInteger(8) ||
      contraction->weightsAreUnsigned || !isa.sumsBytesInWords())
    return;
  auto constants = llvm::map_to_vector(
      findConstants(contraction->weights, calls), &Tensor::fromAttr);
  if (constants.empty())
    return;
  Builder b(kernel);
  NamedAttrList attrs(
      contraction->op->getAttrOfType<DictionaryAttr>(kContractionAttr));
  // A quantizer's reduced range gives weights of 7 bits.
  auto isSmall = [](const Tensor &weights) {
    return llvm::all_of(weights.getBytes(), [](char weight) {
      return std::abs(static_cast<int8_t>(weight)) <= 64;
    });
  };
  if (llvm::all_of(constants, isSmall))
    attrs.set("small_weights", b.getUnitAttr());
  if (contraction->inputZeroPoint) {
    attrs.set("weight_energy", b.getDenseI64ArrayAttr(ShortSums::getEnergy(
                                   *contraction, constants)));
  }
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
      describeWeights(kernel, calls, *cpu->isa);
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
                              panels->getPackingMap(contraction),
                              /*inverse=*/{},
                              panels->getWeightBias(contraction)};
        });
  }
};
} // namespace
