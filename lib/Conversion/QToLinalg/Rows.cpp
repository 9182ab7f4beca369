//===- Rows.cpp - Loops that fill a result in place -----------------------===//

#include "Rows.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

Value q::fillRows(Lowering &b, Size count, Step step) {
  Value empty =
      b.create<tensor::EmptyOp>(b.getResultSizes(), b.getElementType());
  Value result = repeat(b, 0, count, empty, step);
  result.getDefiningOp()->setAttr(kRowsAttr, b.getUnitAttr());
  return result;
}

Value q::repeat(Lowering &b, Size begin, Size end, Value tensor, Step step) {
  Value lower = begin.materialize(b);
  Value upper = end.materialize(b);
  auto loop =
      b.create<scf::ForOp>(lower, upper, Size(1).materialize(b), tensor);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  b.create<scf::YieldOp>(
      step({b, loop.getInductionVar()}, loop.getRegionIterArg(0)));
  return loop.getResult(0);
}

Value q::changeIf(Lowering &b, Value condition, Value tensor,
                  function_ref<Value()> change) {
  auto branch =
      b.create<scf::IfOp>(tensor.getType(), condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  b.create<scf::YieldOp>(change());
  b.setInsertionPointToStart(branch.elseBlock());
  b.create<scf::YieldOp>(tensor);
  return branch.getResult(0);
}

static SmallVector<Value> materializeAll(Lowering &b, ArrayRef<Size> index) {
  return llvm::map_to_vector(index, [&](Size i) { return i.materialize(b); });
}

Value q::readElement(Lowering &b, Value tensor, ArrayRef<Size> index) {
  return b.create<tensor::ExtractOp>(tensor, materializeAll(b, index));
}

Value q::writeElement(Lowering &b, Value tensor, ArrayRef<Size> index,
                      Value element) {
  return b.create<tensor::InsertOp>(element, tensor, materializeAll(b, index));
}
