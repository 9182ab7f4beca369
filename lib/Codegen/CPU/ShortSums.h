//===- ShortSums.h - Sums small products in 16 bits -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_SHORTSUMS_H
#define QDIALECT_LIB_CODEGEN_CPU_SHORTSUMS_H

#include "Panels.h"
#include "QDialect/Codegen/Common/Kernel.h"
#include "QDialect/Support/Tensor.h"

namespace mlir::q {

/// Exact sums from an instruction that saturates.
///
/// Without VNNI, the quickest multiply adds two u8 x s8 products into 16 bits.
/// Any bytes may overflow those, but a network's activations are mostly small.
/// So a task marks each group of channels in its input with the number of steps
/// that cannot overflow with any of the weights, and a tile widens its sums
/// after that many. A group with no such step is multiplied as words.
///
/// The input is the unsigned factor, bounded by its sum. One with a zero point
/// is centered to become the signed factor, and the weights get a bias. Then
/// the bound is Cauchy and Schwarz's, and sums wrap around until the bias's
/// part is taken out.
class ShortSums {
public:
  /// In a group. Where the weights leave room, two groups are taken as one.
  static constexpr int64_t kChannels = 16;
  static constexpr int64_t kSteps = kChannels / 4;
  static constexpr int64_t kBias = 128;
  /// Groups are named by their offset in runs of this many bytes. That is also
  /// their offset in words among the marks, so one register addresses both.
  static constexpr int64_t kUnit = kChannels / 2;

  static bool suits(const Contraction &contraction, const VectorIsa &isa);
  /// `Contraction::weightEnergy`, for any of `weights`.
  static SmallVector<int64_t> getEnergy(const Contraction &contraction,
                                        ArrayRef<Tensor> weights);

  /// Builds the marks for the first `count` of a task's `bytes`, and centers
  /// those. Four registers beyond them must be readable.
  ShortSums(Kernel &kernel, const Contraction &contraction,
            const Panels &panels, const VectorIsa &isa, Value bytes,
            Size count);

  /// Loads a step's registers of weights.
  using Weights = std::function<SmallVector<Value>(Size step)>;
  /// Must precede a panel's tiles.
  void startPanel(const Weights &weights);

  /// One group of a tile's run.
  struct Group {
    /// For each row.
    SmallVector<Size> offsets;
    /// Within the panel.
    Size firstStep;
    /// Counts steps from that one.
    Weights weights;
  };
  /// Adds a run to a tile's sums, which go row by row.
  SmallVector<Value> addRun(function_ref<Group(Size)> getGroup,
                            ValueRange sums);
  void release();

private:
  /// Nonzero where a group cannot take each tier.
  SmallVector<Value> checkUnsigned(Size offset);
  Value checkCentered(Size offset);
  void markGroups(Size count);
  void storeWords(Size count);

  /// The even and the odd bytes, as words.
  using Words = std::array<Value, 2>;
  Words widenInputs(Value elements);
  Words widenWeights(Value elements);
  SmallVector<Value> addBytes(const Group &group, int64_t steps,
                              ValueRange sums);
  SmallVector<Value> addWords(const Group &group, ValueRange sums);
  SmallVector<Value> addWordStep(ArrayRef<Words> filters,
                                 function_ref<Words(size_t row)> getInputs,
                                 ValueRange sums);
  SmallVector<Value> addDenseRun(const Group &first, ValueRange sums);
  SmallVector<Value> addMarkedRun(function_ref<Group(Size)> getGroup,
                                  ValueRange sums);
  void emitIfDense(function_ref<void()> body);
  Value readMark(const Group &group);
  Value allows(Value mark, size_t tier);
  SmallVector<Value> addFrom(size_t tier, Value mark, const Group &group,
                             ValueRange sums);

  template <typename OpTy>
  Value sumGroups(ArrayRef<Value> steps);
  Value sumPairs(Value unsignedBytes, Value signedBytes);
  Value makeInt(int64_t number);
  /// The most that the squares of a sum's centered inputs may come to.
  int64_t getInputEnergy(int64_t groups) const;
  /// Each half of a mark has the bit for its own sum.
  static int64_t getTierBits(size_t tier) { return int64_t{0x10001} << tier; }
  int64_t getChunkBytes() const { return kSteps * pairs.lanes * pairs.depth; }

  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Panels &panels;
  Dot pairs;
  Dot words;
  /// A scalar, or null.
  Value center;
  /// The groups that are taken as one.
  int64_t span = 1;
  /// The steps that each tier sums in 16 bits, from the fastest tier on.
  SmallVector<int64_t> tiers = {4, 2, 1};

  Value bytes;
  /// For each group, a bit for each tier that it rules out.
  Value marks;
  /// For each centered group, minus the bias's part in its two sums.
  Value corrections;
  /// The tiers that too many groups rule out, so that a branch for each would
  /// cost more than it saves.
  Value commonMark;
  /// Whether that is all tiers. Only then are the input and the current panel
  /// stored as words.
  Value isDense;
  Words denseInputs;
  Value denseWeights;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_SHORTSUMS_H
