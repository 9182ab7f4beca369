//===- Text.h - Names and numbers in tables and JSON ------------*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_TEXT_H
#define QDIALECT_EXPLAIN_TEXT_H

#include "QDialect/Support/Tensor.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {

/// Spells the bytes that would upset a terminal or a table as `\xNN`.
std::string toPrintable(StringRef text);

/// A JSON string, even for bytes that are not UTF-8.
llvm::json::Value toJSONString(StringRef text);
/// A JSON number, or null for one that is not finite.
llvm::json::Value toJSONNumber(double number);

std::string formatElement(const Tensor &tensor, int64_t position);
/// The index of the element at a position in row-major order.
SmallVector<int64_t> getIndex(const Tensor &tensor, int64_t position);
/// Likewise, as in "[0, 3, 1]".
std::string formatIndex(const Tensor &tensor, int64_t position);

/// Prints rows, the first of which is the heading, in aligned columns.
void printTable(ArrayRef<SmallVector<std::string>> rows, raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_TEXT_H
