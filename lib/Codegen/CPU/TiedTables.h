//===- TiedTables.h - Tables that are also blocked weights ------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_TIEDTABLES_H
#define QDIALECT_LIB_CODEGEN_CPU_TIEDTABLES_H

#include "BlockPanels.h"
#include "QDialect/Support/Tensor.h"

namespace mlir::q {

/// A small decoder's embedding is often the transpose of its last weights, and
/// a large part of the model. This makes the lookup read their panels, so that
/// they are stored once.
class TiedTables {
public:
  explicit TiedTables(ModuleOp module);

  /// Packs the kernel's constants, and redirects the tables that equal them.
  void pack(const BlockPanels &panels, ArrayRef<func::CallOp> calls);

private:
  /// A constant matrix of which one call of a kernel reads single elements.
  struct Table {
    func::CallOp call;
    BlockArgument argument;
    Tensor entries;
  };

  /// Builds one element of the weights from their packed form.
  using Reader = function_ref<Value(ImplicitLocOpBuilder &, Value packed,
                                    Size row, Size column)>;
  void tie(const Tensor &weights, TypedAttr packed, Reader read);

  SmallVector<Table, 0> tables;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_TIEDTABLES_H
