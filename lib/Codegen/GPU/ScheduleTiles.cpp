//===- ScheduleTiles.cpp - Contractions as workgroup tiles ----------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "Staging.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULETILESPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Builds the code of one thread of a tiled contraction.
class WaveSchedule {
public:
  WaveSchedule(Kernel &kernel, const Contraction &contraction,
               const Tiling &tiling, Value packedWeights)
      : kernel(kernel), b(kernel.builder()), contraction(contraction),
        tiling(tiling), instruction(*tiling.instruction),
        weights(kernel.flatten(packedWeights)),
        shape(kernel.getShape(kernel.getDestination())),
        pixels(product(
            ArrayRef(shape).drop_front(contraction.batchRank).drop_back())),
        blocksDown(ceilDiv(pixels, tiling.getBlockPixels())) {}

  void emit();

private:
  void emitThread(const Thread &thread, ArrayRef<Size> block);
  SmallVector<Value> loadWeightChunk(Size chunk);
  /// Empty unless weights are loaded a step ahead.
  SmallVector<Value> preloadWeights(Size step);
  Value takeWords(ValueRange pieces, int64_t first, int64_t count);
  Value multiply(ValueRange filterPieces, ValueRange inputPieces, Value sums);
  void addChunk(Stager &stager, Size step, Size chunk, ValueRange filters,
                MutableArrayRef<Value> sums);
  void addStep(Stager &stager, Size step, ValueRange preloaded,
               MutableArrayRef<Value> sums);
  void emitResults(Size matrix, Size group, Size firstPixel, Size firstFilter,
                   ArrayRef<Value> sums);

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Tiling &tiling;
  const MatrixInstruction &instruction;
  Value weights;
  SmallVector<Size> shape;
  /// Of one matrix.
  Size pixels;
  Size blocksDown;

  // Of the thread.
  Size laneInGroup;
  Size laneGroup;
  Size firstTile;
  /// The wave's first chunk in the packed weights.
  Size firstChunk;
};
} // namespace

SmallVector<Value> WaveSchedule::loadWeightChunk(Size chunk) {
  bool shares = instruction.sharesOperands();
  int64_t run = tiling.getRunPieces() * tiling.getPieceElements();
  int64_t tileElements =
      instruction.depthGroups * tiling.getTileFilters() * run;
  Size firstRun =
      shares ? laneGroup % instruction.depthGroups * tiling.getTileFilters() +
                   laneInGroup
             : laneGroup * instruction.results;
  Size start = firstRun * run +
               (firstChunk + chunk) * (tiling.tilesAcross * tileElements);
  int64_t perTile = tiling.getWeightPieces() / tiling.tilesAcross;
  return llvm::map_to_vector(
      llvm::seq(tiling.getWeightPieces()), [&](int64_t i) {
        Size offset = start + (i / perTile * tileElements +
                               i % perTile * tiling.getPieceElements());
        return asWords(
            b, loadLanes(b, weights, offset, tiling.getPieceElements()));
      });
}

SmallVector<Value> WaveSchedule::preloadWeights(Size step) {
  SmallVector<Value> pieces;
  if (instruction.sharesOperands())
    for (int64_t chunk : llvm::seq(tiling.getStepChunks()))
      pieces.append(loadWeightChunk(step * tiling.getStepChunks() + chunk));
  return pieces;
}

/// `count` words from `first` on, of one or two pieces.
Value WaveSchedule::takeWords(ValueRange pieces, int64_t first, int64_t count) {
  return b.createOrFold<vector::ShuffleOp>(
      pieces.front(), pieces.back(),
      llvm::to_vector(llvm::seq(first, first + count)));
}

/// Adds the products of one run to the sums of one tile.
Value WaveSchedule::multiply(ValueRange filterPieces, ValueRange inputPieces,
                             Value sums) {
  int64_t count = instruction.laneBytes / 4;
  for (int64_t word = 0; word < 4 * tiling.getRunPieces(); word += count) {
    Value filters;
    if (instruction.sharesOperands()) {
      filters = takeWords(filterPieces, word, count);
    } else {
      auto words = llvm::map_to_vector(filterPieces, [&](Value piece) {
        return b.createOrFold<vector::ExtractOp>(piece, word);
      });
      filters = b.create<vector::FromElementsOp>(
          VectorType::get(instruction.results, b.getI32Type()), words);
    }
    Value inputs = takeWords(inputPieces, word, count);
    sums = b.create<func::CallOp>((kMultiplyPrefix + instruction.type).str(),
                                  sums.getType(),
                                  ValueRange{filters, inputs, sums})
               .getResult(0);
  }
  return sums;
}

void WaveSchedule::addChunk(Stager &stager, Size step, Size chunk,
                            ValueRange filters, MutableArrayRef<Value> sums) {
  int64_t perTile = tiling.getWeightPieces() / tiling.tilesAcross;
  Size run =
      chunk * instruction.depthGroups + laneGroup % instruction.depthGroups;
  for (int64_t down : llvm::seq(tiling.tilesDown)) {
    auto inputs =
        llvm::map_to_vector(llvm::seq(tiling.getRunPieces()), [&](int64_t i) {
          return stager.read(step, firstTile + down, laneInGroup,
                             run * tiling.getRunPieces() + i);
        });
    for (int64_t across : llvm::seq(tiling.tilesAcross)) {
      Value &tile = sums[down * tiling.tilesAcross + across];
      tile = multiply(filters.slice(across * perTile, perTile), inputs, tile);
    }
  }
}

void WaveSchedule::addStep(Stager &stager, Size step, ValueRange preloaded,
                           MutableArrayRef<Value> sums) {
  int64_t chunks = tiling.getStepChunks();
  int64_t pieces = tiling.getWeightPieces();
  if (instruction.sharesOperands()) {
    for (int64_t chunk : llvm::seq(chunks))
      addChunk(stager, step, chunk, preloaded.slice(chunk * pieces, pieces),
               sums);
    return;
  }
  // Lanes that work alone take so many instructions that one chunk fills a
  // loop.
  int64_t tiles = tiling.tilesDown * tiling.tilesAcross;
  auto body = [&](Size chunk, ValueRange current) {
    SmallVector<Value> next(current);
    addChunk(stager, step, chunk, loadWeightChunk(step * chunks + chunk), next);
    return next;
  };
  llvm::copy(emitFold(b, chunks, ValueRange(sums.take_front(tiles)), body),
             sums.begin());
}

void WaveSchedule::emitResults(Size matrix, Size group, Size firstPixel,
                               Size firstFilter, ArrayRef<Value> sums) {
  int64_t lanes = chooseLanes(tiling.filters,
                              std::min<int64_t>(tiling.getLaneFilters(), 16));
  int64_t paddedFilters =
      tiling.getBlocksAcross() * tiling.wavesAcross * tiling.getWaveFilters();
  auto emitRun = [&](Size pixel, ArrayRef<Value> row, int64_t first) {
    auto values =
        llvm::map_to_vector(llvm::seq(first, first + lanes), [&](int64_t i) {
          return b.createOrFold<vector::ExtractOp>(row[i / instruction.results],
                                                   i % instruction.results);
        });
    Value run =
        lanes == 1
            ? values.front()
            : b.create<vector::FromElementsOp>(
                  VectorType::get(lanes, values.front().getType()), values);
    Size number = matrix * pixels + pixel;
    SmallVector<Size> index = delinearize(number, ArrayRef(shape).drop_back());
    index.push_back(group * tiling.filters + firstFilter + first);
    Point point = Point::along(index, index.size() - 1, lanes);
    point.offset = number * contraction.filters + index.back();
    emitTail(kernel, point, contraction.op->getResult(0), run);
  };

  for (int64_t down : llvm::seq(tiling.tilesDown)) {
    Size pixel = firstPixel + (firstTile + down) * MatrixInstruction::kPixels +
                 laneInGroup;
    emitIfBelow(b, pixel, pixels, blocksDown * tiling.getBlockPixels(), [&] {
      for (int64_t first = 0; first < tiling.getLaneFilters(); first += lanes)
        emitIfBelow(b, firstFilter + first, tiling.filters, paddedFilters, [&] {
          emitRun(pixel, sums.drop_front(down * tiling.tilesAcross), first);
        });
    });
  }
}

void WaveSchedule::emitThread(const Thread &thread, ArrayRef<Size> block) {
  auto [matrix, group] = std::pair(block[0], block[1]);
  Size firstPixel = block[2] * tiling.getBlockPixels();
  SmallVector<Size> place = delinearize(
      thread.index, {tiling.wavesDown, tiling.wavesAcross,
                     tiling.getLaneGroups(), MatrixInstruction::kPixels});
  firstTile = place[0] * tiling.tilesDown;
  Size column = block[3] * tiling.wavesAcross + place[1];
  laneGroup = place[2];
  laneInGroup = place[3];
  firstChunk = ((matrix * contraction.groups + group) *
                    (tiling.getBlocksAcross() * tiling.wavesAcross) +
                column) *
               (tiling.getSteps() * tiling.getStepChunks());

  Stager stager(kernel, contraction, tiling, thread, group,
                matrix * pixels + firstPixel, (matrix + 1) * pixels - 1);
  int64_t tiles = tiling.tilesDown * tiling.tilesAcross;
  auto sumsType = VectorType::get(instruction.results,
                                  elementTypeOf(contraction.op->getResult(0)));
  SmallVector<Value> state(
      tiles, b.create<arith::ConstantOp>(b.getZeroAttr(sumsType)));
  state.append(preloadWeights(0));
  stager.store(0, stager.load(0));

  // A step's barrier also shows that every wave has left the buffer that the
  // next step is stored to.
  int64_t last = tiling.getSteps() - 1;
  state = emitFold(b, last, state, [&](Size step, ValueRange current) {
    b.create<gpu::BarrierOp>();
    SmallVector<Value> nextInputs = stager.load(step + 1);
    SmallVector<Value> next(current.take_front(tiles));
    next.append(preloadWeights(step + 1));
    addStep(stager, step, current.drop_front(tiles), next);
    stager.store(step + 1, nextInputs);
    return next;
  });
  b.create<gpu::BarrierOp>();
  addStep(stager, last, ArrayRef(state).drop_front(tiles), state);
  emitResults(matrix, group, firstPixel,
              column * tiling.getWaveFilters() +
                  laneGroup * tiling.getLaneFilters(),
              state);
}

void WaveSchedule::emit() {
  SmallVector<Size> grid = {
      product(ArrayRef(shape).take_front(contraction.batchRank)),
      contraction.groups, blocksDown, tiling.getBlocksAcross()};
  emitLaunch(b, product(grid), tiling.getThreads(),
             Stager::getSharedType(tiling, b.getContext()),
             [&](const Thread &thread) {
               emitThread(thread, delinearize(thread.block, grid));
             });
}

/// Declares the functions that stand for matrix instructions.
static void declareCallees(func::FuncOp kernel, SymbolTable &symbols) {
  kernel.walk([&](func::CallOp call) {
    if (symbols.lookup(call.getCallee()))
      return;
    auto callee = func::FuncOp::create(call.getLoc(), call.getCallee(),
                                       call.getCalleeType());
    callee.setPrivate();
    symbols.insert(callee);
  });
}

static LogicalResult scheduleTiles(func::FuncOp function,
                                   const GpuTarget &target,
                                   SymbolTable &symbols) {
  std::optional<Contraction> contraction = Contraction::find(function);
  std::unique_ptr<Kernel> kernel = Kernel::get(function);
  if (!contraction || !kernel ||
      !kernel->hasTailAfter(contraction->op.getResult(0)))
    return success();
  std::optional<Tiling> tiling = Tiling::choose(*contraction, target);
  Value weights = tiling
                      ? findPackedWeights(*contraction,
                                          tiling->getLayout(*contraction).type)
                      : nullptr;
  if (!weights)
    return success();
  WaveSchedule(*kernel, *contraction, *tiling, weights).emit();
  declareCallees(function, symbols);
  return kernel->finish();
}

namespace {
struct ScheduleTiles : q::impl::ScheduleTilesPassBase<ScheduleTiles> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<GpuTarget> target = GpuTarget::get(chip, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    SymbolTable symbols(getOperation());
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (failed(scheduleTiles(function, *target, symbols)))
        return signalPassFailure();
  }
};
} // namespace
