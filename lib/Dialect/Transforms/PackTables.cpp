//===- PackTables.cpp - Gathers from packed tables ------------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Support/Packing.h"
#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKTABLESPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Splits each byte into elements of `type`, the lowest bits first.
static Value unpackBytes(GraphBuilder &b, Value bytes, Type type) {
  int64_t bits = type.getIntOrFloatBitWidth();
  SmallVector<Size> shape = b.getShape(bytes);
  SmallVector<Size> split = shape;
  split.push_back(8 / bits);
  Value repeated = b.broadcast(bytes, getOtherAxes({}, rankOf(bytes)), split);
  auto shifts = llvm::map_to_vector(llvm::seq(8 / bits),
                                    [&](int64_t i) { return i * bits; });
  Value amounts =
      b.constant(Tensor::fromInts(ElementType::U8, 8 / bits, shifts));
  Value shifted = b.elementwise(
      ElementwiseKind::ShiftRight,
      {repeated, b.broadcastAlong(amounts, rankOf(bytes), repeated)});
  shape.back() = shape.back() * (8 / bits);
  return b.reshape(b.cast(shifted, type), shape);
}

namespace {
struct PackTables : q::impl::PackTablesPassBase<PackTables> {
  void runOnOperation() override {
    DenseMap<Value, Value> packedTables;
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) -> Value {
      auto gather = dyn_cast<GatherOp>(op);
      Type type = elementTypeOf(op->getResult(0));
      if (!gather || !type.isInteger() || !isStorageOnly(type) ||
          gather.getAxisAttr().getInt() == rankOf(gather.getInput()) - 1)
        return nullptr;
      std::optional<Tensor> table = getConstant(gather.getInput());
      int64_t perByte = 8 / type.getIntOrFloatBitWidth();
      if (!table || table->getShape().back() % perByte != 0)
        return nullptr;

      Value &packed = packedTables[gather.getInput()];
      if (!packed) {
        SmallVector<int64_t> shape(table->getShape());
        shape.back() /= perByte;
        Tensor bytes = Tensor::zeros(ElementType::U8, shape);
        llvm::copy(packElements(*table), bytes.data());
        packed =
            GraphBuilder(gather.getInput().getDefiningOp()).constant(bytes);
      }
      return unpackBytes(b, b.rebuild(gather, packed, elementTypeOf(packed)),
                         type);
    });
  }
};
} // namespace
