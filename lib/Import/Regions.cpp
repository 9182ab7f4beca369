//===- Regions.cpp - Drafts of blocks, and what passes through them -------===//

#include "Regions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

Draft::Draft(Node &node)
    : b(node.builder()), holder(b.create<scf::ExecuteRegionOp>(TypeRange())),
      block(b.createBlock(&holder->getRegion(0))) {}

Value Draft::addArgument(Type type) const {
  return block->addArgument(type, holder->getLoc());
}

bool Draft::isKnownOutside(Size size) const {
  return size.getConstant() || size.materialize(b).getParentBlock() != block;
}

void Draft::leave() const { b.setInsertionPointToEnd(holder->getBlock()); }

void Draft::moveTo(Region &region) const {
  region.takeBody(holder->getRegion(0));
}

void Draft::eraseAll(Operation *function) {
  function->walk([](scf::ExecuteRegionOp holder) { holder.erase(); });
}

Size q::readSize(Node &node, Value tensor) {
  // If what was built is faulty, that is found again when the rule returns.
  std::optional<SmallVector<Size>> sizes = node.readSizes(tensor);
  return sizes ? sizes->front() : 0;
}

Value q::isNonZero(GraphBuilder &b, Size size) {
  Value number = size.materialize(b);
  return b.create<arith::CmpIOp>(arith::CmpIPredicate::ne, number,
                                 Size(0).materialize(b));
}

RankedTensorType q::getTensorType(Type element, const PartialShape &shape) {
  return RankedTensorType::get(
      llvm::map_to_vector(shape,
                          [](std::optional<Size> size) {
                            return size ? size->getOr(ShapedType::kDynamic)
                                        : ShapedType::kDynamic;
                          }),
      element);
}

void q::setSizes(Node &node, Value tensor, const PartialShape &shape) {
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size)
      node.state().sizes.setDim(tensor, static_cast<int64_t>(axis), *size);
}

Value q::retype(Node &node, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  GraphBuilder &b = node.builder();
  auto shaped = cast<ShapedType>(type);
  if (shaped.hasStaticShape())
    return b.reshape(tensor, llvm::to_vector_of<Size>(shaped.getShape()));
  return b.create<ReshapeOp>(type, tensor,
                             getDynamicSizes(b, shaped, node.sizesOf(tensor)),
                             shaped.getShape());
}
