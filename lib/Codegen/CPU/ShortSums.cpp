//===- ShortSums.cpp - Sums small products in 16 bits ---------------------===//

#include "ShortSums.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "Tile.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::q;

using arith::CmpIPredicate;

/// The squares of 16 normal inputs, whose range is the quantizer's, exceed this
/// about once in 500 times.
static constexpr int64_t kUsualInputEnergy = 27'000;
bool ShortSums::suits(const Contraction &contraction, const VectorIsa &isa) {
  // Filling groups up must not undo the gain.
  int64_t filled =
      llvm::divideCeilSigned(contraction.channels, kChannels) * kChannels;
  return isa.sumsBytesInWords() && contraction.factorType.isInteger(8) &&
         contraction.inputIsUnsigned && !contraction.weightsAreUnsigned &&
         3 * filled <= 4 * contraction.channels;
}

static int64_t findEnergy(const Contraction &contraction, const Tensor &weights,
                          int64_t groupChannels) {
  // The weights are `[outer, channel, inner]`.
  int64_t channels = contraction.channels;
  int64_t inner = contraction.isConvolution() ? 1 : contraction.filters;
  SmallVector<int32_t> sums(2 * inner);
  int32_t energy = 0;
  for (int64_t row = 0; row * inner < weights.size(); ++row) {
    int64_t channel = row % channels;
    if (channel % groupChannels == 0)
      llvm::fill(sums, 0);
    int32_t *half = &sums[channel / 2 % 2 * inner];
    const char *values = weights.getBytes().data() + row * inner;
    for (int64_t i = 0; i < inner; ++i) {
      auto weight = static_cast<int8_t>(values[i]);
      energy = std::max(energy, half[i] += weight * weight);
    }
  }
  return energy;
}

SmallVector<int64_t> ShortSums::getEnergy(const Contraction &contraction,
                                          ArrayRef<Tensor> weights) {
  SmallVector<int64_t> energy = {1, 1};
  for (const Tensor &layer : weights)
    for (auto [i, most] : llvm::enumerate(energy))
      most = std::max(most, findEnergy(contraction, layer, kChannels << i));
  return energy;
}

int64_t ShortSums::getInputEnergy(int64_t groups) const {
  int64_t weights = contraction.weightEnergy.size() == 2
                        ? contraction.weightEnergy[groups - 1]
                        : groups * kChannels / 2 * INT8_MIN * INT8_MIN;
  return int64_t{INT16_MAX} * INT16_MAX / std::max<int64_t>(weights, 1);
}

ShortSums::ShortSums(Kernel &kernel, const Contraction &contraction,
                     const Panels &panels, const VectorIsa &isa, Value bytes,
                     Size count)
    : b(kernel.builder()), contraction(contraction), panels(panels),
      pairs(Dot::forPairs(b, isa)), words(Dot::forWords(b, isa)), bytes(bytes) {
  Size capacity(b, bytes.getDefiningOp<memref::AllocOp>().getMixedSizes()[0]);
  auto allocate = [&](int64_t divisor, Type type) -> Value {
    return b.create<memref::AllocOp>((capacity / divisor).getFoldResult(b),
                                     type);
  };
  marks = allocate(kUnit, b.getI16Type());
  denseInputs = {allocate(2, b.getI16Type()), allocate(2, b.getI16Type())};
  denseWeights = b.create<memref::AllocOp>(
      MemRefType::get(panels.getElements(), b.getI16Type()));
  if (Value zeroPoint = contraction.inputZeroPoint) {
    center = ElementReader(kernel, {}).read(zeroPoint);
    if (contraction.channels % (2 * kChannels) == 0 &&
        getInputEnergy(2) >= kUsualInputEnergy)
      span = 2;
    tiers = {span * kSteps};
    corrections = allocate(kUnit, b.getI16Type());
  }
  markGroups(count);
}

void ShortSums::release() {
  for (Value buffer :
       {marks, corrections, denseInputs[0], denseInputs[1], denseWeights})
    if (buffer)
      b.create<memref::DeallocOp>(buffer);
}

Value ShortSums::makeInt(int64_t number) {
  return b.create<arith::ConstantIntOp>(number, /*width=*/32);
}

void ShortSums::emitIfDense(function_ref<void()> body) {
  auto branch = b.create<scf::IfOp>(isDense, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  body();
}

void ShortSums::startPanel(const Weights &weights) {
  int64_t lanes = words.lanes * words.depth;
  emitIfDense([&] {
    emitLoop(b, 0, panels.getTaps() * panels.getSteps(), 1, [&](Size step) {
      Size offset = step * (2 * panels.vectors * lanes);
      for (Value filter : weights(step))
        for (Value half : widenWeights(filter))
          storeLanes(b, denseWeights, std::exchange(offset, offset + lanes),
                     half);
    });
  });
}

void ShortSums::storeWords(Size count) {
  int64_t width = getChunkBytes() / kSteps;
  emitLoop(b, 0, count, width, [&](Size offset) {
    for (auto [buffer, half] : llvm::zip_equal(
             denseInputs, widenInputs(loadLanes(b, bytes, offset, width))))
      storeLanes(b, buffer, offset / 2, half);
  });
}

ShortSums::Words ShortSums::widenInputs(Value elements) {
  elements = reinterpret(b, elements, b.getI8Type());
  // A centered byte may have wrapped around.
  if (center)
    elements =
        b.create<arith::AddIOp>(elements, repeatLike(b, elements, center));
  Value both = reinterpret(b, elements, b.getI16Type());
  Words halves = {b.create<arith::AndIOp>(both, splatLike(b, both, 0xff)),
                  b.create<arith::ShRUIOp>(both, splatLike(b, both, 8))};
  if (center)
    for (Value &half : halves)
      half = b.create<arith::SubIOp>(half, repeatLike(b, half, center));
  return halves;
}

ShortSums::Words ShortSums::widenWeights(Value elements) {
  Value both = reinterpret(b, elements, b.getI16Type());
  if (center)
    both = b.create<arith::XOrIOp>(both, splatLike(b, both, kBias * 0x101));
  Value shift = splatLike(b, both, 8);
  return {b.create<arith::ShRSIOp>(b.create<arith::ShLIOp>(both, shift), shift),
          b.create<arith::ShRSIOp>(both, shift)};
}

SmallVector<Value> ShortSums::addBytes(const Group &group, int64_t steps,
                                       ValueRange sums) {
  auto addSteps = [&](Size run, ValueRange current) {
    SmallVector<Value> partial(current.size(),
                               pairs.makePartial(b, current.front()));
    for (int64_t i : llvm::seq(steps)) {
      Size step = run * steps + i;
      SmallVector<Value> filters = group.weights(step);
      Value *sum = partial.begin();
      for (Size offset : group.offsets) {
        Value inputs =
            pairs.loadRepeated(b, bytes, offset * kUnit + step * pairs.depth);
        for (Value filter : filters) {
          *sum = pin(b, center ? pairs.addPartial(b, *sum, filter, inputs)
                               : pairs.addPartial(b, *sum, inputs, filter));
          ++sum;
        }
      }
    }
    size_t vectors = partial.size() / group.offsets.size();
    for (auto [row, offset] : llvm::enumerate(group.offsets)) {
      Value correction =
          center ? words.loadRepeated(b, corrections, offset) : nullptr;
      for (size_t i : llvm::seq(row * vectors, (row + 1) * vectors)) {
        if (correction)
          partial[i] = b.create<arith::AddIOp>(
              partial[i], reinterpret(b, correction, b.getI16Type()));
        partial[i] = pin(b, pairs.widen(b, current[i], partial[i]));
      }
    }
    return partial;
  };
  return emitFold(b, span * kSteps / steps, sums, addSteps);
}

SmallVector<Value>
ShortSums::addWordStep(ArrayRef<Words> filters,
                       function_ref<Words(size_t row)> getInputs,
                       ValueRange sums) {
  SmallVector<Value> updated;
  for (size_t row : llvm::seq(sums.size() / filters.size())) {
    Words inputs = getInputs(row);
    for (const Words &filter : filters) {
      Value sum = sums[updated.size()];
      for (auto [input, weight] : llvm::zip_equal(inputs, filter))
        sum = words.accumulate(b, sum, input, weight);
      updated.push_back(pin(b, sum));
    }
  }
  return updated;
}

SmallVector<Value> ShortSums::addWords(const Group &group, ValueRange sums) {
  // Broadcast outside, it would take registers from the faster tiers.
  llvm::SaveAndRestore local(center, center ? pin(b, center) : center);
  return emitFold(b, span * kSteps, sums, [&](Size step, ValueRange current) {
    auto filters = llvm::map_to_vector(group.weights(step), [&](Value filter) {
      return widenWeights(filter);
    });
    auto getInputs = [&](size_t row) {
      return widenInputs(pairs.loadRepeated(
          b, bytes, group.offsets[row] * kUnit + step * pairs.depth));
    };
    return addWordStep(filters, getInputs, current);
  });
}

SmallVector<Value> ShortSums::addDenseRun(const Group &first, ValueRange sums) {
  int64_t lanes = words.lanes * words.depth;
  return emitFold(
      b, panels.getSteps(), sums, [&](Size step, ValueRange current) {
        auto filters =
            llvm::map_to_vector(llvm::seq(panels.vectors), [&](int64_t i) {
              Size offset =
                  ((first.firstStep + step) * panels.vectors + i) * 2 * lanes;
              return Words{loadLanes(b, denseWeights, offset, lanes),
                           loadLanes(b, denseWeights, offset + lanes, lanes)};
            });
        auto getInputs = [&](size_t row) {
          Size offset = first.offsets[row] * (kUnit / 2) + step * words.depth;
          return Words{words.loadRepeated(b, denseInputs[0], offset),
                       words.loadRepeated(b, denseInputs[1], offset)};
        };
        return addWordStep(filters, getInputs, current);
      });
}

Value ShortSums::readMark(const Group &group) {
  Value mark = commonMark;
  for (Size offset : group.offsets)
    mark = b.create<arith::OrIOp>(
        mark, b.create<vector::ExtractOp>(
                  words.asLanes(b, loadLanes(b, marks, offset, 2)), 0));
  return mark;
}

Value ShortSums::allows(Value mark, size_t tier) {
  Value bits = b.create<arith::AndIOp>(mark, makeInt(getTierBits(tier)));
  return b.create<arith::CmpIOp>(CmpIPredicate::eq, bits, makeInt(0));
}

/// Takes the first tier from `tier` on that the mark allows, or else words.
SmallVector<Value> ShortSums::addFrom(size_t tier, Value mark,
                                      const Group &group, ValueRange sums) {
  if (tier == tiers.size())
    return addWords(group, sums);
  return emitIf(
      b, allows(mark, tier), sums.getTypes(),
      [&] { return addBytes(group, tiers[tier], sums); },
      [&] { return addFrom(tier + 1, mark, group, sums); });
}

SmallVector<Value> ShortSums::addRun(function_ref<Group(Size)> getGroup,
                                     ValueRange sums) {
  auto addDense = [&] {
    Group first = getGroup(0);
    for (Size &offset : first.offsets)
      offset = makeOpaque(b, offset);
    return addDenseRun(first, sums);
  };
  return emitIf(b, isDense, sums.getTypes(), addDense,
                [&] { return addMarkedRun(getGroup, sums); });
}

SmallVector<Value> ShortSums::addMarkedRun(function_ref<Group(Size)> getGroup,
                                           ValueRange sums) {
  int64_t count = panels.run / kChannels;
  // LLVM would otherwise keep a pointer for each row in each tier.
  auto locate = [&](Size index) {
    Group group = getGroup(index * span);
    for (Size &offset : group.offsets)
      offset = makeOpaque(b, offset);
    return group;
  };
  if (count == span) {
    Group group = locate(0);
    return addFrom(0, readMark(group), group, sums);
  }

  // The state is the next group and the sums. The fastest tier has a loop of
  // its own, so that the others' registers are not in its way.
  auto advance = [&](Size index, SmallVector<Value> updated) {
    updated.insert(updated.begin(), (index + 1).materialize(b));
    return updated;
  };
  auto isInRun = [&](ValueRange state) {
    return emitLess(b, {b, state.front()}, count / span);
  };
  auto goesOnFast = [&](ValueRange state) -> Value {
    Value mark = readMark(locate({b, state.front()}));
    return b.create<arith::AndIOp>(isInRun(state), allows(mark, 0));
  };
  auto addFast = [&](ValueRange state) {
    Size index(b, state.front());
    return advance(index,
                   addBytes(locate(index), tiers.front(), state.drop_front()));
  };
  auto addUpToOther = [&](ValueRange start) {
    SmallVector<Value> state = emitWhile(b, start, goesOnFast, addFast);
    auto addOther = [&] {
      Size index = makeOpaque(b, {b, state.front()});
      Group group = locate(index);
      return advance(index, addFrom(1, readMark(group), group,
                                    ValueRange(state).drop_front()));
    };
    return emitIf(b, isInRun(state), start.getTypes(), addOther,
                  [&] { return state; });
  };
  SmallVector<Value> state =
      emitWhile(b, advance(-1, sums), isInRun, addUpToOther);
  return llvm::to_vector(llvm::drop_begin(state));
}
