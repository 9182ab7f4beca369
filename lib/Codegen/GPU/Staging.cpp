//===- Staging.cpp - Moves inputs through shared memory -------------------===//

#include "Staging.h"

#include "QDialect/Support/Values.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kTilePixels = MatrixInstruction::kPixels;

Value q::asWords(ImplicitLocOpBuilder &b, Value value) {
  if (!isa<VectorType>(value.getType()))
    value = b.create<vector::BroadcastOp>(VectorType::get(1, value.getType()),
                                          value);
  auto type = cast<VectorType>(value.getType());
  int64_t words = type.getNumElements() * type.getElementTypeBitWidth() / 32;
  return b.createOrFold<vector::BitCastOp>(
      VectorType::get(words, b.getI32Type()), value);
}

MemRefType Stager::getSharedType(const Tiling &tiling, MLIRContext *context) {
  return MemRefType::get(
      2 * tiling.getBlockPixels() * tiling.stepPieces,
      VectorType::get(kPieceBytes / 4, IntegerType::get(context, 32)),
      AffineMap(),
      gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup));
}

Stager::Stager(Kernel &kernel, const Contraction &contraction,
               const Tiling &tiling, const Thread &thread, Size group,
               Size firstPixel, Size lastPixel)
    : kernel(kernel), b(kernel.builder()), contraction(contraction),
      tiling(tiling), shared(thread.shared), group(group),
      ownPiece(thread.index % tiling.stepPieces) {
  SmallVector<Size> shape = kernel.getShape(kernel.getDestination());
  shape.pop_back();
  // Neighbouring threads take neighbouring pieces, so their loads coalesce.
  for (int64_t i : llvm::seq(tiling.getStagedPieces())) {
    Pixel &pixel = pixels.emplace_back();
    pixel.inBlock = thread.index / tiling.stepPieces +
                    i * (tiling.getThreads() / tiling.stepPieces);
    pixel.number = min(firstPixel + pixel.inBlock, lastPixel);
    pixel.corner = delinearize(pixel.number, shape);
    for (auto [axis, stride] : llvm::enumerate(contraction.strides))
      pixel.corner[axis + 1] = pixel.corner[axis + 1] * stride;
  }
}

Value Stager::loadRun(const Pixel &pixel, Size depth) {
  // Beyond the depth the weights are zeros, so any integer will do there.
  bool mayOverrun =
      tiling.depth % (tiling.stepPieces * tiling.getPieceElements()) != 0;
  auto tapShape = llvm::to_vector_of<Size>(contraction.window);
  tapShape.push_back(contraction.channels);
  SmallVector<Size> tap = delinearize(
      mayOverrun ? min(depth, tiling.depth - tiling.inputLanes) : depth,
      tapShape);

  SmallVector<Size> index = pixel.corner;
  for (auto [axis, dilation] : llvm::enumerate(contraction.dilations))
    index[axis + 1] = index[axis + 1] + tap[axis] * dilation;
  index.push_back(group * contraction.channels + tap.back());
  Point point = Point::along(index, index.size() - 1, tiling.inputLanes);
  if (contraction.isPointwise())
    point.offset = pixel.number * (contraction.groups * contraction.channels) +
                   index.back();
  Value run = ElementReader(kernel, point).readAllLanes(contraction.input);
  if (!mayOverrun || contraction.factorType.isInteger())
    return run;
  Value zero = b.create<arith::ConstantOp>(b.getZeroAttr(run.getType()));
  return b.create<arith::SelectOp>(emitLess(b, depth, tiling.depth), run, zero);
}

Value Stager::loadPiece(const Pixel &pixel, Size firstDepth) {
  if (tiling.inputLanes == tiling.getPieceElements())
    return asWords(b, loadRun(pixel, firstDepth));
  SmallVector<Value> parts;
  for (int64_t i = 0; i < tiling.getPieceElements(); i += tiling.inputLanes) {
    Value run = loadRun(pixel, firstDepth + i);
    if (tiling.inputLanes * tiling.elementBytes >= 4)
      run = asWords(b, run);
    if (!isa<VectorType>(run.getType()))
      parts.push_back(run);
    else
      for (int64_t lane : llvm::seq(shapeOf(run).front()))
        parts.push_back(b.createOrFold<vector::ExtractOp>(run, lane));
  }
  return asWords(
      b,
      b.create<vector::FromElementsOp>(
          VectorType::get(std::ssize(parts), parts.front().getType()), parts));
}

SmallVector<Value> Stager::load(Size step) {
  Size firstDepth =
      (step * tiling.stepPieces + ownPiece) * tiling.getPieceElements();
  return llvm::map_to_vector(
      pixels, [&](const Pixel &pixel) { return loadPiece(pixel, firstDepth); });
}

/// The banks hold eight pieces side by side, and serve eight lanes at a time.
/// Those read one piece of eight pixels, which this order keeps together. They
/// write several pieces of a pixel, which the exclusive or sends to different
/// banks.
Value Stager::getSlot(Size step, Size tile, Size pixelInTile, Size piece) {
  Size twist = piece * std::max<int64_t>(8 / tiling.stepPieces, 1) % 8;
  Value lane = pixelInTile.materialize(b);
  Size twisted(b, b.createOrFold<arith::XOrIOp>(lane, twist.materialize(b)));
  Size inTile = piece * kTilePixels + twisted;
  return (inTile + step % 2 * (tiling.getBlockPixels() * tiling.stepPieces) +
          tile * (kTilePixels * tiling.stepPieces))
      .materialize(b);
}

void Stager::store(Size step, ValueRange pieces) {
  for (auto [pixel, piece] : llvm::zip_equal(pixels, pieces))
    b.create<memref::StoreOp>(piece, shared,
                              getSlot(step, pixel.inBlock / kTilePixels,
                                      pixel.inBlock % kTilePixels, ownPiece));
}

Value Stager::read(Size step, Size tile, Size pixelInTile, Size piece) {
  return b.create<memref::LoadOp>(shared,
                                  getSlot(step, tile, pixelInTile, piece));
}
