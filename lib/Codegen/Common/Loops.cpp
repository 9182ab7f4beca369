//===- Loops.cpp - Builds loops over sizes --------------------------------===//

#include "QDialect/Codegen/Common/Loops.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

static SmallVector<Value> emitFor(ImplicitLocOpBuilder &b, Size begin, Size end,
                                  int64_t step, ValueRange values,
                                  FoldBody body) {
  if (begin.getConstant() && end.getConstant() &&
      end.getOr(0) - begin.getOr(0) <= step)
    return end.getOr(0) > begin.getOr(0) ? body(begin, values)
                                         : SmallVector<Value>(values);
  Value lower = begin.materialize(b);
  Value upper = end.materialize(b);
  return b
      .create<scf::ForOp>(
          lower, upper, Size(step).materialize(b), values,
          [&](OpBuilder &nested, Location, Value index, ValueRange current) {
            OpBuilder::InsertionGuard guard(b);
            b.restoreInsertionPoint(nested.saveInsertionPoint());
            b.create<scf::YieldOp>(body({b, index}, current));
          })
      .getResults();
}

void q::emitLoop(ImplicitLocOpBuilder &b, Size begin, Size end, int64_t step,
                 function_ref<void(Size)> body) {
  emitFor(b, begin, end, step, {}, [&](Size index, ValueRange) {
    body(index);
    return SmallVector<Value>();
  });
}

void q::emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Size> shape,
                     function_ref<void(ArrayRef<Size>)> body) {
  if (shape.empty())
    return body({});
  emitLoopNest(b, shape.drop_back(), [&](ArrayRef<Size> outer) {
    emitLoop(b, 0, shape.back(), 1, [&](Size last) {
      SmallVector<Size> index(outer);
      index.push_back(last);
      body(index);
    });
  });
}

SmallVector<Value> q::emitFold(ImplicitLocOpBuilder &b, Size count,
                               ValueRange values, FoldBody body) {
  return emitFor(b, 0, count, 1, values, body);
}

SmallVector<Value>
q::emitWhile(ImplicitLocOpBuilder &b, ValueRange values,
             function_ref<Value(ValueRange)> goesOn,
             function_ref<SmallVector<Value>(ValueRange)> body) {
  auto loop =
      b.create<scf::WhileOp>(values.getTypes(), values, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBeforeBody());
  b.create<scf::ConditionOp>(goesOn(loop.getBeforeArguments()),
                             loop.getBeforeArguments());
  b.setInsertionPointToStart(loop.getAfterBody());
  b.create<scf::YieldOp>(body(loop.getAfterArguments()));
  return loop.getResults();
}

void q::emitStrips(ImplicitLocOpBuilder &b, Size begin, Size end, Size extent,
                   int64_t lanes, function_ref<void(Size, int64_t)> body) {
  Size rest = extent % lanes;
  Size wholeEnd = rest == 0 ? end : min(end, extent - rest);
  if (extent.getOr(lanes) >= lanes)
    emitLoop(b, begin, wholeEnd, lanes, [&](Size i) { body(i, lanes); });
  if (rest == 0)
    return;
  int64_t restLanes = rest.getOr(1);
  emitLoop(b, extent - rest, end, restLanes,
           [&](Size i) { body(i, restLanes); });
}

void q::emitTasks(ImplicitLocOpBuilder &b, ArrayRef<Size> shape,
                  function_ref<void(ArrayRef<Size>)> body) {
  auto tasks = b.create<scf::ForallOp>(
      ArrayRef(product(shape).getFoldResult(b)), ValueRange(), std::nullopt);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(tasks.getBody());
  body(delinearize({b, tasks.getInductionVar(0)}, shape));
}

Size q::emitThreadCount(ImplicitLocOpBuilder &b) {
  auto count =
      b.create<UnrealizedConversionCastOp>(b.getIndexType(), ValueRange());
  count->setAttr(kThreadCountAttr, b.getUnitAttr());
  return {b, count.getResult(0)};
}

SmallVector<Value> q::emitIf(ImplicitLocOpBuilder &b, Value condition,
                             TypeRange types, Branch onTrue, Branch onFalse) {
  auto op = b.create<scf::IfOp>(types, condition, /*addThenBlock=*/true,
                                /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (auto [block, branch] : {std::pair(op.thenBlock(), onTrue),
                               std::pair(op.elseBlock(), onFalse)}) {
    b.setInsertionPointToStart(block);
    b.create<scf::YieldOp>(branch());
  }
  return op.getResults();
}

Value q::emitLess(ImplicitLocOpBuilder &b, Size x, Size y) {
  Value lhs = x.materialize(b);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, lhs,
                                       y.materialize(b));
}
