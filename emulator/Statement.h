//===- Statement.h - An instruction as LLVM prints it -----------*- C++ -*-===//
//
// Encodings change with every generation, but the text hardly does. So the
// emulator reads the disassembler's text, once, when a code object is loaded.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_EMULATOR_STATEMENT_H
#define QDIALECT_EMULATOR_STATEMENT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace qdialect::emulator {

/// Places in a wave's scalar registers, after s0 to s105.
enum ScalarRegister : uint8_t {
  Vcc = 106,
  Ttmp = 108,
  M0 = 124,
  Exec = 126,
  Scc = 128,
  Discard = 130
};

/// Accumulation registers follow the vector registers.
constexpr int firstAccumulator = 256;

/// The upper half of the flat addresses that stand for LDS.
constexpr uint32_t ldsAperture = 0xffff0000;

/// How an instruction sees an operand. One bit is a lane mask, or SCC.
struct Type {
  uint8_t bits = 32;
  bool isFloat = false, isSigned = false;
};

struct Operand {
  enum Kind : uint8_t { Scalar, Vector, Constant };
  /// How a constant was written, which decides how it widens.
  enum Spelling : uint8_t { Integer, Real, Literal };
  /// What fills the bits around a part.
  enum Fill : uint8_t { Zero, Sign, Preserve };

  static Operand scalar(int index) {
    return {.kind = Scalar, .index = uint16_t(index)};
  }
  static Operand constant(uint64_t value) { return {.value = value}; }

  /// Sets the type, and gives a constant the bits that it has in that type.
  void setType(Type newType);
  void selectHalf(bool isHigh) {
    shift = isHigh ? 16 : 0;
    width = 16;
  }

  Kind kind = Constant;
  Spelling spelling = Integer;
  /// The registers. `null` and `off` are the constant 0, written to `Discard`.
  uint16_t index = Discard, count = 1;
  Type type = {};
  /// The part of a 32-bit register that is meant.
  uint8_t shift = 0, width = 32;
  Fill fill = Zero;
  /// The part is an f16, and the instruction wants an f32.
  bool widensHalf = false;
  bool isAbsolute = false, isNegated = false;
  uint64_t value = 0;
};

struct Statement {
  /// `text` must outlive the statement.
  Statement(llvm::StringRef text, uint32_t firstWord);

  /// These remove the modifier, so that those left over are the unknown ones.
  std::optional<llvm::StringRef> take(llvm::StringRef name);
  int64_t takeInteger(llvm::StringRef name, int64_t fallback = 0);
  /// Takes a list such as `[1,0,2]`, which is empty if it is absent.
  llvm::SmallVector<int, 8> takeList(llvm::StringRef name);
  /// Takes a list of flags, the first of them as bit 0.
  unsigned takeFlags(llvm::StringRef name, unsigned fallback = 0);

  /// Without what only names an encoding or a generation, as `_e32` does.
  std::string mnemonic;
  /// The instruction exists in the 32-bit encodings, which are the oldest.
  bool hasShortForm = false;
  uint32_t firstWord;
  llvm::SmallVector<Operand, 5> operands;
  llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>, 4> modifiers;
};

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_STATEMENT_H
