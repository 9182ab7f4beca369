//===- Text.cpp - Names and numbers in tables and JSON --------------------===//

#include "QDialect/Explain/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

#include <cmath>
#include <format>

using namespace mlir;
using namespace mlir::q;

std::string q::toPrintable(StringRef text) {
  if (llvm::sys::unicode::columnWidthUTF8(text) >= 0)
    return text.str();
  std::string printable;
  for (char byte : text)
    printable += llvm::isPrint(byte) ? std::string(1, byte)
                                     : "\\x" + llvm::toHex(StringRef(&byte, 1));
  return printable;
}

llvm::json::Value q::toJSONString(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

llvm::json::Value q::toJSONNumber(double number) {
  return std::isfinite(number) ? llvm::json::Value(number) : nullptr;
}

std::string q::formatElement(const Tensor &tensor, int64_t position) {
  if (tensor.getElementType() == ElementType::U64)
    return std::to_string(tensor.load<uint64_t>(position));
  if (!tensor.isFloat())
    return std::to_string(tensor.getInt(position));
  // The sign of a NaN means nothing, and differs between machines.
  double value = tensor.getFloat(position);
  return std::isnan(value) ? "nan" : std::format("{:g}", value);
}

SmallVector<int64_t> q::getIndex(const Tensor &tensor, int64_t position) {
  SmallVector<int64_t> index;
  for (int64_t stride : getRowMajorStrides(tensor.getShape())) {
    index.push_back(position / stride);
    position %= stride;
  }
  return index;
}

std::string q::formatIndex(const Tensor &tensor, int64_t position) {
  SmallVector<int64_t> index = getIndex(tensor, position);
  return llvm::formatv("[{0}]", llvm::iterator_range(index));
}

void q::printTable(ArrayRef<SmallVector<std::string>> rows, raw_ostream &os) {
  auto measure = [](StringRef cell) {
    return llvm::sys::unicode::columnWidthUTF8(toPrintable(cell));
  };
  SmallVector<int> widths(rows.front().size(), 0);
  for (ArrayRef<std::string> row : rows)
    for (auto [width, cell] : llvm::zip_equal(widths, row))
      width = std::max(width, measure(cell));
  for (ArrayRef<std::string> row : rows) {
    std::string line;
    for (auto [width, cell] : llvm::zip_equal(widths, row))
      line += toPrintable(cell) + std::string(width - measure(cell) + 2, ' ');
    os << StringRef(line).rtrim(' ') << '\n';
  }
}
