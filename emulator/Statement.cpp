//===- Statement.cpp - An instruction as LLVM prints it -------------------===//

#include "Statement.h"

#include "Numbers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace qdialect::emulator {

void Operand::setType(Type newType) {
  type = newType;
  if (spelling == Real) {
    f64 real = std::bit_cast<f64>(value);
    if (widensHalf || (type.bits == 16 && type.isFloat))
      value = f16(real).bits;
    else if (type.bits != 64)
      value = std::bit_cast<u32>(f32(real));
  } else if (spelling == Literal && type.bits == 64 && isUInt<32>(value)) {
    // A literal has 32 bits. Of an f64, they are the upper ones.
    if (type.isFloat)
      value <<= 32;
    else if (type.isSigned)
      value = i32(value);
  }
  spelling = Integer;
}

static std::optional<Operand> parseRegister(StringRef text) {
  static constexpr struct {
    StringRef name;
    uint16_t index, count;
  } named[] = {{"vcc", Vcc, 2},        {"vcc_lo", Vcc, 1},
               {"vcc_hi", Vcc + 1, 1}, {"exec", Exec, 2},
               {"exec_lo", Exec, 1},   {"exec_hi", Exec + 1, 1},
               {"m0", M0, 1},          {"src_scc", Scc, 1}};
  for (auto [name, index, count] : named)
    if (text == name)
      return Operand{.kind = Operand::Scalar, .index = index, .count = count};

  Operand operand = {.kind = Operand::Vector, .index = 0};
  if (text.consume_front("ttmp"))
    operand = Operand::scalar(Ttmp);
  else if (text.consume_front("s"))
    operand = Operand::scalar(0);
  else if (text.consume_front("a"))
    operand.index = firstAccumulator;
  else if (!text.consume_front("v"))
    return std::nullopt;
  if (text.consume_back(".h"))
    operand.selectHalf(true);
  text.consume_back(".l");

  auto [from, to] = text.trim("[]").split(':');
  unsigned first, last;
  if (from.getAsInteger(10, first))
    return std::nullopt;
  operand.index += first;
  if (!to.getAsInteger(10, last))
    operand.count = last - first + 1;
  return operand;
}

static std::optional<Operand> parseConstant(StringRef text) {
  if (text == "null" || text == "off")
    return Operand::constant(0);
  if (text == "src_shared_base")
    return Operand::constant(u64(ldsAperture) << 32);
  if (i64 integer; !text.getAsInteger(0, integer))
    return Operand{.spelling = text.starts_with("0x") ? Operand::Literal
                                                      : Operand::Integer,
                   .value = u64(integer)};
  if (f64 real; text.contains('.') && !text.getAsDouble(real))
    return Operand{.spelling = Operand::Real,
                   .value = std::bit_cast<u64>(real)};
  return std::nullopt;
}

static std::optional<Operand> parseOperand(StringRef text) {
  auto unwrap = [&](StringRef open, StringRef close) {
    return text.consume_front(open) && text.consume_back(close);
  };
  bool isNumber = text.size() > 1 && isDigit(text[1]);
  bool isNegated = unwrap("neg(", ")") || (!isNumber && unwrap("-", ""));
  bool isAbsolute = unwrap("|", "|"), extendsSign = unwrap("sext(", ")");
  std::optional<Operand> operand = parseRegister(text);
  if (!operand)
    operand = parseConstant(text);
  if (!operand)
    return std::nullopt;
  operand->isNegated = isNegated;
  operand->isAbsolute = isAbsolute;
  operand->fill = extendsSign ? Operand::Sign : Operand::Zero;
  return operand;
}

/// Splits off the text up to a space or comma that is not inside brackets.
static StringRef nextWord(StringRef &text) {
  size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    char c = text[end];
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    if (depth == 0 && (c == ' ' || c == ','))
      break;
  }
  StringRef word = text.take_front(end);
  text = text.drop_front(end).ltrim(", ");
  return word;
}

Statement::Statement(StringRef text, uint32_t firstWord)
    : firstWord(firstWord) {
  text = text.trim();
  StringRef name = nextWord(text);
  for (StringRef encoding : {"_dpp", "_sdwa", "_e32", "_e64"})
    hasShortForm |= name.consume_back(encoding);

  static constexpr std::pair<StringRef, StringRef> respellings[] = {
      {"_dual_", "_"},          {"_nc_", "_"},
      {"_num_", "_"},           {"_not0_", "n1_"},
      {"_not1_", "n2_"},        {"ds_load", "ds_read"},
      {"ds_store", "ds_write"}, {"_2addr_stride64", "2st64"},
      {"_2addr", "2"}};
  mnemonic = name;
  for (auto [from, to] : respellings)
    if (size_t at = mnemonic.find(from); at != std::string::npos)
      mnemonic.replace(at, from.size(), to);

  while (!text.empty()) {
    StringRef word = nextWord(text);
    if (std::optional<Operand> operand = parseOperand(word)) {
      operands.push_back(*operand);
      continue;
    }
    // A modifier is `name`, `name:value` or `name(value)`.
    StringRef key = word.take_front(word.find_first_of(":("));
    modifiers.emplace_back(key, word.drop_front(key.size()).trim(":()[]"));
  }
}

std::optional<StringRef> Statement::take(StringRef name) {
  auto *found =
      find_if(modifiers, [&](auto &entry) { return entry.first == name; });
  if (found == modifiers.end())
    return std::nullopt;
  StringRef value = found->second;
  modifiers.erase(found);
  return value;
}

int64_t Statement::takeInteger(StringRef name, int64_t fallback) {
  std::optional<StringRef> text = take(name);
  if (text && text->getAsInteger(0, fallback))
    modifiers.emplace_back(name, *text);
  return fallback;
}

SmallVector<int, 8> Statement::takeList(StringRef name) {
  SmallVector<int, 8> list;
  if (std::optional<StringRef> text = take(name))
    for (StringRef entry : split(*text, ','))
      to_integer(entry, list.emplace_back());
  return list;
}

unsigned Statement::takeFlags(StringRef name, unsigned fallback) {
  SmallVector<int, 8> list = takeList(name);
  unsigned flags = 0;
  for (auto [position, flag] : enumerate(list))
    flags |= flag << position;
  return list.empty() ? fallback : flags;
}

} // namespace qdialect::emulator
