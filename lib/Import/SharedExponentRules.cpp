//===- SharedExponentRules.cpp - AMD Quark's BFP and MX formats -----------===//

#include "Formula.h"

using namespace mlir;
using namespace mlir::q;

static FailureOr<Rounding> readRoundingCode(Node &node) {
  static constexpr Rounding kModes[] = {Rounding::TiesAwayFromZero,
                                        Rounding::TiesUp, Rounding::TiesToEven};
  int64_t code = node.intAttr("rounding_mode", 0);
  if (code < 0 || code >= std::ssize(kModes))
    return node.error() << "expected a rounding_mode of 0, 1 or 2, got "
                        << code;
  return kModes[code];
}

namespace {
/// Runs of elements along one axis, of which the last is padded with zeros.
class Blocks {
public:
  static FailureOr<Blocks> read(Node &node, StringRef sizeName,
                                int64_t fallback);

  int64_t getSize() const { return size; }
  /// Gives each element the largest value in its block.
  Term spreadMax(Term x) const { return spread(reduceMax(x)); }
  /// Gives each element the power of two of the largest of `magnitudes`.
  Term spreadExponent(Term magnitudes) const {
    return spread(floorToPowerOfTwo(reduceMax(magnitudes)));
  }

private:
  Blocks(int64_t axis, int64_t size) : axis(axis), size(size) {}
  Term reduceMax(Term x) const;
  Term spread(Term perBlock) const;

  int64_t axis;
  int64_t size;
};
} // namespace

FailureOr<Blocks> Blocks::read(Node &node, StringRef sizeName,
                               int64_t fallback) {
  int64_t size = node.intAttr(sizeName, fallback);
  if (size < 1 || !llvm::isInt<32>(size))
    return node.error() << "expected a " << sizeName
                        << " from 1 to 2^31 - 1, got " << size;
  node.ignoreAttrs({"axis"});
  int64_t rank = rankOf(node.input(0));
  FailureOr<int64_t> axis =
      rank <= 1 || countElements(shapeOf(node.input(0))) == 1
          ? 0
          : node.axisAttr("axis", 1, rank);
  if (failed(axis))
    return failure();
  return Blocks(*axis, size);
}

Term Blocks::reduceMax(Term x) const {
  Node &node = x.getNode();
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  Size count = ceilDiv(shape[axis], size);
  SmallVector<Size> low(shape.size(), 0);
  SmallVector<Size> high = low;
  high[axis] = count * size - shape[axis];
  shape[axis] = count;
  shape.insert(shape.begin() + axis + 1, size);
  Value padded = b.pad(x, b.splat(b.getF32Type(), 0), low, high);
  return {node,
          b.reduce(ReductionKind::Max, b.reshape(padded, shape), axis + 1)};
}

Term Blocks::spread(Term perBlock) const {
  Node &node = perBlock.getNode();
  GraphBuilder &b = node.builder();
  Size length = node.sizesOf(node.input(0))[axis];
  Term block = Term(node, b.iota(length)) / static_cast<double>(size);
  return {node, b.build<GatherOp>(b.getF32Type(), perBlock, block, axis)};
}

static Term isFinite(Term x) { return abs(x) < HUGE_VAL; }

/// Magnitudes in which infinity and NaN do not count.
static Term getFiniteMagnitudes(Term x) {
  return select(isFinite(x), abs(x), 0);
}

/// `to_bfp`, with codes of `bits` and a sign.
static Term roundToBlockFloat(Term x, const Blocks &blocks, int bits,
                              Rounding rounding, bool isCompilerVersion) {
  Term magnitudes = getFiniteMagnitudes(x);
  Term power = blocks.spreadExponent(magnitudes);
  auto getStep = [&] { return power * std::ldexp(2, -bits); };
  double limit = std::ldexp(1, bits) - 1;
  if (!isCompilerVersion) {
    Term step = getStep();
    Term codes = clamp(roundToInteger(x / step, rounding), -limit, limit);
    return select(isFinite(x), codes * step, x);
  }

  // If a code of the top exponent does not fit an int8, the exponent grows.
  Term codes = roundToInteger(x / getStep(), rounding);
  Term overflows = select(codes < -128, 1, select(codes < 128, 0, 1));
  overflows = select(floorToPowerOfTwo(magnitudes) < power, 0,
                     select(isFinite(x), overflows, 0));
  power = power * (blocks.spreadMax(overflows) + 1);
  Term step = getStep();
  Term rounded = roundToInteger(x / step, rounding) * step;
  return select(isFinite(x),
                clamp(rounded, power * -(limit + 1), power * limit), x);
}

/// `to_bfp_prime`, in which each sub-block may lower the exponent a little.
static FailureOr<Term> roundToMicroexponents(Term x, const Blocks &blocks,
                                             int bits, Rounding rounding) {
  Node &node = x.getNode();
  FailureOr<Blocks> parts = Blocks::read(node, "sub_block_size", 2);
  if (failed(parts))
    return failure();
  int64_t shiftBits = node.intAttr("sub_block_shift_bits", 1);
  if (blocks.getSize() % parts->getSize() != 0 || shiftBits < 0 ||
      shiftBits > 7)
    return node.error()
           << "expected whole sub-blocks in a block, and from 0 to "
              "7 sub_block_shift_bits";

  Term magnitudes = getFiniteMagnitudes(x);
  Term power =
      max(parts->spreadExponent(magnitudes),
          blocks.spreadExponent(magnitudes) * std::ldexp(2, -(1 << shiftBits)));
  Term step = power * std::ldexp(2, -bits);
  Term codes = roundToInteger(select(abs(x) < 0x1p-126, 0, x) / step, rounding);
  // Earlier releases let a code reach 2^bits.
  if (node.isProducedBy("quark.onnx", llvm::VersionTuple(0, 13))) {
    double limit = std::ldexp(1, bits) - 1;
    codes = clamp(codes, -limit, limit);
  }
  return select(blocks.spreadMax(select(isFinite(x), 0, 1)) < 1, codes * step,
                NAN);
}

/// Applies `round` in `f32`, but not to a lone element, which Quark leaves be.
static LogicalResult defineBlocked(Node &node, Term x,
                                   function_ref<FailureOr<Term>()> round) {
  FailureOr<Term> result =
      countElements(shapeOf(x)).value_or(2) <= 1 ? x : round();
  if (failed(result))
    return failure();
  GraphBuilder &b = node.builder();
  if (!countElements(shapeOf(x)) &&
      llvm::all_of(shapeOf(x), [](int64_t size) { return size <= 1; }))
    result = select(Term(node, b.fromSize(product(node.sizesOf(x)))) < 2, x,
                    *result);
  return node.define(b.cast(*result, elementTypeOf(node.input(0))));
}

static LogicalResult importBlockFloat(Node &node) {
  node.ignoreAttrs({"sub_block_size", "sub_block_shift_bits"});
  if (failed(node.checkInputs("r")))
    return failure();
  FailureOr<Blocks> blocks = Blocks::read(node, "block_size", 8);
  FailureOr<Rounding> rounding = readRoundingCode(node);
  if (failed(blocks) || failed(rounding))
    return failure();
  // The width counts a sign and the 8 bits of the shared exponent.
  int64_t width = node.intAttr("bit_width", 16);
  if (width < 10 || width > 32)
    return node.error() << "expected a bit_width from 10 to 32, got " << width;
  int bits = static_cast<int>(width) - 9;
  StringRef method = node.stringAttr("bfp_method", "to_bfp");
  if (!llvm::is_contained({"to_bfp", "to_bfp_prime", "to_bfp_prime_shared"},
                          method))
    return node.error() << "unknown bfp_method '" << method << "'";
  bool isCompilerVersion = node.intAttr("use_compiler_version_cpu_kernel", 0);

  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  if (node.intAttr("convert_to_bfloat_before_bfp", 0))
    input = b.cast(input, b.getBF16Type());
  Term x(node, b.cast(input, b.getF32Type()));
  return defineBlocked(node, x, [&]() -> FailureOr<Term> {
    if (method == "to_bfp")
      return roundToBlockFloat(x, *blocks, bits, *rounding, isCompilerVersion);
    return roundToMicroexponents(x, *blocks, bits, *rounding);
  });
}

static LogicalResult importMicroscaling(Node &node) {
  static const llvm::StringMap<const llvm::fltSemantics *> kElements = {
      {"fp4_e2m1", &APFloat::Float4E2M1FN()},
      {"fp6_e2m3", &APFloat::Float6E2M3FN()},
      {"fp6_e3m2", &APFloat::Float6E3M2FN()},
      {"fp8_e4m3", &APFloat::Float8E4M3FN()},
      {"fp8_e5m2", &APFloat::Float8E5M2()},
      {"int8", nullptr}};
  if (failed(node.checkInputs("r")))
    return failure();
  FailureOr<Blocks> blocks = Blocks::read(node, "block_size", 32);
  FailureOr<Rounding> rounding = readRoundingCode(node);
  if (failed(blocks) || failed(rounding))
    return failure();
  StringRef name = node.stringAttr("element_dtype", "int8");
  if (!kElements.contains(name))
    return node.error() << "unknown element_dtype '" << name << "'";

  GraphBuilder &b = node.builder();
  Term x(node, b.cast(node.input(0), b.getF32Type()));
  return defineBlocked(node, x, [&] {
    const llvm::fltSemantics *format = kElements.at(name);
    int top = format ? APFloat::semanticsMaxExponent(*format) : 6;
    Term scale =
        blocks->spreadExponent(getFiniteMagnitudes(x)) * std::ldexp(1, -top);
    if (!format)
      return select(
          isFinite(x),
          clamp(roundToInteger(x / scale, *rounding), -128, 127) * scale, x);
    int precision = static_cast<int>(APFloat::semanticsPrecision(*format));
    double largest = APFloat::getLargest(*format).convertToDouble();
    Term element =
        roundToFloat(x / scale, std::ldexp(2, -precision),
                     APFloat::getSmallestNormalized(*format).convertToDouble(),
                     Rounding::TiesToEven);
    return select(isFinite(x), clamp(element, -largest, largest) * scale, x);
  });
}

void q::addSharedExponentRules(RuleTable &rules) {
  rules["com.amd.quark.BFPQuantizeDequantize"] =
      rules["com.vai.quantize.BFPFixNeuron"] =
          Rule::forQuantizer(importBlockFloat, isReal);
  rules["com.amd.quark.MXQuantizeDequantize"] =
      rules["com.vai.quantize.MXFixNeuron"] =
          Rule::forQuantizer(importMicroscaling, isReal);
}
