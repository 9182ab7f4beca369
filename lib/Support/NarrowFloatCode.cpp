//===- NarrowFloatCode.cpp - Converts narrow floats with arith ------------===//

#include "QDialect/Support/NarrowFloat.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::q;

static constexpr uint32_t kFractionBits = 23;
static constexpr uint32_t kMagnitudeMask = 0x7FFFFFFF;
static constexpr uint32_t kInfinityBits = 0x7F800000;
static constexpr uint32_t kQuietNaNBits = 0x7FC00000;

/// The bits of 2^`exponent` as an f32.
static uint32_t getPowerBits(int exponent) {
  return llvm::bit_cast<uint32_t>(std::ldexp(1.0F, exponent));
}

namespace {
/// Arithmetic on an `i32` in each lane. Comparisons are signed, since x86 has
/// no others, so they are for values without the top bit.
class Words {
public:
  /// `like` is a scalar, or a vector with the number of lanes.
  Words(ImplicitLocOpBuilder &b, Value like)
      : b(b), vector(dyn_cast<VectorType>(like.getType())) {}

  Type of(Type element) const {
    return vector ? VectorType::get(vector.getShape(), element) : element;
  }
  Value get(Value word) const { return word; }
  Value get(uint32_t word) const {
    TypedAttr value = b.getI32IntegerAttr(static_cast<int32_t>(word));
    if (vector)
      value =
          SplatElementsAttr::get(cast<ShapedType>(of(b.getI32Type())), value);
    return b.create<arith::ConstantOp>(value);
  }

  template <typename OpTy>
  Value apply(Value x, auto y) const {
    return b.createOrFold<OpTy>(x, get(y));
  }
  Value add(Value x, auto y) const { return apply<arith::AddIOp>(x, y); }
  Value subtract(Value x, auto y) const { return apply<arith::SubIOp>(x, y); }
  Value mask(Value x, auto y) const { return apply<arith::AndIOp>(x, y); }
  Value either(Value x, auto y) const { return apply<arith::OrIOp>(x, y); }
  Value shiftUp(Value x, auto y) const { return apply<arith::ShLIOp>(x, y); }
  Value shiftDown(Value x, auto y) const { return apply<arith::ShRUIOp>(x, y); }

  Value equals(Value x, uint32_t y) const {
    return b.create<arith::CmpIOp>(arith::CmpIPredicate::eq, x, get(y));
  }
  Value exceeds(Value x, uint32_t y) const {
    return b.create<arith::CmpIOp>(arith::CmpIPredicate::sgt, x, get(y));
  }
  Value select(Value condition, auto onTrue, auto onFalse) const {
    Value first = get(onTrue);
    return b.create<arith::SelectOp>(condition, first, get(onFalse));
  }

  Value asFloat(auto word) const {
    return b.create<arith::BitcastOp>(of(b.getF32Type()), get(word));
  }
  Value asWord(Value real) const {
    return b.create<arith::BitcastOp>(of(b.getI32Type()), real);
  }

  ImplicitLocOpBuilder &b;

private:
  VectorType vector;
};

/// The layout of a float that has a sign.
struct Format {
  explicit Format(ElementType type)
      : signBit(getInfo(type).bits - 1),
        fractionBits(APFloat::semanticsPrecision(getSemantics(type)) - 1),
        minExponent(APFloat::semanticsMinExponent(getSemantics(type))),
        largest(APFloat::getLargest(getSemantics(type))
                    .bitcastToAPInt()
                    .getZExtValue()),
        nan(encodeNarrow(type, APFloat::getQNaN(APFloat::IEEEsingle()))),
        infinity(encodeNarrow(type, APFloat::getInf(APFloat::IEEEsingle()))),
        hasNegativeZero(encodeNarrow(type, APFloat(-0.0)) != 0) {}

  uint32_t getDroppedBits() const { return kFractionBits - fractionBits; }
  /// How much larger an f32's exponent field is, in its place.
  uint32_t getRebias() const {
    return getPowerBits(minExponent) - (1 << kFractionBits);
  }
  /// The power of two whose neighbours are as far apart as the subnormals.
  uint32_t getSubnormalAnchor() const {
    return getPowerBits(minExponent + static_cast<int>(getDroppedBits()));
  }

  uint32_t signBit;
  uint32_t fractionBits;
  int minExponent;
  // What these values become, even if the type lacks them.
  uint32_t largest;
  uint32_t nan;
  uint32_t infinity;
  bool hasNegativeZero;
};
} // namespace

static Value emitEncodeSigned(const Words &w, const Format &format, Value word,
                              bool saturates) {
  Value magnitude = w.mask(word, kMagnitudeMask);
  // Adding just under half a step, and the kept low bit, takes ties to even.
  uint32_t dropped = format.getDroppedBits();
  Value isOdd = w.mask(w.shiftDown(magnitude, dropped), 1U);
  Value raised =
      w.add(magnitude, (1U << (dropped - 1)) - 1 - format.getRebias());
  Value code = w.shiftDown(w.add(raised, isOdd), dropped);
  if (format.getRebias() != 0) {
    // Here the float adder does the rounding.
    Value anchor = w.asFloat(format.getSubnormalAnchor());
    Value sum = w.b.create<arith::AddFOp>(w.asFloat(magnitude), anchor);
    Value steps = w.subtract(w.asWord(sum), format.getSubnormalAnchor());
    code = w.select(w.exceeds(magnitude, getPowerBits(format.minExponent)),
                    code, steps);
  }

  Value isNaN = w.exceeds(magnitude, kInfinityBits);
  uint32_t limit = saturates ? format.largest : format.infinity;
  if (limit == format.nan)
    isNaN = w.either(isNaN, w.exceeds(code, format.largest));
  else if (format.getRebias() != 0)
    code = w.apply<arith::MinSIOp>(code, limit);

  Value sign = w.shiftUp(w.shiftDown(word, 31U), format.signBit);
  if (!format.hasNegativeZero)
    sign = w.select(w.equals(code, 0), 0U, sign);
  return w.select(isNaN, format.nan, w.either(code, sign));
}

static Value emitEncodePower(const Words &w, Value word, Narrowing narrowing) {
  // The smallest value, 2^-127, is a subnormal f32 with one fraction bit less.
  uint32_t smallest = getPowerBits(-127);
  uint32_t carry = 0;
  uint32_t lastBelowOne = getPowerBits(-126) - 1;
  if (narrowing.exponentRounding == APFloat::rmTowardPositive) {
    carry = (1 << kFractionBits) - 1;
    lastBelowOne = smallest;
  } else if (narrowing.exponentRounding != APFloat::rmTowardZero) {
    carry = 1 << (kFractionBits - 1);
    lastBelowOne = smallest + smallest / 2 - 1;
  }
  Value magnitude = w.mask(word, kMagnitudeMask);
  Value code = w.shiftDown(w.add(magnitude, carry), kFractionBits);
  code = w.select(w.exceeds(magnitude, lastBelowOne), code, 0U);
  Value isLarge = w.exceeds(magnitude, getPowerBits(127));
  if (narrowing.saturate) {
    code = w.select(isLarge, 254U, code);
    return w.select(w.exceeds(magnitude, kInfinityBits), 255U, code);
  }
  code = w.select(isLarge, 255U, code);
  return w.select(w.exceeds(magnitude, smallest - 1), code, 255U);
}

Value q::emitEncodeNarrow(ImplicitLocOpBuilder &b, ElementType type,
                          Value value, Narrowing narrowing) {
  Words w(b, value);
  Value code = type == ElementType::F8E8M0
                   ? emitEncodePower(w, w.asWord(value), narrowing)
                   : emitEncodeSigned(w, Format(type), w.asWord(value),
                                      narrowing.saturate);
  return b.create<arith::TruncIOp>(
      w.of(b.getIntegerType(8 * getInfo(type).bytes)), code);
}

static Value emitDecodeSigned(const Words &w, const Format &format,
                              Value code) {
  Value magnitude = w.mask(code, (1U << format.signBit) - 1);
  Value word =
      w.add(w.shiftUp(magnitude, format.getDroppedBits()), format.getRebias());
  bool hasInfinity =
      format.infinity > format.largest && format.infinity != format.nan;
  if (format.getRebias() != 0) {
    Value sum = w.asFloat(w.add(magnitude, format.getSubnormalAnchor()));
    Value subnormal = w.asWord(
        w.b.create<arith::SubFOp>(sum, w.asFloat(format.getSubnormalAnchor())));
    word = w.select(w.exceeds(magnitude, 1U << format.fractionBits), word,
                    subnormal);
    if (hasInfinity)
      word =
          w.select(w.equals(magnitude, format.infinity), kInfinityBits, word);
  }
  word = w.either(word, w.shiftUp(w.shiftDown(code, format.signBit), 31U));
  if (format.infinity == format.largest)
    return word;
  Value isNaN =
      format.hasNegativeZero
          ? w.exceeds(magnitude, hasInfinity ? format.infinity : format.largest)
          : w.equals(code, format.nan);
  return w.select(isNaN, kQuietNaNBits, word);
}

Value q::emitDecodeNarrow(ImplicitLocOpBuilder &b, ElementType type,
                          Value bits) {
  Words w(b, bits);
  Value code = b.create<arith::ExtUIOp>(w.of(b.getI32Type()), bits);
  if (type != ElementType::F8E8M0)
    return w.asFloat(emitDecodeSigned(w, Format(type), code));
  Value word = w.shiftUp(code, kFractionBits);
  word = w.select(w.equals(code, 0), getPowerBits(-127), word);
  return w.asFloat(w.select(w.equals(code, 255), kQuietNaNBits, word));
}
