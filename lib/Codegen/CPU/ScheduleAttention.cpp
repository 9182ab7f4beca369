//===- ScheduleAttention.cpp - Attention without a score matrix -----------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Attention.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"
#include "Tile.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEATTENTIONPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The keys whose logits a task holds at one time.
static constexpr int64_t kKeysPerBlock = 96;
/// The rows of a register tile, which is two registers wide.
static constexpr int64_t kTileRows = 6;

namespace {
/// Gives each lane a query of its own. Both products are then register tiles
/// that broadcast single keys and values, wherever those lie, and the softmax
/// never crosses lanes.
class QueryTile {
public:
  /// Builds the tile's buffers. Lanes from `count` on repeat the last query.
  QueryTile(ImplicitLocOpBuilder &b, const Attention &attention,
            const Query &first, Size count, int64_t lanes);
  void emit();

private:
  Floats load(Value buffer, Size row) const {
    return {b, loadLanes(b, buffer, row * lanes, lanes)};
  }
  void store(Value buffer, Size row, Floats values) const {
    storeLanes(b, buffer, row * lanes, values);
  }
  Value toLanes(ArrayRef<Size> keys) const;
  Value isBelow(Value x, Value y) const {
    return b.create<arith::CmpIOp>(arith::CmpIPredicate::slt, x, y);
  }

  std::pair<Size, Size> findKeys();
  void computeScores(Size firstKey, Size keys);
  RunningSoftmax computeWeights(Size firstKey, Size keys,
                                RunningSoftmax before);
  void addValues(Size firstKey, Size keys, Floats decay);
  void writeResults(Floats total);

  ImplicitLocOpBuilder &b;
  const Attention &attention;
  Query first;
  Query all;
  Size count;
  int64_t lanes;
  /// Each lane's limits.
  Value begins;
  Value ends;
  /// A row of lanes for each depth, for each key of a block, and for each
  /// depth.
  Value queries;
  Value weights;
  Value sums;
};
} // namespace

static Value allocateFloats(ImplicitLocOpBuilder &b, int64_t count) {
  return b.create<memref::AllocOp>(MemRefType::get(count, b.getF32Type()));
}

/// Folds `addBlock(first, count, state)` over blocks of the keys.
static SmallVector<Value> foldKeyBlocks(
    ImplicitLocOpBuilder &b, Size begin, Size end, ValueRange state,
    function_ref<SmallVector<Value>(Size, Size, ValueRange)> addBlock) {
  return emitFold(b, ceilDiv(end - begin, kKeysPerBlock), state,
                  [&](Size block, ValueRange current) {
                    Size first = begin + block * kKeysPerBlock;
                    Size count = makeOpaque(b, min(end - first, kKeysPerBlock));
                    return addBlock(first, count, current);
                  });
}

QueryTile::QueryTile(ImplicitLocOpBuilder &b, const Attention &attention,
                     const Query &first, Size count, int64_t lanes)
    : b(b), attention(attention), first(first), all(first), count(count),
      lanes(lanes), queries(allocateFloats(b, attention.getDepth() * lanes)),
      weights(allocateFloats(b, kKeysPerBlock * lanes)),
      sums(allocateFloats(b, attention.getValueDepth() * lanes)) {
  all.lanes = lanes;
  all.position =
      LaneIndex(llvm::map_to_vector<0>(llvm::seq(lanes), [&](int64_t lane) {
        return first.position.first + min(lane, count - 1);
      }));
}

Value QueryTile::toLanes(ArrayRef<Size> keys) const {
  auto words = llvm::map_to_vector(keys, [&](Size key) -> Value {
    return b.create<arith::IndexCastOp>(b.getI32Type(), key.materialize(b));
  });
  auto type = VectorType::get(lanes, b.getI32Type());
  if (words.size() == 1)
    return b.create<vector::BroadcastOp>(type, words.front());
  return b.create<vector::FromElementsOp>(type, words);
}

/// The keys that any lane sees.
std::pair<Size, Size> QueryTile::findKeys() {
  auto [begin, end] = attention.getKeys(first);
  SmallVector<Size> eachBegin = {begin};
  SmallVector<Size> eachEnd = {end};
  for (int64_t lane = 1; attention.hasLimits() && lane < lanes; ++lane) {
    auto [ownBegin, ownEnd] =
        attention.getKeys({first.batch, all.position.get(lane), first.head});
    begin = min(begin, eachBegin.emplace_back(ownBegin));
    end = max(end, eachEnd.emplace_back(ownEnd));
  }
  begins = toLanes(eachBegin);
  ends = toLanes(eachEnd);
  return {makeOpaque(b, begin), makeOpaque(b, end)};
}

void QueryTile::computeScores(Size firstKey, Size keys) {
  emitLoop(b, 0, keys, kTileRows, [&](Size row) {
    auto tileKeys = llvm::map_to_vector(llvm::seq(kTileRows), [&](int64_t i) {
      return makeOpaque(b, firstKey + min(row + i, keys - 1));
    });
    auto addDepth = [&](Size depth, ValueRange current) {
      Floats query = load(queries, depth);
      SmallVector<Value> updated;
      for (auto [key, score] : llvm::zip_equal(tileKeys, current))
        updated.push_back(multiplyAdd(attention.readKey(first, key, depth),
                                      query, {b, score}));
      return updated;
    };
    SmallVector<Value> scores(kTileRows, Floats::splat(b, 0, lanes));
    scores = emitFold(b, attention.getDepth(), scores, addDepth);
    for (int64_t i : llvm::seq(kTileRows))
      store(weights, row + i, {b, scores[i]});
  });
}

RunningSoftmax QueryTile::computeWeights(Size firstKey, Size keys,
                                         RunningSoftmax before) {
  auto addLogit = [&](Size row, ValueRange peak) -> SmallVector<Value> {
    Floats logit =
        attention.computeLogit(all, firstKey + row, load(weights, row));
    if (attention.hasLimits()) {
      Value key = toLanes(firstKey + row);
      Floats unseen = Floats::splat(b, -HUGE_VAL);
      logit = select(isBelow(key, begins), unseen, logit);
      logit = select(isBelow(key, ends), logit, unseen);
    }
    store(weights, row, logit);
    return {larger(logit, {b, peak.front()})};
  };
  Floats peak(b, emitFold(b, keys, Value(before.peak), addLogit).front());

  auto addWeight = [&](Size row, ValueRange total) -> SmallVector<Value> {
    Floats weight = (load(weights, row) - peak).decay();
    store(weights, row, weight);
    return {Floats(b, total.front()) + weight};
  };
  Value zeros = Floats::splat(b, 0, lanes);
  return {peak, {b, emitFold(b, keys, zeros, addWeight).front()}};
}

void QueryTile::addValues(Size firstKey, Size keys, Floats decay) {
  int64_t depths = attention.getValueDepth();
  emitStrips(b, 0, depths, depths, kTileRows, [&](Size depth, int64_t rows) {
    auto addKey = [&](Size row, ValueRange current) {
      Floats weight = load(weights, row);
      SmallVector<Value> updated;
      for (int64_t i : llvm::seq(rows))
        updated.push_back(
            multiplyAdd(attention.readValue(first, firstKey + row, depth + i),
                        weight, {b, current[i]}));
      return updated;
    };
    SmallVector<Value> tile;
    for (int64_t i : llvm::seq(rows))
      tile.push_back(load(sums, depth + i) * decay);
    tile = emitFold(b, keys, tile, addKey);
    for (int64_t i : llvm::seq(rows))
      store(sums, depth + i, {b, tile[i]});
  });
}

void QueryTile::writeResults(Floats total) {
  int64_t depths = attention.getValueDepth();
  Value hasKeys = isBelow(begins, ends);
  emitLoop(b, 0, depths, 1, [&](Size depth) {
    store(sums, depth, attention.normalize(load(sums, depth), total, hasKeys));
  });
  emitLoop(b, 0, count, 1, [&](Size lane) {
    emitStrips(b, 0, depths, depths, lanes, [&](Size depth, int64_t run) {
      auto column = llvm::map_to_vector(llvm::seq(run), [&](int64_t i) {
        return loadLanes(b, sums, (depth + i) * lanes + lane, 1);
      });
      Value results = run == 1
                          ? column.front()
                          : b.create<vector::FromElementsOp>(
                                VectorType::get(run, b.getF32Type()), column);
      attention.write({first.batch, first.position.first + lane, first.head},
                      depth, run, {b, results});
    });
  });
}

void QueryTile::emit() {
  emitLoop(b, 0, attention.getDepth(), 1, [&](Size depth) {
    store(queries, depth, attention.readQuery(all, depth));
  });
  emitLoop(b, 0, attention.getValueDepth(), 1,
           [&](Size depth) { store(sums, depth, Floats::splat(b, 0, lanes)); });
  auto [begin, end] = findKeys();
  auto addBlock = [&](Size firstKey, Size keys,
                      ValueRange state) -> SmallVector<Value> {
    RunningSoftmax before{{b, state[0]}, {b, state[1]}};
    computeScores(firstKey, keys);
    RunningSoftmax block = computeWeights(firstKey, keys, before);
    Floats decay = (before.peak - block.peak).decay();
    addValues(firstKey, keys, decay);
    return {block.peak, multiplyAdd(before.total, decay, block.total)};
  };
  auto [peak, total] = attention.start(all);
  writeResults(
      {b, foldKeyBlocks(b, begin, end, {peak, total}, addBlock).back()});
}

/// One query, as in decoding. Lanes follow the depth.
static void emitSingleQuery(ImplicitLocOpBuilder &b, const Attention &attention,
                            const Query &query, int64_t lanes) {
  int64_t depth = attention.getDepth();
  int64_t valueDepth = attention.getValueDepth();
  Value weights = allocateFloats(b, kKeysPerBlock + lanes);
  Floats pattern = attention.readQuery(query, 0, depth);

  auto addBlock = [&](Size firstKey, Size keys,
                      ValueRange state) -> SmallVector<Value> {
    auto addLogit = [&](Size i, ValueRange peak) -> SmallVector<Value> {
      Floats score =
          (pattern * attention.readKey(query, firstKey + i, 0, depth)).sum();
      Floats logit = attention.computeLogit(query, firstKey + i, score);
      storeLanes(b, weights, i, logit);
      return {larger(logit, {b, peak.front()})};
    };
    Floats peak(b, emitFold(b, keys, state[0], addLogit).front());
    storeLanes(b, weights, keys, Floats::splat(b, -HUGE_VAL, lanes));
    emitLoop(b, 0, keys, lanes, [&](Size i) {
      storeLanes(b, weights, i,
                 (Floats(b, loadLanes(b, weights, i, lanes)) - peak).decay());
    });

    auto addValue = [&](Size i, ValueRange sums) -> SmallVector<Value> {
      Floats weight(b, loadLanes(b, weights, i, 1));
      Floats value = attention.readValue(query, firstKey + i, 0, valueDepth);
      return {Floats(b, sums[0]) + weight,
              multiplyAdd(weight, value, {b, sums[1]})};
    };
    Floats decay = (Floats(b, state[0]) - peak).decay();
    SmallVector<Value> sums = {Floats(b, state[1]) * decay,
                               Floats(b, state[2]) * decay};
    sums = emitFold(b, keys, sums, addValue);
    return {peak, sums[0], sums[1]};
  };

  auto [begin, end] = attention.getKeys(query);
  auto [peak, total] = attention.start(query);
  SmallVector<Value> state = foldKeyBlocks(
      b, begin, end, {peak, total, Floats::splat(b, 0, valueDepth)}, addBlock);
  attention.write(query, 0, valueDepth,
                  attention.normalize({b, state[2]}, {b, state[1]},
                                      emitLess(b, begin, end)));
}

static void scheduleAttention(ImplicitLocOpBuilder &b,
                              const Attention &attention, int64_t lanes) {
  SmallVector<Size> shape = attention.getQueryShape();
  auto [batch, queries, heads] = std::tuple(shape[0], shape[1], shape[2]);
  // What would leave a tile nearly empty goes one by one.
  Size rest = queries % lanes;
  Size singles = ifNegative(rest - lanes / 4, rest, 0);
  Size tiled = queries - singles;
  if (tiled != 0)
    emitTasks(b, {batch, heads, ceilDiv(tiled, lanes)},
              [&](ArrayRef<Size> task) {
                Size first = task[2] * lanes;
                QueryTile(b, attention, {task[0], first, task[1]},
                          makeOpaque(b, min(tiled - first, lanes)), lanes)
                    .emit();
              });
  if (singles != 0)
    emitTasks(b, {batch, heads, singles}, [&](ArrayRef<Size> task) {
      emitSingleQuery(b, attention, {task[0], tiled + task[2], task[1]}, lanes);
    });
}

namespace {
struct ScheduleAttention
    : q::impl::ScheduleAttentionPassBase<ScheduleAttention> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    std::optional<Attention> attention =
        kernel ? Attention::find(*kernel) : std::nullopt;
    if (!attention)
      return;
    scheduleAttention(kernel->builder(), *attention, 2 * cpu->isa->getLanes());
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
