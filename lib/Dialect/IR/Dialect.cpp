//===- Dialect.cpp - The q dialect and its generated code -----------------===//

#include "QDialect/Dialect/IR/Ops.h"

#include "Bytecode.h"
#include "QDialect/Support/SizeAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::q;

#include "QDialect/Dialect/IR/Dialect.cpp.inc"
#include "QDialect/Dialect/IR/Enums.cpp.inc"
#include "QDialect/Dialect/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "QDialect/Dialect/IR/Ops.cpp.inc"

namespace {
struct QInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct QSizeSourceInterface : SizeSourceInterface {
  using SizeSourceInterface::SizeSourceInterface;
  bool givesAxisSize(Operation *op) const final { return isa<DimOp>(op); }
};
} // namespace

/// Binaries that do not share the symbol of a trait's ID match it by its name,
/// which GCC and Clang spell differently. Folding would then never end.
static void checkTraitIDs(MLIRContext *context) {
  OperationName constant(arith::ConstantOp::getOperationName(), context);
  if (constant.isRegistered() && !constant.hasTrait<OpTrait::ConstantLike>())
    llvm::reportFatalUsageError(
        "QDialect and libMLIR disagree on the IDs of traits; the binary that "
        "holds QDialect must export mlir::detail::TypeIDResolver's symbols");
}

void QDialect::initialize() {
  checkTraitIDs(getContext());
  addInterfaces<QInlinerInterface, QSizeSourceInterface>();
  addBytecodeInterface(*this);
  addOperations<
#define GET_OP_LIST
#include "QDialect/Dialect/IR/Ops.cpp.inc"
      >();
}

Operation *QDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                         Type type, Location loc) {
  if (auto elements = dyn_cast<ElementsAttr>(value))
    return builder.create<ConstantOp>(loc, type, elements);
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
