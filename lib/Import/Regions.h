//===- Regions.h - Builds loops and branches on tensors ---------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_REGIONS_H
#define QDIALECT_LIB_IMPORT_REGIONS_H

#include "Node.h"

namespace mlir::q {

/// A block that is filled before its operation is built, since that depends on
/// what comes out of it. The builder is in the block until `leave`.
class Draft {
public:
  explicit Draft(Node &node);

  Block &getBlock() const { return *block; }
  Value addArgument(Type type) const;
  /// Whether `size` can be used after the block.
  bool isKnownOutside(Size size) const;
  void leave() const;
  void moveTo(Region &region) const;

  /// Erases all drafts, which must wait for the end of the import.
  static void eraseAll(Operation *function);

private:
  GraphBuilder &b;
  Operation *holder;
  Block *block;
};

/// The only element of an integer or boolean tensor.
Size readSize(Node &node, Value tensor);
/// Whether `size` is not 0, as an `i1`.
Value isNonZero(GraphBuilder &b, Size size);

/// Absent where a size differs between branches or iterations.
using PartialShape = SmallVector<std::optional<Size>>;
RankedTensorType getTensorType(Type element, const PartialShape &shape);
/// Records the sizes of a result or argument, which has no formula.
void setSizes(Node &node, Value tensor, const PartialShape &shape);
/// The same tensor in a `type` that knows more or fewer of its sizes.
Value retype(Node &node, Value tensor, Type type);

/// What one iteration gives.
struct Iteration {
  /// For the next one. Sizes may change, but ranks and types may not.
  SmallVector<Value> state;
  /// Each is stacked with those of the other iterations, on a new first axis.
  SmallVector<Value> entries = {};
  /// The loop ends if this is 0.
  Size continues = 1;
};

/// May be called several times, and must not keep what it builds.
using LoopBody = function_ref<FailureOr<Iteration>(Size i, ValueRange state)>;

/// Runs `body` at most `limit` times, which is not negative. Returns the last
/// state, and then the stacks.
FailureOr<SmallVector<Value>> buildLoop(Node &node, Size limit,
                                        ValueRange initial, LoopBody body);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_REGIONS_H
