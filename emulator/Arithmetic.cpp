//===- Arithmetic.cpp - Binding formulas to operands ----------------------===//

#include "Decoders.h"
#include "Formula.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace qdialect::emulator {

void FormulaRows::insert(StringRef mnemonics, const Formula &formula) {
  for (StringRef mnemonic : split(mnemonics, ' ')) {
    auto [before, after] = mnemonic.split('#');
    table[(before + (mnemonic.contains('#') ? suffix : "") + after).str()] =
        formula;
  }
}

static const Formula *findFormula(const Twine &mnemonic) {
  static const StringMap<Formula> table = [] {
    StringMap<Formula> rows;
    addFloatFormulas({rows, ""});
    addIntegerFormulas({rows, ""});
    addScalarFormulas({rows, ""});
    return rows;
  }();
  auto found = table.find(mnemonic.str());
  return found == table.end() ? nullptr : &found->second;
}

namespace {
/// A formula with its operands.
struct Operation {
  /// Returns the lanes that get a result.
  u64 compute(Wave &wave, Results &results) const;
  void commit(Wave &wave, const Results &results, u64 active) const;
  void runScalar(Wave &wave) const;
  /// Adds M0 to the register numbers that `indexed` names.
  void runIndexed(Wave &wave, unsigned indexed) const;
  void setTypes();

  const Formula *formula = nullptr;
  /// Limits a float result to [0, 1].
  const Formula *clamp = nullptr;
  SmallVector<Operand, Formula::maxSources> sources;
  Operand target, flag;
  std::optional<LaneShuffle> shuffle;
};
} // namespace

u64 Operation::compute(Wave &wave, Results &results) const {
  alignas(64) Lanes buffers[Formula::maxSources], shuffled;
  const u32 *values[Formula::maxSources];
  for (size_t i = 0; i < sources.size(); ++i)
    values[i] = wave.read(sources[i], buffers[i]);
  u64 active = wave.exec();
  if (shuffle) {
    active = shuffle->apply(values[0], shuffled, active);
    values[0] = shuffled.data();
  }
  formula->apply(values, results, wave.lanes);
  if (clamp) {
    buffers[0] = results.values;
    values[0] = buffers[0].data();
    clamp->apply(values, results, wave.lanes);
  }
  return active;
}

void Operation::commit(Wave &wave, const Results &results, u64 active) const {
  wave.write(target, results.values.data(), active);
  if (formula->hasFlag && flag.index != Discard)
    wave.write(flag, results.flags, active);
}

void Operation::runScalar(Wave &wave) const {
  Lanes buffers[Formula::maxSources];
  const u32 *values[Formula::maxSources];
  for (size_t i = 0; i < sources.size(); ++i) {
    u64 value = wave.readScalar(sources[i]);
    buffers[i][0] = value;
    buffers[i][maxLanes] = value >> 32;
    // Only the v_s_ instructions have modifiers.
    bool isModified = sources[i].isAbsolute || sources[i].isNegated;
    values[i] =
        isModified ? wave.read(sources[i], buffers[i]) : buffers[i].data();
  }
  Results results;
  formula->apply(values, results, 1);
  wave.scalars[target.index] = results.values[0];
  if (formula->result.bits == 64)
    wave.scalars[target.index + 1] = results.values[maxLanes];
  if (formula->hasFlag)
    wave.scalars[Scc] = results.flags[0];
}

void Operation::runIndexed(Wave &wave, unsigned indexed) const {
  Operation moved = *this;
  for (auto [flag, operand] :
       {std::pair(Wave::IndexedSource, &moved.sources[0]),
        std::pair(Wave::IndexedTarget, &moved.target)}) {
    u64 index = u64(operand->index) + (indexed & flag ? wave.scalars[M0] : 0);
    // The result of an index out of range is undefined, and may go unused.
    if (index >= (target.kind == Operand::Scalar ? Vcc : firstAccumulator) &&
        index != operand->index)
      return;
    operand->index = index;
  }
  if (target.kind == Operand::Scalar)
    return moved.runScalar(wave);
  Results results;
  moved.commit(wave, results, moved.compute(wave, results));
}

void Operation::setTypes() {
  for (auto [source, type] : zip_equal(sources, formula->sources))
    source.setType(type);
  target.type = formula->result;
  flag.type = Stored<bool>::type;
}

/// Hands out `operands` as the target, flag and sources, and adds the implicit
/// sources, of which a `bool` is `condition`.
static std::optional<Operation> bindOperands(const Formula *formula,
                                             ArrayRef<Operand> operands,
                                             const Operand &condition) {
  if (!formula || operands.size() <= size_t(formula->hasFlag))
    return std::nullopt;
  Operation operation;
  operation.formula = formula;
  operation.target = operands.consume_front();
  if (formula->hasFlag)
    operation.flag = operands.consume_front();
  if (operands.size() > formula->sources.size())
    return std::nullopt;
  operation.sources.assign(operands.begin(), operands.end());
  for (Type type : drop_begin(formula->sources, operands.size()))
    operation.sources.push_back(type.bits == 1 ? condition : operation.target);
  return operation;
}

//===----------------------------------------------------------------------===//
// Scalar instructions
//===----------------------------------------------------------------------===//

static Action decodeScalar(Statement &statement) {
  std::string name = statement.mnemonic;
  SmallVector<Operand, 5> operands = statement.operands;
  // Replaces `part` of the name with an underscore, if it is there.
  auto strip = [&](StringRef part) {
    size_t at = name.find(part);
    if (at != std::string::npos)
      name.replace(at, part.size(), "_");
    return at != std::string::npos;
  };

  // These have a 16-bit constant, which is printed without its sign.
  for (StringRef stem :
       {"s_movk_", "s_cmovk_", "s_addk_", "s_mulk_", "s_cmpk_"})
    if (name.starts_with(stem) && strip("k_") && name.ends_with("i32"))
      operands.back().value = i16(operands.back().value);

  // target = exec; exec = source op exec.
  std::optional<Operand> saved;
  if (strip("_saveexec_")) {
    saved = operands[0];
    operands[0].index = Exec;
  }

  const Formula *formula = findFormula(name);
  if (!formula)
    return nullptr;
  Operand scc = Operand::scalar(Scc);
  if (formula->result.bits == 1)
    operands.insert(operands.begin(), scc);
  if (formula->hasFlag)
    operands.insert(operands.begin() + 1, scc);
  std::optional<Operation> operation = bindOperands(formula, operands, scc);
  if (!operation)
    return nullptr;
  operation->setTypes();
  if (!saved)
    return [operation = *operation](Wave &wave) { operation.runScalar(wave); };

  operation->sources[1].count = saved->count;
  return [operation = *operation, index = saved->index](Wave &wave) {
    u64 old = wave.pair(Exec);
    operation.runScalar(wave);
    wave.writeScalar(index, old, operation.target.type.bits);
  };
}

//===----------------------------------------------------------------------===//
// Vector instructions
//===----------------------------------------------------------------------===//

/// Binds the formula `name`, with the modifiers that change what it computes.
static std::optional<Operation>
bindVector(Statement &statement, const std::string &name, const Chip &chip) {
  SmallVector<Operand, 5> operands = statement.operands;
  if (StringRef(statement.mnemonic).starts_with("v_cmpx_"))
    operands.insert(operands.begin(), Operand::scalar(Exec));
  if (name.starts_with("v_bitop3_"))
    operands.push_back(Operand::constant(statement.takeInteger("bitop3")));

  std::string variant;
  if (name == "v_dot4_i32_iu8" || name == "v_dot8_i32_iu4") {
    unsigned signs = statement.takeFlags("neg_lo");
    variant = {'.', "ui"[signs & 1], "ui"[signs >> 1 & 1]};
  }
  const Formula *formula = findFormula(name + variant), *clamp = nullptr;
  if (formula && statement.take("clamp")) {
    if (formula->result.isFloat)
      clamp = findFormula("clamp_f" + Twine(unsigned(formula->result.bits)));
    else
      formula = findFormula(name + variant + ".clamp");
  }

  Operand vcc = Operand::scalar(Vcc);
  vcc.count = chip.lanes / 32;
  std::optional<Operation> operation = bindOperands(formula, operands, vcc);
  if (operation)
    operation->clamp = clamp;
  return operation;
}

/// SDWA names a part as BYTE_n, WORD_n or DWORD. Returns whether it was named.
static bool takePart(Statement &statement, StringRef modifier,
                     Operand &operand) {
  std::optional<StringRef> part = statement.take(modifier);
  if (part && *part != "DWORD") {
    operand.width = part->starts_with("BYTE") ? 8 : 16;
    operand.shift = operand.width * (part->back() - '0');
  }
  return part.has_value();
}

/// An operation that gives one result a lane.
static std::optional<Operation> decodeSingle(Statement &statement,
                                             const Chip &chip) {
  std::string name = statement.mnemonic;
  if (name.starts_with("v_cmpx_"))
    name.erase(5, 1);
  std::optional<Operation> operation = bindVector(statement, name, chip);
  if (!operation)
    return std::nullopt;
  auto &sources = operation->sources;
  Operand &target = operation->target;

  // op_sel has a flag for each source, and then one for the target.
  SmallVector<int, 8> high = statement.takeList("op_sel");
  bool isMixed = name.starts_with("v_fma_mix");
  if (!isMixed && !high.empty() && high.pop_back_val())
    target.selectHalf(true);
  for (auto [source, isHigh] : zip(sources, high))
    if (isHigh)
      source.selectHalf(true);
  if (isMixed) {
    for (auto [source, isHalf] :
         zip(sources, statement.takeList("op_sel_hi"))) {
      source.widensHalf = isHalf;
      source.width = isHalf ? 16 : 32;
    }
    if (name == "v_fma_mixhi_f16")
      target.selectHalf(true);
  }

  takePart(statement, "src0_sel", sources[0]);
  if (sources.size() > 1)
    takePart(statement, "src1_sel", sources[1]);
  if (takePart(statement, "dst_sel", target)) {
    std::optional<StringRef> unused = statement.take("dst_unused");
    if (unused == "UNUSED_SEXT")
      return std::nullopt;
    target.fill =
        unused == "UNUSED_PRESERVE" ? Operand::Preserve : Operand::Zero;
  } else if (operation->formula->result.bits == 16) {
    // On gfx9, the instructions that gfx8 had still clear the upper half.
    bool isOld = statement.hasShortForm || StringRef(name).contains("_legacy_");
    target.width = 16;
    target.fill =
        chip.generation == 9 && isOld ? Operand::Zero : Operand::Preserve;
  }

  operation->setTypes();
  if (sources[0].type.bits <= 32)
    operation->shuffle = LaneShuffle::take(statement);
  return operation;
}

/// Both operations read their sources before either writes.
static Action runTogether(const Operation &first, const Operation &second) {
  return [first, second](Wave &wave) {
    Results results[2];
    u64 active = first.compute(wave, results[0]);
    second.compute(wave, results[1]);
    first.commit(wave, results[0], active);
    second.commit(wave, results[1], active);
  };
}

/// Narrows an operand to one of its two elements, which have `bits` bits each.
static void selectElement(Operand &operand, bool isHigh, int bits) {
  operand.count = 1;
  if (bits == 16)
    operand.selectHalf(isHigh);
  else if (operand.kind == Operand::Constant)
    operand.value >>= isHigh ? 32 : 0;
  else
    operand.index += isHigh;
}

static Action decodePacked(Statement &statement, const Chip &chip) {
  std::string name = "v_" + statement.mnemonic.substr(5);
  // The move takes its low half from one source, its high half from the other.
  bool isMove = name == "v_mov_b32";
  std::optional<Operation> whole =
      bindVector(statement, isMove ? "pick_first" : name, chip);
  if (!whole)
    return nullptr;
  whole->setTypes();
  unsigned selects[] = {statement.takeFlags("op_sel"),
                        statement.takeFlags("op_sel_hi", ~0u)};
  unsigned negates[] = {statement.takeFlags("neg_lo"),
                        statement.takeFlags("neg_hi")};

  int bits = whole->target.type.bits;
  Operation halves[] = {*whole, *whole};
  for (auto [isHigh, half] : enumerate(halves)) {
    for (auto [i, source] : enumerate(half.sources)) {
      selectElement(source, selects[isMove ? 0 : isHigh] >> i & 1, bits);
      source.isNegated = negates[isHigh] >> i & 1;
    }
    selectElement(half.target, isHigh, bits);
    half.target.fill = Operand::Preserve;
  }
  if (isMove)
    std::swap(halves[1].sources[0], halves[1].sources[1]);
  return runTogether(halves[0], halves[1]);
}

Action decodeDual(Statement &first, Statement &second, const Chip &chip) {
  std::optional<Operation> x = decodeSingle(first, chip),
                           y = decodeSingle(second, chip);
  return x && y ? runTogether(*x, *y) : nullptr;
}

/// movrels and movreld, which index a vector that is held in registers.
static Action decodeIndexedMove(const Statement &statement) {
  auto [stem, type] = StringRef(statement.mnemonic).rsplit('_');
  std::optional<Operation> move =
      bindOperands(findFormula("v_mov_" + type), statement.operands, {});
  if (!move)
    return nullptr;
  move->setTypes();
  auto indexed =
      stem.ends_with("s") ? Wave::IndexedSource : Wave::IndexedTarget;
  return
      [move = *move, indexed](Wave &wave) { move.runIndexed(wave, indexed); };
}

Action decodeArithmetic(Statement &statement, const Chip &chip) {
  StringRef name = statement.mnemonic;
  if (name.contains("_movrels_b") || name.contains("_movreld_b"))
    return decodeIndexedMove(statement);
  if (name.starts_with("s_") || name.starts_with("v_s_"))
    return decodeScalar(statement);
  if (name.starts_with("v_pk_"))
    return decodePacked(statement, chip);
  if (name.consume_front("v_swap_")) {
    statement.mnemonic = ("v_mov_" + name).str();
    Statement back = statement;
    std::swap(back.operands[0], back.operands[1]);
    return decodeDual(statement, back, chip);
  }
  std::optional<Operation> operation = decodeSingle(statement, chip);
  if (!operation)
    return nullptr;
  return [operation = *operation](Wave &wave) {
    if (wave.indexed)
      return operation.runIndexed(wave, wave.indexed);
    Results results;
    operation.commit(wave, results, operation.compute(wave, results));
  };
}

} // namespace qdialect::emulator
