//===- Buffers.cpp - Sizes and views of buffers ---------------------------===//

#include "QDialect/Codegen/Common/Buffers.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::q;

SmallVector<Size> q::getBufferShape(ImplicitLocOpBuilder &b, Value buffer) {
  return toSizes(b, memref::getMixedSizes(b, b.getLoc(), buffer));
}

Value q::reshapeBuffer(ImplicitLocOpBuilder &b, Value buffer, MemRefType type,
                       ArrayRef<Size> shape) {
  SmallVector<OpFoldResult> sizes = getMixedValues(
      type.getShape(), getDynamicSizes(b, type, shape), b.getContext());
  auto strides = llvm::map_to_vector(llvm::seq(shape.size()), [&](size_t axis) {
    return product(shape.drop_front(axis + 1)).getFoldResult(b);
  });
  return b.create<memref::ReinterpretCastOp>(type, buffer, b.getIndexAttr(0),
                                             sizes, strides);
}

MemRefType q::getBufferType(Type tensor) {
  auto shaped = cast<ShapedType>(tensor);
  return MemRefType::get(shaped.getShape(), shaped.getElementType());
}

bool q::isCache(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto function =
      argument ? dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp())
               : nullptr;
  return function && function.getArgAttr(argument.getArgNumber(), kCacheAttr);
}

/// A loop over rows keeps the shape that it starts with.
static LogicalResult skipRowLoop(tensor::DimOp op, PatternRewriter &rewriter) {
  auto loop = op.getSource().getDefiningOp<scf::ForOp>();
  if (!loop || !loop->hasAttr(kRowsAttr))
    return rewriter.notifyMatchFailure(op, "not the result of such a loop");
  rewriter.modifyOpInPlace(
      op, [&] { op.getSourceMutable().assign(loop.getInitArgs().front()); });
  return success();
}

LogicalResult q::resolveTensorSizes(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  bufferization::ToTensorOp::getCanonicalizationPatterns(patterns,
                                                         function.getContext());
  patterns.add(skipRowLoop);
  return applyPatternsGreedily(function, std::move(patterns));
}
