//===- Control.cpp - Branches, barriers and waits -------------------------===//
//
// Every instruction finishes before the next starts, so waits have nothing to
// do. LLVM derives them from the registers in use, with one exception that is
// checked: up to gfx10, it waits for LDS writes before a barrier only at a
// fence, and may drop that wait at the head of a loop.
//
//===----------------------------------------------------------------------===//

#include "Decoders.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace qdialect::emulator {

/// Hints about timing and caches.
constexpr StringRef hints[] = {
    "s_nop",           "v_nop",
    "s_clause",        "s_delay_alu",
    "s_setprio",       "s_sleep",
    "s_inst_prefetch", "s_set_inst_prefetch_distance",
    "buffer_gl0_inv",  "buffer_gl1_inv",
    "buffer_inv",      "buffer_invl2",
    "buffer_wbl2",     "buffer_wbinvl1_vol",
    "global_inv",      "global_wb"};

/// On gfx11, LLVM follows a trap with the others, to report it and halt.
constexpr StringRef traps[] = {"s_trap", "s_sendmsg", "s_sendmsg_rtn_b32",
                               "s_sethalt"};

static Action decodeIndexMode(Statement &statement) {
  std::optional<StringRef> mode = statement.take("gpr_idx");
  if (mode != "SRC0" && mode != "DST")
    return nullptr;
  return [index = statement.operands[0], isTarget = mode == "DST"](Wave &wave) {
    wave.scalars[M0] = u8(wave.readScalar(index));
    wave.indexed = isTarget ? Wave::IndexedTarget : Wave::IndexedSource;
  };
}

static Action decodeBranch(const Statement &statement) {
  using Condition = bool (*)(const Wave &);
  Condition condition =
      StringSwitch<Condition>(statement.mnemonic)
          .Case("s_branch", [](const Wave &) { return true; })
          .Case("s_cbranch_scc0", [](const Wave &w) { return !w.scalars[Scc]; })
          .Case("s_cbranch_scc1",
                [](const Wave &w) { return !!w.scalars[Scc]; })
          .Case("s_cbranch_execz", [](const Wave &w) { return !w.exec(); })
          .Case("s_cbranch_execnz", [](const Wave &w) { return !!w.exec(); })
          .Case("s_cbranch_vccz",
                [](const Wave &w) { return !(w.pair(Vcc) & w.allLanes()); })
          .Case("s_cbranch_vccnz",
                [](const Wave &w) { return !!(w.pair(Vcc) & w.allLanes()); })
          .Default(nullptr);
  if (!condition)
    return nullptr;
  return [condition, words = i16(statement.firstWord)](Wave &wave) {
    if (condition(wave))
      wave.pc += i64(words) * 4;
  };
}

static Action decodeWait(Statement &statement) {
  // How many LDS instructions may still be under way afterwards.
  i64 remaining = statement.takeInteger("lgkmcnt", INT32_MAX);
  if (statement.mnemonic.ends_with("_dscnt"))
    remaining = statement.firstWord & 63;
  statement.modifiers.clear();
  return [remaining](Wave &wave) {
    if (remaining < wave.sinceLdsWrite)
      wave.sinceLdsWrite = 0;
  };
}

static void signalBarrier(Wave &wave) {
  if (wave.sinceLdsWrite)
    wave.fail("LDS race: reaches a barrier without waiting for its LDS write");
  wave.hasSignalled = true;
}

static void awaitBarrier(Wave &wave) {
  if (!std::exchange(wave.hasSignalled, false))
    wave.fail("waits for a barrier that it has not signalled");
  if (wave.state == Wave::Running)
    wave.state = Wave::AtBarrier;
}

Action decodeControl(Statement &statement, const Chip &) {
  StringRef name = statement.mnemonic;
  if (is_contained(hints, name) ||
      (name == "s_sendmsg" &&
       statement.take("sendmsg") == "MSG_DEALLOC_VGPRS")) {
    statement.modifiers.clear();
    return [](Wave &) {};
  }
  if (name.starts_with("s_wait"))
    return decodeWait(statement);
  if (name == "s_endpgm")
    return [](Wave &wave) { wave.state = Wave::Ended; };
  if (is_contained(traps, name)) {
    statement.modifiers.clear();
    return [](Wave &wave) { wave.fail("traps"); };
  }
  if (name == "s_set_gpr_idx_off")
    return [](Wave &wave) { wave.indexed = 0; };
  if (name == "s_barrier")
    return [](Wave &wave) {
      signalBarrier(wave);
      awaitBarrier(wave);
    };

  if (statement.operands.size() != 1)
    return nullptr;
  Operand operand = statement.operands[0];
  bool isWorkgroupBarrier = i16(operand.value) == -1;
  if (name == "s_barrier_signal" && isWorkgroupBarrier)
    return signalBarrier;
  if (name == "s_barrier_wait" && isWorkgroupBarrier)
    return awaitBarrier;
  // These address constant tables, and make branches beyond 128 KiB.
  if (name == "s_getpc_b64")
    return
        [operand](Wave &wave) { wave.writeScalar(operand.index, wave.pc, 64); };
  if (name == "s_setpc_b64")
    return [operand](Wave &wave) { wave.pc = wave.readScalar(operand); };
  if (name == "s_set_gpr_idx_on")
    return decodeIndexMode(statement);
  return decodeBranch(statement);
}

} // namespace qdialect::emulator
