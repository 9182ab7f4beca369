//===- Kernel.h - A kernel that awaits its schedule -------------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_KERNEL_H
#define QDIALECT_CODEGEN_COMMON_KERNEL_H

#include "QDialect/Support/Size.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::q {

/// A kernel as `--q-bufferize-calls` leaves it: tensor operations between
/// buffers. A schedule builds loops that write the result, then calls `finish`.
class Kernel {
public:
  /// Null unless `ElementReader` can compute the function's result.
  static std::unique_ptr<Kernel> get(func::FuncOp function);
  /// For a schedule that knows the operations. Null if it has its loops
  /// already.
  static std::unique_ptr<Kernel> getUnchecked(func::FuncOp function);

  /// Starts out at the kernel's end.
  ImplicitLocOpBuilder &builder() { return b; }
  Value getResult() { return store.getSource(); }
  Value getDestination() { return store.getDest(); }

  /// Whether the result is not empty, and needs `sums` only at its own index.
  bool hasTailAfter(Value sums);
  /// The kernel's reduction, if it has just one and the rest is a tail.
  linalg::GenericOp findOnlyReduction();

  // These build at the top of the kernel, and only once.

  /// The sizes of a tensor or a buffer.
  SmallVector<Size> getShape(Value shaped);
  Size getLoopSize(linalg::GenericOp op, unsigned loop);
  /// A buffer's elements along one axis.
  Value flatten(Value buffer);
  /// The element of a buffer of rank 0.
  Value loadScalar(Value buffer);

  /// Builds `body`, for which `loadScalar` loads anew just before it. The
  /// values then hold no register during the code that precedes it in a loop.
  void withLocalScalars(function_ref<void()> body);

  /// Erases the tensor operations.
  LogicalResult finish();

private:
  explicit Kernel(bufferization::MaterializeInDestinationOp store)
      : store(store), b(store.getLoc(), store) {}

  bufferization::MaterializeInDestinationOp store;
  ImplicitLocOpBuilder b;
  DenseMap<Value, SmallVector<Size>> shapes;
  DenseMap<Value, Value> flattened;
  DenseMap<Value, Value> scalars;
  /// If set, scalars are loaded after this operation.
  Operation *scalarAnchor = nullptr;
};

/// The buffer that holds `tensor`, if the kernel does not compute it.
Value getArgumentBuffer(Value tensor);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_KERNEL_H
