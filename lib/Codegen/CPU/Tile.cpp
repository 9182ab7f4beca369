//===- Tile.cpp - What register tiles share -------------------------------===//

#include "Tile.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"

using namespace mlir;
using namespace mlir::q;

/// An empty piece of assembly that seems to change `value`.
static Value touch(ImplicitLocOpBuilder &b, Value value, StringRef constraints,
                   bool isOrdered) {
  return b
      .create<LLVM::InlineAsmOp>(
          value.getType(), value, /*asm_string=*/"", constraints, isOrdered,
          /*is_align_stack=*/false, LLVM::TailCallKind::None, nullptr, nullptr)
      .getRes();
}

Size q::makeOpaque(ImplicitLocOpBuilder &b, Size size) {
  if (size.getConstant())
    return size;
  Value bits =
      b.create<arith::IndexCastOp>(b.getI64Type(), size.materialize(b));
  bits = touch(b, bits, "=r,0", /*isOrdered=*/false);
  return {b, b.create<arith::IndexCastOp>(b.getIndexType(), bits).getResult()};
}

Value q::pin(ImplicitLocOpBuilder &b, Value value) {
  return touch(b, value, isa<VectorType>(value.getType()) ? "=v,0" : "=r,0",
               /*isOrdered=*/true);
}

Value q::emitStackBuffer(ImplicitLocOpBuilder &b, int64_t elements, Type type) {
  return b.create<memref::AllocaOp>(MemRefType::get(elements, type),
                                    b.getI64IntegerAttr(kBufferAlignment));
}

Point q::getPointInRow(Kernel &kernel, Value tensor, Size row, Size column,
                       int64_t lanes) {
  SmallVector<Size> shape = kernel.getShape(tensor);
  SmallVector<Size> index = delinearize(row, ArrayRef(shape).drop_back());
  index.push_back(column);
  Point point = Point::along(index, index.size() - 1, lanes);
  point.offset = row * shape.back() + column;
  return point;
}

void q::withColumns(ImplicitLocOpBuilder &b, Size panel, int64_t width,
                    int64_t columns, function_ref<void(Size, int64_t)> body) {
  int64_t wholePanels = columns / width;
  int64_t rest = columns % width;
  auto emitBody = [&](int64_t count) {
    body(panel * width, count);
    return SmallVector<Value>();
  };
  if (rest == 0 || wholePanels == 0)
    emitBody(rest ? rest : width);
  else
    emitIf(
        b, emitLess(b, panel, wholePanels), {}, [&] { return emitBody(width); },
        [&] { return emitBody(rest); });
}

/// The first bytes in the tail after `sums` that are looked up, or null.
static Value findKeys(Value sums) {
  SetVector<Operation *> tail(llvm::from_range, sums.getUsers());
  for (size_t i = 0; i < tail.size(); ++i) {
    auto op = dyn_cast<linalg::GenericOp>(tail[i]);
    if (!op)
      continue;
    // A lookup takes its bytes through a cast.
    auto cast = op.getOperand(0).getDefiningOp<linalg::GenericOp>();
    if (!op.getOps<tensor::ExtractOp>().empty() && tail.contains(cast) &&
        cast.getNumDpsInputs() == 1 &&
        elementTypeOf(cast.getOperand(0)).isInteger(8))
      return cast.getOperand(0);
    tail.insert_range(op->getUsers());
  }
  return nullptr;
}

void q::emitTileTail(Kernel &kernel, Value sums, const FinishedTile &tile) {
  ImplicitLocOpBuilder &b = kernel.builder();
  auto forEachRow = [&](function_ref<void(ElementReader &, Size)> body) {
    // LLVM would keep the tail's scalars in registers, and spill sums instead.
    kernel.withLocalScalars([&] {
      emitLoop(b, 0, tile.rows, 1, [&](Size row) {
        ElementReader reader(kernel,
                             getPointInRow(kernel, kernel.getDestination(),
                                           tile.firstRow + row,
                                           tile.firstColumn, tile.columns));
        Size offset = row * tile.pitch;
        reader.provide(sums, loadLanes(b, tile.buffer, offset, tile.columns));
        body(reader, offset);
      });
    });
  };
  // In one loop, a lookup's many shuffles would all wait for their keys.
  Value keys = tile.bytes ? findKeys(sums) : nullptr;
  if (keys)
    forEachRow([&](ElementReader &reader, Size offset) {
      storeLanes(b, tile.bytes, offset, reader.readAllLanes(keys));
    });
  forEachRow([&](ElementReader &reader, Size offset) {
    if (keys)
      reader.provide(keys, loadLanes(b, tile.bytes, offset, tile.columns));
    reader.write(kernel.getDestination(), reader.read(kernel.getResult()));
  });
}
