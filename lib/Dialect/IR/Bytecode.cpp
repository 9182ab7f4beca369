//===- Bytecode.cpp - The version of stored operations --------------------===//
//
// Bytecode has an operation's operands by position, its properties in the order
// of their names, and enums as numbers. So almost any change to an operation
// needs a new version, which test/Embedding/bytecode.py insists on.
//
//===----------------------------------------------------------------------===//

#include "Bytecode.h"

#include "mlir/Bytecode/BytecodeImplementation.h"

using namespace mlir;

/// A file without a version has the encoding of version 1.
static constexpr uint64_t kBytecodeVersion = 1;

namespace {
struct StoredVersion : DialectVersion {
  explicit StoredVersion(uint64_t number) : number(number) {}
  uint64_t number;
};

struct QBytecodeInterface : BytecodeDialectInterface {
  explicit QBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kBytecodeVersion);
  }

  /// Runs before any operation is read, so a newer one is never misread.
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t number = 0;
    if (failed(reader.readVarInt(number)))
      return nullptr;
    if (number <= kBytecodeVersion)
      return std::make_unique<StoredVersion>(number);
    reader.emitError() << "expected bytecode of the q dialect up to version "
                       << kBytecodeVersion << ", got " << number
                       << "; reading it needs a newer QDialect";
    return nullptr;
  }

  /// Rewrites the operations of older versions, before they are verified. MLIR
  /// skips this for a file without a version, so an operation whose properties
  /// or meaning change must ask for the version in its `readProperties`.
  LogicalResult upgradeFromVersion(Operation *,
                                   const DialectVersion &) const final {
    static_assert(kBytecodeVersion == 1, "upgrade the older versions here");
    return success();
  }
};
} // namespace

void q::addBytecodeInterface(Dialect &dialect) {
  dialect.addInterface<QBytecodeInterface>();
}
