//===- LoadStore.cpp - Memory instructions --------------------------------===//

#include "Decoders.h"

#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace qdialect::emulator {
namespace {
/// What one lane moves between memory and registers.
struct Transfer {
  static std::optional<Transfer> parse(StringRef suffix, bool isStore);

  /// `words` is the first register, and the next ones are `stride` words on.
  void load(const char *memory, u32 *words, size_t stride) const;
  void store(char *memory, const u32 *words, size_t stride) const;
  void move(char *memory, u32 *words) const {
    isStore ? store(memory, words, maxLanes) : load(memory, words, maxLanes);
  }

  u32 size;
  bool isSigned, isStore;
  /// The register bits that fewer than 4 bytes stand for.
  u32 field;
};
} // namespace

std::optional<Transfer> Transfer::parse(StringRef suffix, bool isStore) {
  static constexpr struct {
    StringRef name, newName;
    u32 size;
    bool isSigned = false;
  } widths[] = {{"byte", "b8", 1},        {"ubyte", "u8", 1},
                {"sbyte", "i8", 1, true}, {"short", "b16", 2},
                {"ushort", "u16", 2},     {"sshort", "i16", 2, true},
                {"dword", "b32", 4},      {"dwordx2", "b64", 8},
                {"dwordx3", "b96", 12},   {"dwordx4", "b128", 16},
                {"dwordx8", "b256", 32},  {"dwordx16", "b512", 64}};
  // Generations differ on whether the half comes before or after the width.
  u32 field = ~0u;
  if (suffix.consume_front("d16_hi_") || suffix.consume_back("_d16_hi"))
    field = 0xffff0000;
  else if (suffix.consume_front("d16_") || suffix.consume_back("_d16"))
    field = 0xffff;
  for (const auto &width : widths)
    if (suffix == width.name || suffix == width.newName)
      return Transfer{width.size, width.isSigned, isStore, field};
  return std::nullopt;
}

void Transfer::load(const char *memory, u32 *words, size_t stride) const {
  if (size >= 4) {
    for (size_t i = 0; i < size / 4; ++i)
      std::memcpy(&words[i * stride], memory + 4 * i, 4);
    return;
  }
  u32 value = u8(memory[0]) | (size == 2 ? u8(memory[1]) << 8 : 0);
  if (isSigned)
    value = SignExtend32(value, 8 * size);
  *words = (*words & ~field) | (value << std::countr_zero(field) & field);
}

void Transfer::store(char *memory, const u32 *words, size_t stride) const {
  if (size >= 4) {
    for (size_t i = 0; i < size / 4; ++i)
      std::memcpy(memory + 4 * i, &words[i * stride], 4);
    return;
  }
  u32 value = *words >> std::countr_zero(field);
  memory[0] = value;
  if (size == 2)
    memory[1] = value >> 8;
}

static void moveLocal(Wave &wave, const Transfer &transfer, u32 address,
                      u32 *words) {
  if (char *memory =
          wave.local.access(address, transfer.size, transfer.isStore))
    return transfer.move(memory, words);
  wave.fail(wave.local.describe(address, transfer.size, transfer.isStore));
}

static void failGlobal(Wave &wave, const Transfer &transfer, u64 address) {
  wave.fail((transfer.isStore ? "writes " : "reads ") +
            wave.global.describe(address, transfer.size));
}

/// s_load data, base, offset
static Action decodeScalarLoad(Statement &statement, Transfer transfer) {
  return [transfer, operands = statement.operands,
          offset = statement.takeInteger("offset")](Wave &wave) {
    u64 address =
        wave.readScalar(operands[1]) + wave.readScalar(operands[2]) + offset;
    // The hardware ignores the low bits.
    address &= -u64(std::min(transfer.size, 4u));
    // LLVM widens an aligned load, knowing that it cannot cross a page.
    bool isAligned = address % std::bit_ceil(transfer.size) == 0;
    const char *memory =
        wave.global.find(address, isAligned ? 1 : transfer.size);
    if (!memory)
      return failGlobal(wave, transfer, address);
    transfer.load(memory, &wave.scalars[operands[0].index], 1);
    wave.counters.globalBytes += transfer.size;
  };
}

/// global_load data, address, base and global_store address, data, base. With
/// a scalar base the address has 32 bits. flat_ has no base, and can reach LDS.
static Action decodeGlobal(Statement &statement, Transfer transfer) {
  Operand data = statement.operands[transfer.isStore],
          address = statement.operands[!transfer.isStore];
  bool isFlat = statement.operands.size() == 2;
  Operand base = isFlat ? Operand::constant(0) : statement.operands[2];
  return [=, offset = statement.takeInteger("offset")](Wave &wave) {
    u64 start = wave.readScalar(base) + offset, exec = wave.exec();
    const u32 *low = wave.vector(address.index);
    u32 *words = wave.vector(data.index);
    forEachLane(exec, [&](int lane) {
      u64 at = start + Make_64(address.count == 2 ? low[maxLanes + lane] : 0,
                               low[lane]);
      if (char *memory = wave.global.find(at, transfer.size))
        transfer.move(memory, words + lane);
      else if (isFlat && Hi_32(at) == ldsAperture)
        moveLocal(wave, transfer, at, words + lane);
      else
        failGlobal(wave, transfer, at);
    });
    wave.counters.globalBytes += i64(transfer.size) * std::popcount(exec);
  };
}

/// ds_read data, address and ds_write address, data. With a `stride` there are
/// two accesses, whose offsets count in that many elements.
static Action decodeLocal(Statement &statement, Transfer transfer, u32 stride) {
  struct Access {
    u32 offset, data;
  };
  ArrayRef<Operand> operands = statement.operands;
  u32 address = operands[!transfer.isStore].index,
      data = operands[transfer.isStore].index;
  SmallVector<Access, 2> accesses;
  if (stride) {
    u32 unit = stride * transfer.size;
    u32 second =
        transfer.isStore ? operands[2].index : data + transfer.size / 4;
    accesses = {{u32(statement.takeInteger("offset0")) * unit, data},
                {u32(statement.takeInteger("offset1")) * unit, second}};
  } else {
    accesses = {{u32(statement.takeInteger("offset")), data}};
  }

  return [=](Wave &wave) {
    if (wave.hasSignalled)
      return wave.fail("LDS access inside a split barrier is not emulated");
    if (transfer.isStore && wave.exec())
      wave.sinceLdsWrite = 1;
    else if (wave.sinceLdsWrite)
      ++wave.sinceLdsWrite;
    // The first read may overwrite the register with the addresses.
    u32 bases[maxLanes], addresses[maxLanes];
    std::copy_n(wave.vector(address), wave.lanes, bases);
    for (const Access &access : accesses) {
      u32 *words = wave.vector(access.data);
      forEachLane(wave.exec(), [&](int lane) {
        addresses[lane] = bases[lane] + access.offset;
        moveLocal(wave, transfer, addresses[lane], words + lane);
      });
      wave.counters.ldsBankConflicts += countBankConflicts(
          ArrayRef(addresses, wave.lanes), wave.exec(), transfer.size);
    }
  };
}

Action decodeLoadStore(Statement &statement, const Chip &) {
  auto [space, rest] = StringRef(statement.mnemonic).split('_');
  auto [verb, suffix] = rest.split('_');
  bool isStore = verb.consume_front("store") || verb.consume_front("write");
  if (!isStore && !verb.consume_front("load") && !verb.consume_front("read"))
    return nullptr;
  std::optional<Transfer> transfer = Transfer::parse(suffix, isStore);
  if (!transfer || statement.operands.size() < 2)
    return nullptr;
  if (space == "ds")
    return decodeLocal(statement, *transfer,
                       verb == "2st64" ? 64 : verb == "2");

  for (StringRef cachePolicy :
       {"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"})
    statement.take(cachePolicy);
  if (space == "s" && !isStore)
    return decodeScalarLoad(statement, *transfer);
  if (space == "global" || space == "flat")
    return decodeGlobal(statement, *transfer);
  return nullptr;
}

} // namespace qdialect::emulator
