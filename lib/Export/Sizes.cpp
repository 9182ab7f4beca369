//===- Sizes.cpp - Writes arithmetic on sizes -----------------------------===//

#include "Writer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::q;

Wire q::write(Writer &w, DimOp op) {
  Wire shape = w.addTyped(w.getI64Type(), "Shape", w.get(op.getInput()));
  return w.add("Gather", {shape, w.ints(op.getAxisAttr().getInt())});
}

Wire q::write(Writer &w, FromSizesOp op) {
  return w.sizes(getAsOpFoldResult(op.getSizes()));
}

Wire q::write(Writer &w, ToSizeOp op) {
  Wire list = w.get(op.getInput());
  if (rankOf(op.getInput()) != 1)
    list = w.add("Reshape", {list, w.ints(-1)});
  return w.cast(w.add("Gather", {list, w.ints(op.getPositionAttr().getInt())}),
                w.getI64Type());
}

Wire q::write(Writer &w, IotaOp op) {
  Wire count = w.sizes(
      getMixedValues(op.getStaticSizes(), op.getSizes(), op.getContext()));
  Type type = w.getI64Type();
  return w.add("Range",
               {w.splat(type, 0), w.add("Reshape", {count, w.ints({})}),
                w.splat(type, 1)});
}

static Wire writeComparison(Writer &w, arith::CmpIOp op) {
  auto compare = [&](StringRef opType) {
    return w.addTyped(w.getI1Type(), opType,
                      {w.get(op.getLhs()), w.get(op.getRhs())});
  };
  switch (op.getPredicate()) {
  case arith::CmpIPredicate::eq:
    return compare("Equal");
  case arith::CmpIPredicate::slt:
    return compare("Less");
  case arith::CmpIPredicate::sgt:
    return compare("Greater");
  case arith::CmpIPredicate::sle:
    return compare("LessOrEqual");
  case arith::CmpIPredicate::sge:
    return compare("GreaterOrEqual");
  default:
    return w.refuse(op, "this comparison of sizes has no form in ONNX");
  }
}

Wire q::writeScalarOp(Writer &w, Operation *op) {
  Value result = op->getResult(0);
  Type type = result.getType().isIndex() ? w.getI64Type() : result.getType();
  auto inputs =
      llvm::map_to_vector(op->getOperands(), [&](Value x) { return w.get(x); });
  auto as = [&](StringRef opType) {
    return
        [&, opType](Operation *) { return w.addTyped(type, opType, inputs); };
  };
  // Min and Max take integers only from opset 12.
  auto choose = [&](StringRef opType, StringRef comparison) {
    if (w.opset() >= 12)
      return w.add(opType, inputs);
    return w.addTyped(
        type, "Where",
        {w.addTyped(w.getI1Type(), comparison, inputs), inputs[0], inputs[1]});
  };
  auto refuse = [&](Operation *) {
    return w.refuse(result, "'" + op->getName().getStringRef() +
                                "' has no form in ONNX");
  };
  if (!toElementType(type))
    return refuse(op);
  return llvm::TypeSwitch<Operation *, Wire>(op)
      .Case([&](arith::ConstantOp constant) {
        if (auto real = dyn_cast<FloatAttr>(constant.getValue()))
          return w.splat(type, real.getValueAsDouble(), 1);
        return w.cast(w.ints(*getConstantIntValue(result)), type);
      })
      .Case<arith::AddIOp>(as("Add"))
      .Case<arith::SubIOp>(as("Sub"))
      .Case<arith::MulIOp, arith::MulFOp>(as("Mul"))
      .Case<arith::DivUIOp>(as("Div"))
      .Case<arith::SelectOp>(as("Where"))
      .Case([&](arith::RemUIOp) {
        Wire whole = w.add("Mul", {w.add("Div", inputs), inputs[1]});
        return w.add("Sub", {inputs[0], whole});
      })
      .Case([&](arith::MinSIOp) { return choose("Min", "Less"); })
      .Case([&](arith::MaxSIOp) { return choose("Max", "Greater"); })
      .Case([&](arith::CmpIOp comparison) {
        return writeComparison(w, comparison);
      })
      .Case<arith::IndexCastOp, arith::SIToFPOp, arith::FPToSIOp>(
          [&](Operation *) { return w.cast(inputs.front(), type); })
      .Default(refuse);
}
