//===- ScheduleBlocks.cpp - Tiles over blocked weights --------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "BlockPanels.h"
#include "Dialects.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Floats.h"
#include "QDialect/Support/Values.h"
#include "Tile.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEBLOCKSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// With fewer rows than a tile has, a task is this many bytes of codes.
static constexpr int64_t kStreamedBytes = 16 << 10;
/// With more, it is this many tiles of rows by this many columns.
static constexpr int64_t kTilesPerTask = 8;
static constexpr int64_t kColumnsPerTask = 192;
/// How far ahead a single row asks for codes, in bytes.
static constexpr int64_t kPrefetchDistance = 2048;

namespace {
/// A tile is a few rows by one panel. It unpacks codes in registers, so they
/// cross the memory bus packed.
class BlockSchedule {
public:
  BlockSchedule(Kernel &kernel, const BlockPanels &panels,
                const VectorIsa &isa);
  bool hasPackedOperands() const;
  void emit();

private:
  /// The rows of one task. Offsets count from its first row.
  struct Rows {
    Size first;
    Size count;
    /// In the dot's element type.
    Value inputs;
    Size start;
    /// For bytes, minus the sum of each block.
    Value sums;
  };
  /// What one block of one panel is multiplied with.
  struct Block {
    const Rows &rows;
    ArrayRef<Size> tileRows;
    Size panel;
    Size index;
  };

  Rows stageRows(Size first, Size count);
  Value makeWords(int64_t bits) const;
  Floats readScales(const Block &block, int64_t vector);
  Floats readZeroPoints(const Block &block, int64_t vector);
  /// Adds `count` words from the block's `first` to sums, row by row. `convert`
  /// turns the codes in a vector of the panel into the dot's operand.
  SmallVector<Value> addWords(const Block &block, Size first, int64_t count,
                              ValueRange sums,
                              function_ref<Value(Value, int64_t)> convert);
  SmallVector<Value> addFloatBlock(const Block &block, ValueRange totals);
  SmallVector<Value> addIntegerBlock(const Block &block, ValueRange totals);
  void emitTile(const Rows &rows, Size panel, Size firstRow, Value spill);

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const BlockPanels &panels;
  const Dot &dot;
  int64_t maxRows;
  Value codes;
  Value scales;
  /// Null unless they are packed.
  Value zeroPoints;
};
} // namespace

BlockSchedule::BlockSchedule(Kernel &kernel, const BlockPanels &panels,
                             const VectorIsa &isa)
    : kernel(kernel), b(kernel.builder()), panels(panels), dot(panels.dot),
      // Unpacking needs registers of its own.
      maxRows(std::min<int64_t>(isa.registers / 2 / panels.vectors, 8)),
      codes(findPacked(panels.getCodes(), panels.getCodesType())),
      scales(findPacked(panels.getScales(),
                        panels.getParametersType(panels.getScales()))),
      zeroPoints(findPacked(panels.getZeroPoints(),
                            panels.getParametersType(panels.getZeroPoints()))) {
}

bool BlockSchedule::hasPackedOperands() const {
  return codes && scales && getArgumentBuffer(panels.getInput());
}

BlockSchedule::Rows BlockSchedule::stageRows(Size first, Size count) {
  Value source = kernel.flatten(getArgumentBuffer(panels.getInput()));
  Rows rows{first, count, source, first * panels.depth, nullptr};
  if (!panels.getInputScales())
    return rows;

  int64_t capacity = kTilesPerTask * maxRows;
  rows.sums = b.create<memref::AllocOp>(
      MemRefType::get(capacity * panels.getBlocks(), b.getF32Type()));
  bool widens = dot.elementType != elementTypeOf(source);
  if (widens) {
    rows.inputs = b.create<memref::AllocOp>(
        MemRefType::get(capacity * panels.depth, dot.elementType));
    rows.start = 0;
  }
  emitLoop(b, 0, count * panels.getBlocks(), 1, [&](Size block) {
    Size offset = block * panels.blockSize;
    Value bytes =
        loadLanes(b, source, first * panels.depth + offset, panels.blockSize);
    if (widens)
      storeLanes(b, rows.inputs, offset,
                 extend(b, bytes, dot.elementType, /*isUnsigned=*/false));
    Value sum = b.create<vector::ReductionOp>(
        vector::CombiningKind::ADD,
        extend(b, bytes, b.getI32Type(), /*isUnsigned=*/false));
    sum = b.create<arith::SIToFPOp>(b.getF32Type(), sum);
    storeLanes(b, rows.sums, block, b.create<arith::NegFOp>(sum));
  });
  return rows;
}

Value BlockSchedule::makeWords(int64_t bits) const {
  return b.create<arith::ConstantOp>(SplatElementsAttr::get(
      VectorType::get(dot.lanes, b.getI32Type()), static_cast<int32_t>(bits)));
}

static Size getParameterOffset(const BlockPanels &panels, Size panel,
                               Size block, int64_t vector) {
  return (panel * panels.getBlocks() + block) * panels.getWidth() +
         vector * panels.dot.lanes;
}

Floats BlockSchedule::readScales(const Block &block, int64_t vector) {
  return {
      b, loadLanes(b, kernel.flatten(scales),
                   getParameterOffset(panels, block.panel, block.index, vector),
                   dot.lanes)};
}

Floats BlockSchedule::readZeroPoints(const Block &block, int64_t vector) {
  Value stored;
  if (zeroPoints) {
    stored =
        loadLanes(b, kernel.flatten(zeroPoints),
                  getParameterOffset(panels, block.panel, block.index, vector),
                  dot.lanes);
  } else {
    Size first = block.panel * panels.getWidth() + vector * dot.lanes;
    LaneIndex columns(
        llvm::map_to_vector<0>(llvm::seq(dot.lanes), [&](int64_t i) {
          return min(first + i, panels.columns - 1);
        }));
    stored =
        ElementReader(kernel, {{block.index, columns}, dot.lanes, std::nullopt})
            .readAllLanes(panels.getZeroPoints());
  }
  Value words = b.create<arith::AddIOp>(
      extend(b, stored, b.getI32Type(), !panels.isSigned),
      makeWords(panels.getBias()));
  return {b, b.create<arith::SIToFPOp>(
                 VectorType::get(dot.lanes, b.getF32Type()), words)};
}

SmallVector<Value>
BlockSchedule::addWords(const Block &block, Size first, int64_t count,
                        ValueRange sums,
                        function_ref<Value(Value, int64_t)> convert) {
  int64_t perWord = panels.getCodesPerWord();
  int64_t mask = 0;
  for (int64_t k : llvm::seq(dot.depth))
    mask |= ((int64_t{1} << panels.bits) - 1) << panels.getShift(k).getOr(0);
  Value flat = kernel.flatten(codes);

  return emitFold(b, count, sums, [&](Size i, ValueRange current) {
    Size word = block.index * (panels.blockSize / perWord) + first + i;
    Size offset =
        (block.panel * (panels.depth / perWord) + word) * panels.getWidth();
    if (block.tileRows.size() == 1)
      b.create<memref::PrefetchOp>(
          flat, (offset + kPrefetchDistance / 4).materialize(b),
          /*isWrite=*/false, /*localityHint=*/3, /*isDataCache=*/true);

    SmallVector<Value> updated(current);
    for (int64_t k = 0; k < perWord; k += dot.depth) {
      auto weights =
          llvm::map_to_vector(llvm::seq(panels.vectors), [&](int64_t v) {
            Value words = b.createOrFold<arith::ShRUIOp>(
                loadLanes(b, flat, offset + v * dot.lanes, dot.lanes),
                makeWords(panels.getShift(k).getOr(0)));
            return convert(
                b.createOrFold<arith::AndIOp>(words, makeWords(mask)), v);
          });
      Value *sum = updated.begin();
      for (Size row : block.tileRows) {
        Value inputs = dot.loadRepeated(b, block.rows.inputs,
                                        block.rows.start + row * panels.depth +
                                            word * perWord + k);
        // The codes are the operand without a sign.
        for (Value unpacked : weights) {
          *sum = dot.addPartial(b, *sum, unpacked, inputs);
          ++sum;
        }
      }
    }
    return updated;
  });
}

SmallVector<Value> BlockSchedule::addFloatBlock(const Block &block,
                                                ValueRange totals) {
  SmallVector<std::pair<Floats, Floats>> parameters;
  for (int64_t vector : llvm::seq(panels.vectors))
    parameters.push_back(
        {readScales(block, vector), readZeroPoints(block, vector)});
  auto dequantize = [&](Value words, int64_t vector) -> Value {
    auto [scale, zeroPoint] = parameters[vector];
    Floats code(b, b.create<arith::SIToFPOp>(dot.getSumsType(), words));
    return (code - zeroPoint) * scale;
  };
  return addWords(block, 0, panels.blockSize / panels.getCodesPerWord(), totals,
                  dequantize);
}

SmallVector<Value> BlockSchedule::addIntegerBlock(const Block &block,
                                                  ValueRange totals) {
  // Half of a run's products share 16 bits: 16 * 15 * 128 fits.
  int64_t run = dot.sumsPairs() ? std::gcd<int64_t>(panels.blockSize, 32)
                                : panels.blockSize;
  int64_t words = run / panels.getCodesPerWord();
  auto addRun = [&](Size i, ValueRange sums) {
    auto partial = llvm::map_to_vector(
        sums, [&](Value sum) { return dot.makePartial(b, sum); });
    partial = addWords(block, i * words, words, partial,
                       [](Value unpacked, int64_t) { return unpacked; });
    for (auto [part, sum] : llvm::zip_equal(partial, sums))
      part = dot.widen(b, sum, part);
    return SmallVector<Value>(partial);
  };
  SmallVector<Value> sums =
      emitFold(b, panels.blockSize / run,
               SmallVector<Value>(totals.size(), makeWords(0)), addRun);

  SmallVector<Value> updated;
  for (Size row : block.tileRows) {
    Floats negatedSum(b, loadLanes(b, block.rows.sums,
                                   row * panels.getBlocks() + block.index, 1));
    Floats inputScale(
        b, ElementReader(kernel,
                         getPointInRow(kernel, panels.getInputScales(),
                                       block.rows.first + row, block.index, 1))
               .read(panels.getInputScales()));
    for (int64_t vector : llvm::seq(panels.vectors)) {
      Floats total(b, totals[updated.size()]);
      Floats sum(b, b.create<arith::SIToFPOp>(Value(total).getType(),
                                              sums[updated.size()]));
      // Whole numbers of this size are exact in floats too.
      sum = multiplyAdd(readZeroPoints(block, vector), negatedSum, sum);
      updated.push_back(
          multiplyAdd(sum, readScales(block, vector) * inputScale, total));
    }
  }
  return updated;
}

void BlockSchedule::emitTile(const Rows &rows, Size panel, Size firstRow,
                             Value spill) {
  auto sumRows = [&](int64_t count) {
    // Rows past the end repeat the last one, so one tile serves every size.
    auto tileRows = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
      return makeOpaque(b, min(firstRow + i, rows.count - 1));
    });
    SmallVector<Value> totals(count * panels.vectors,
                              Floats::splat(b, 0, dot.lanes));
    totals = emitFold(b, panels.getBlocks(), totals,
                      [&](Size index, ValueRange current) {
                        Block block{rows, tileRows, panel, index};
                        return rows.sums ? addIntegerBlock(block, current)
                                         : addFloatBlock(block, current);
                      });
    for (auto [i, total] : llvm::enumerate(totals))
      storeLanes(b, spill, static_cast<int64_t>(i) * dot.lanes, total);
    return SmallVector<Value>();
  };
  emitIf(
      b, emitLess(b, firstRow + 1, rows.count), {},
      [&] { return sumRows(maxRows); }, [&] { return sumRows(1); });

  Size count = makeOpaque(b, min(rows.count - firstRow, maxRows));
  withColumns(b, panel, panels.getWidth(), panels.columns,
              [&](Size column, int64_t lanes) {
                emitTileTail(kernel, panels.op->getResult(0),
                             {spill, panels.getWidth(), rows.first + firstRow,
                              count, column, lanes});
              });
}

void BlockSchedule::emit() {
  SmallVector<Size> shape = kernel.getShape(kernel.getDestination());
  Size allRows = product(ArrayRef(shape).drop_back());
  int64_t taskRows = kTilesPerTask * maxRows;
  int64_t panelBytes = panels.depth * panels.getWidth() * panels.bits / 8;
  Size taskPanels = ifNegative(
      allRows - maxRows, llvm::divideCeilSigned(kStreamedBytes, panelBytes),
      kColumnsPerTask / panels.getWidth());
  emitTasks(
      b, {ceilDiv(allRows, taskRows), ceilDiv(panels.getCount(), taskPanels)},
      [&](ArrayRef<Size> task) {
        Value spill =
            emitStackBuffer(b, maxRows * panels.getWidth(), b.getF32Type());
        Size firstRow = task[0] * taskRows;
        Rows rows = stageRows(firstRow, min(allRows - firstRow, taskRows));
        Size firstPanel = task[1] * taskPanels;
        emitLoop(b, firstPanel, min(firstPanel + taskPanels, panels.getCount()),
                 1, [&](Size panel) {
                   emitLoop(b, 0, rows.count, maxRows, [&](Size row) {
                     emitTile(rows, panel, row, spill);
                   });
                 });
      });
}

namespace {
struct ScheduleBlocks : q::impl::ScheduleBlocksPassBase<ScheduleBlocks> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    std::optional<BlockPanels> panels =
        BlockPanels::find(getOperation(), *cpu->isa);
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    if (!panels || !kernel || !kernel->hasTailAfter(panels->op->getResult(0)))
      return;
    BlockSchedule schedule(*kernel, *panels, *cpu->isa);
    if (!schedule.hasPackedOperands())
      return;
    schedule.emit();
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
