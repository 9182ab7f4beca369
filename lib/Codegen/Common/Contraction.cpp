//===- Contraction.cpp - The geometry of a kernel's contraction -----------===//

#include "QDialect/Codegen/Common/Contraction.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::q;

bool Contraction::isPointwise() const {
  return llvm::all_of(llvm::concat<const int64_t>(window, strides),
                      [](int64_t amount) { return amount == 1; });
}

std::optional<Contraction> Contraction::find(func::FuncOp kernel) {
  std::optional<Contraction> found = findCentered(kernel);
  return found && !found->inputZeroPoint ? found : std::nullopt;
}

std::optional<Contraction> Contraction::findCentered(func::FuncOp kernel) {
  auto generics = kernel.getOps<linalg::GenericOp>();
  auto marked = llvm::find_if(generics, [](linalg::GenericOp op) {
    return op->hasAttr(kContractionAttr);
  });
  if (marked == generics.end())
    return std::nullopt;

  Contraction found;
  found.op = *marked;
  found.input = found.op.getOperand(0);
  found.weights = found.op.getOperand(1);
  auto isZeroExtended = [&](unsigned operand) {
    return llvm::any_of(found.op.getBody()->getArgument(operand).getUsers(),
                        llvm::IsaPred<arith::ExtUIOp>);
  };
  auto attrs = found.op->getAttrOfType<DictionaryAttr>(kContractionAttr);
  auto narrowFloat = attrs.getAs<TypeAttr>("type");
  found.factorType =
      narrowFloat ? narrowFloat.getValue() : elementTypeOf(found.input);
  found.inputIsUnsigned = !narrowFloat && isZeroExtended(0);
  found.weightsAreUnsigned = !narrowFloat && isZeroExtended(1);
  found.weightsAreSmall = attrs.contains("small_weights");
  if (found.op.getNumDpsInputs() > 2)
    found.inputZeroPoint = found.op.getOperand(2);
  if (auto energy = attrs.getAs<DenseI64ArrayAttr>("weight_energy"))
    found.weightEnergy = energy;

  ArrayRef<int64_t> shape = shapeOf(found.weights);
  if (auto groups = attrs.getAs<IntegerAttr>("groups")) {
    found.groups = groups.getInt();
    found.filters = shape.front();
    found.channels = shape.back();
    found.window = shape.drop_front().drop_back();
    found.strides = attrs.getAs<DenseI64ArrayAttr>("strides");
    found.dilations = attrs.getAs<DenseI64ArrayAttr>("dilations");
  } else {
    found.batchRank = std::ssize(shape) - 2;
    found.channels = shape[found.batchRank];
    found.filters = shape.back();
  }
  // A dynamic size is negative.
  if (llvm::any_of(shape.drop_front(found.batchRank),
                   [](int64_t size) { return size <= 0; }))
    return std::nullopt;
  return found;
}
