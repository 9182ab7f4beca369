//===- Matrix.cpp - MFMA and WMMA -----------------------------------------===//
//
// D = A * B + C on square tiles. With `size` rows, the lanes form groups of
// `size`. Lane `l` holds row `l % size` of A and that column of B, C and D.
// The groups divide K between them in order, and take turns at the rows of D.
//
// AMD does not say how float products are summed. Here the sum is in f64 and is
// rounded once, so the hardware may differ in the last bits.
//
//===----------------------------------------------------------------------===//

#include "Decoders.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <cstring>

using namespace llvm;

namespace qdialect::emulator {
namespace {
enum class Element : u8 { I8, U8, Fp8, Bf8, F16, Bf16, F32 };

struct MatrixShape {
  StringRef mnemonic;
  int size, depth;
  Element a, b = a;
};

struct MatrixProduct {
  template <typename Factor, typename Sum, typename Result, int Size>
  void run(Wave &wave) const;
  template <typename Factor>
  void unpack(Wave &wave, const Operand &source, Element element,
              Factor *matrix) const;
  f32 toFloat(u32 bits, Element element) const;

  MatrixShape shape;
  const Chip *chip;
  Operand d, a, b, c;
  /// How many rows of D in a run belong to one group.
  int rowRun;
  /// Every group holds all of K, instead of its share.
  bool repeatsOperands;
};
} // namespace

constexpr int maxDepth = 64;

constexpr MatrixShape matrixShapes[] = {
    {"v_mfma_i32_16x16x16i8", 16, 16, Element::I8},
    {"v_mfma_i32_32x32x8i8", 32, 8, Element::I8},
    {"v_mfma_f32_16x16x16f16", 16, 16, Element::F16},
    {"v_mfma_f32_16x16x16bf16_1k", 16, 16, Element::Bf16},
    {"v_mfma_f32_16x16x4f32", 16, 4, Element::F32},
    {"v_mfma_i32_16x16x32_i8", 16, 32, Element::I8},
    {"v_mfma_i32_16x16x64_i8", 16, 64, Element::I8},
    {"v_mfma_i32_32x32x16_i8", 32, 16, Element::I8},
    {"v_mfma_i32_32x32x32_i8", 32, 32, Element::I8},
    {"v_mfma_f32_16x16x16_f16", 16, 16, Element::F16},
    {"v_mfma_f32_16x16x32_f16", 16, 32, Element::F16},
    {"v_mfma_f32_16x16x16_bf16", 16, 16, Element::Bf16},
    {"v_mfma_f32_16x16x32_bf16", 16, 32, Element::Bf16},
    {"v_mfma_f32_16x16x4_f32", 16, 4, Element::F32},
    {"v_mfma_f32_16x16x32_fp8_fp8", 16, 32, Element::Fp8, Element::Fp8},
    {"v_mfma_f32_16x16x32_fp8_bf8", 16, 32, Element::Fp8, Element::Bf8},
    {"v_mfma_f32_16x16x32_bf8_fp8", 16, 32, Element::Bf8, Element::Fp8},
    {"v_mfma_f32_16x16x32_bf8_bf8", 16, 32, Element::Bf8, Element::Bf8},
    {"v_wmma_i32_16x16x16_iu8", 16, 16, Element::U8},
    {"v_wmma_f32_16x16x16_f16", 16, 16, Element::F16},
    {"v_wmma_f32_16x16x16_bf16", 16, 16, Element::Bf16},
    {"v_wmma_f32_16x16x16_fp8_fp8", 16, 16, Element::Fp8, Element::Fp8},
    {"v_wmma_f32_16x16x16_fp8_bf8", 16, 16, Element::Fp8, Element::Bf8},
    {"v_wmma_f32_16x16x16_bf8_fp8", 16, 16, Element::Bf8, Element::Fp8},
    {"v_wmma_f32_16x16x16_bf8_bf8", 16, 16, Element::Bf8, Element::Bf8},
};

static int widthOf(Element element) {
  if (element == Element::F16 || element == Element::Bf16)
    return 16;
  return element == Element::F32 ? 32 : 8;
}

static std::array<f32, 256> tabulateBytes(const fltSemantics &semantics) {
  std::array<f32, 256> values;
  for (int bits = 0; bits < 256; ++bits)
    values[bits] = APFloat(semantics, APInt(8, bits)).convertToFloat();
  return values;
}

f32 MatrixProduct::toFloat(u32 bits, Element element) const {
  static const std::array<f32, 256> bytes[2][2] = {
      {tabulateBytes(APFloat::Float8E4M3FN()),
       tabulateBytes(APFloat::Float8E5M2())},
      {tabulateBytes(APFloat::Float8E4M3FNUZ()),
       tabulateBytes(APFloat::Float8E5M2FNUZ())}};
  switch (element) {
  case Element::F16:
    return chip->flushesMatrixInputs && !(bits & 0x7c00)
               ? 0
               : f32(std::bit_cast<f16>(u16(bits)));
  case Element::Bf16:
    return chip->flushesMatrixInputs && !(bits & 0x7f80)
               ? 0
               : std::bit_cast<f32>(bits << 16);
  case Element::F32:
    return std::bit_cast<f32>(bits);
  default:
    return bytes[chip->hasFnuz][element == Element::Bf8][u8(bits)];
  }
}

/// Fills `matrix`, which has a row of `shape.size` for each position in K.
template <typename Factor>
void MatrixProduct::unpack(Wave &wave, const Operand &source, Element element,
                           Factor *matrix) const {
  int size = shape.size, bits = widthOf(element);
  int groups = repeatsOperands ? 1 : wave.lanes / size;
  for (int group = 0; group < groups; ++group) {
    for (int i = 0; i < source.count; ++i) {
      const u32 *words =
          wave.vector(source.index + i) + ptrdiff_t(group) * size;
      if (repeatsOperands && !std::equal(words, words + size, words + size))
        wave.fail("lanes 16 to 31 do not repeat the operands of lanes 0 to 15");
      for (int at = 0; at < 32; at += bits, matrix += size) {
        for (int row = 0; row < size; ++row) {
          u32 field = words[row] >> at;
          if constexpr (std::is_integral_v<Factor>)
            matrix[row] = element == Element::I8 ? i8(field) : u8(field);
          else
            matrix[row] = toFloat(field, element);
        }
      }
    }
  }
}

template <typename Factor, typename Sum, typename Result, int Size>
void MatrixProduct::run(Wave &wave) const {
  // Matrix instructions ignore the mask, which a compiler cannot have meant.
  if (wave.exec() != wave.allLanes())
    return wave.fail("a matrix instruction needs all lanes to be active");
  ++wave.counters.matrixInstructions;
  Factor left[maxDepth][Size], right[maxDepth][Size];
  unpack(wave, a, shape.a, left[0]);
  unpack(wave, b, shape.b, right[0]);

  // C may overlap D in any way.
  u32 addends[Size * Size / 32][maxLanes];
  for (int i = 0; i < d.count; ++i) {
    if (c.kind == Operand::Vector)
      std::copy_n(wave.vector(c.index + i), maxLanes, addends[i]);
    else
      std::fill_n(addends[i], maxLanes, wave.readScalar(c));
  }

  int groups = wave.lanes / Size;
  for (int i = 0; i < d.count; ++i) {
    for (int group = 0; group < groups; ++group) {
      int row = (i / rowRun * groups + group) * rowRun + i % rowRun;
      Sum sums[Size];
      for (int column = 0; column < Size; ++column)
        sums[column] = std::bit_cast<Result>(addends[i][group * Size + column]);
      for (int k = 0; k < shape.depth; ++k)
        for (int column = 0; column < Size; ++column)
          sums[column] += left[k][row] * right[k][column];
      for (int column = 0; column < Size; ++column)
        wave.vector(d.index + i)[group * Size + column] =
            std::bit_cast<u32>(Result(sums[column]));
    }
  }
}

Action decodeMatrix(Statement &statement, const Chip &chip) {
  const auto *shape = find_if(matrixShapes, [&](const MatrixShape &row) {
    return row.mnemonic == statement.mnemonic;
  });
  if (shape == std::end(matrixShapes))
    return nullptr;
  ArrayRef<Operand> operands = statement.operands;
  if (operands[1].kind != Operand::Vector ||
      operands[2].kind != Operand::Vector)
    return nullptr;
  int rowRun = chip.generation == 9 ? 4 : chip.generation == 11 ? 1 : 8;
  MatrixProduct product = {
      *shape,      &chip,       operands[0], operands[1],
      operands[2], operands[3], rowRun,      chip.generation == 11};
  product.c.setType({});
  if (shape->a == Element::U8) {
    unsigned signs = statement.takeFlags("neg_lo");
    product.shape.a = signs & 1 ? Element::I8 : Element::U8;
    product.shape.b = signs & 2 ? Element::I8 : Element::U8;
  }
  if (shape->a != Element::I8 && shape->a != Element::U8)
    return [product](Wave &wave) { product.run<f64, f64, f32, 16>(wave); };
  if (shape->size == 32)
    return [product](Wave &wave) { product.run<i16, u32, u32, 32>(wave); };
  return [product](Wave &wave) { product.run<i16, u32, u32, 16>(wave); };
}

} // namespace qdialect::emulator
