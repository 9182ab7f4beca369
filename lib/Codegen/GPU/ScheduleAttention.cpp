//===- ScheduleAttention.cpp - A team of lanes for each query -------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "Launch.h"
#include "QDialect/Codegen/Common/Attention.h"
#include "QDialect/Target/Gpu.h"

#include <numeric>

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEGPUATTENTIONPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// A team of neighbouring threads shares the depth, so that its loads are
/// contiguous. It passes over its query's keys once, with all in registers.
class QueryTeam {
public:
  QueryTeam(ImplicitLocOpBuilder &b, const Attention &attention,
            int64_t waveSize);
  void emit();

private:
  /// Where each of a member's runs starts.
  SmallVector<Size> getRuns(int64_t depth, Size member) const;
  /// The state is the peak, the total, and the sums for each run of the values.
  SmallVector<Value> addKey(const Query &query, Size member,
                            ArrayRef<Floats> pattern, Size key,
                            ValueRange state);

  ImplicitLocOpBuilder &b;
  const Attention &attention;
  int64_t waveSize;
  int64_t lanes;
  int64_t teamSize;
};
} // namespace

QueryTeam::QueryTeam(ImplicitLocOpBuilder &b, const Attention &attention,
                     int64_t waveSize)
    : b(b), attention(attention), waveSize(waveSize) {
  int64_t common = std::gcd(attention.getDepth(), attention.getValueDepth());
  lanes = chooseLanes(common, 4);
  teamSize = chooseLanes(common / lanes, waveSize);
}

SmallVector<Size> QueryTeam::getRuns(int64_t depth, Size member) const {
  return llvm::map_to_vector(
      llvm::seq(depth / lanes / teamSize),
      [&](int64_t turn) { return (member + turn * teamSize) * lanes; });
}

SmallVector<Value> QueryTeam::addKey(const Query &query, Size member,
                                     ArrayRef<Floats> pattern, Size key,
                                     ValueRange state) {
  Floats products = Floats::splat(b, 0, lanes);
  for (auto [part, run] :
       llvm::zip_equal(pattern, getRuns(attention.getDepth(), member)))
    products =
        multiplyAdd(part, attention.readKey(query, key, run, lanes), products);
  Floats score = products.sum();
  for (int64_t distance = teamSize / 2; distance > 0; distance /= 2)
    score =
        score + Floats(b, b.create<gpu::ShuffleOp>(score, distance, waveSize,
                                                   gpu::ShuffleMode::XOR)
                              .getShuffleResult());

  Floats logit = attention.computeLogit(query, key, score);
  Floats peak = larger(logit, {b, state[0]});
  Floats decay = (Floats(b, state[0]) - peak).decay();
  Floats weight = (logit - peak).decay();
  SmallVector<Value> updated = {peak,
                                multiplyAdd({b, state[1]}, decay, weight)};
  for (Size run : getRuns(attention.getValueDepth(), member)) {
    Floats sums = Floats(b, state[updated.size()]) * decay;
    updated.push_back(
        multiplyAdd(weight, attention.readValue(query, key, run, lanes), sums));
  }
  return updated;
}

void QueryTeam::emit() {
  SmallVector<Size> shape = attention.getQueryShape();
  // A team's threads branch alike, so its shuffles read only running lanes.
  emitThreads(b, product(shape) * teamSize, [&](Size thread) {
    SmallVector<Size> index = delinearize(thread / teamSize, shape);
    Query query{index[0], index[1], index[2]};
    Size member = thread % teamSize;
    auto pattern = llvm::map_to_vector(
        getRuns(attention.getDepth(), member),
        [&](Size run) { return attention.readQuery(query, run, lanes); });

    SmallVector<Size> runs = getRuns(attention.getValueDepth(), member);
    auto [peak, total] = attention.start(query);
    SmallVector<Value> state = {peak, total};
    state.append(runs.size(), Floats::splat(b, 0, lanes));
    auto [begin, end] = attention.getKeys(query);
    state = emitFold(b, end - begin, state, [&](Size i, ValueRange current) {
      return addKey(query, member, pattern, begin + i, current);
    });
    for (auto [run, sums] : llvm::zip_equal(runs, llvm::drop_begin(state, 2)))
      attention.write(query, run, lanes,
                      attention.normalize({b, sums}, {b, state[1]},
                                          emitLess(b, begin, end)));
  });
}

namespace {
struct ScheduleGpuAttention
    : q::impl::ScheduleGpuAttentionPassBase<ScheduleGpuAttention> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<GpuTarget> target = GpuTarget::get(chip, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    std::optional<Attention> attention =
        kernel ? Attention::find(*kernel) : std::nullopt;
    if (!attention)
      return;
    QueryTeam(kernel->builder(), *attention, target->family->waveSize).emit();
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
