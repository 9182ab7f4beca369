//===- QonnxRules.cpp - QONNX's quantizers --------------------------------===//

#include "IntegerCodes.h"

#include "QDialect/Evaluator/Evaluator.h"
#include "llvm/ADT/StringSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

/// The inputs as `f32`. Each after the first must broadcast to the first.
static FailureOr<SmallVector<Term>> readOperands(Node &node,
                                                 StringRef letters) {
  if (failed(node.checkInputs(letters)))
    return failure();
  GraphBuilder &b = node.builder();
  auto operands = llvm::map_to_vector(node.inputs(), [&](Value input) {
    return Term(node, b.cast(input, b.getF32Type()));
  });
  // A parameter with more axes adds them to the result.
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  for (Value parameter : node.inputs())
    if (rankOf(parameter) > std::ssize(shape))
      shape.insert(shape.begin(), rankOf(parameter) - shape.size(), Size(1));
  if (std::ssize(shape) > rankOf(node.input(0)))
    operands.front() = {node, b.reshape(node.input(0), shape)};
  if (failed(
          checkBroadcastsTo(operands.front(), ArrayRef(operands).drop_front())))
    return failure();
  return operands;
}

static FailureOr<Rounding> readRounding(Node &node, StringRef fallback) {
  StringRef name = node.stringAttr("rounding_mode", fallback);
  auto rounding = llvm::StringSwitch<std::optional<Rounding>>(name)
                      .CasesLower("round", "half_even", Rounding::TiesToEven)
                      .CaseLower("ceil", Rounding::Ceil)
                      .CaseLower("floor", Rounding::Floor)
                      .CaseLower("up", Rounding::AwayFromZero)
                      .CaseLower("down", Rounding::TowardZero)
                      .CaseLower("half_up", Rounding::TiesAwayFromZero)
                      .CaseLower("half_down", Rounding::TiesTowardZero)
                      .Default(std::nullopt);
  if (!rounding)
    return node.error() << "unknown rounding_mode '" << name << "'";
  return *rounding;
}

/// A constant in place of the operations that compute it, if there is one.
static Term folded(Term x) {
  std::optional<Tensor> known = evaluateConstant(x);
  return known ? Term(x.getNode(), x.getNode().builder().constant(*known)) : x;
}

namespace {
/// The codes that a width of some bits allows.
struct CodeRange {
  static FailureOr<CodeRange> read(Node &node, Term bits);

  Term lowest;
  Term highest;
  bool isSigned;
};
} // namespace

FailureOr<CodeRange> CodeRange::read(Node &node, Term bits) {
  if (std::optional<Tensor> known = evaluateConstant(bits))
    for (double width : known->getFloats())
      if (!(width >= 1 && width <= 64) || width != std::floor(width))
        return node.error()
               << "expected a whole number of bits from 1 to 64, got " << width;
  double narrow = node.intAttr("narrow", 0) ? 1 : 0;
  if (!node.intAttr("signed", 1))
    return CodeRange{Term::constant(node, 0),
                     folded(pow(2, bits) - (1 + narrow)), false};
  Term half = pow(2, bits - 1);
  return CodeRange{folded(narrow - half), folded(half - 1), true};
}

/// `x / scale + zeroPoint`. Unlike QuantizeLinear, QONNX adds before it rounds.
static Term countSteps(Term x, Term scale, Term zeroPoint) {
  Term steps = isEverywhere(scale, 1) ? x : x / scale;
  return isEverywhere(zeroPoint, 0) ? steps : steps + zeroPoint;
}

static Term takeSign(Term x) { return select(0 <= x, 1, -1); }

static Value scaleSigns(Term x, Term scale, Term zeroPoint) {
  return scaleCodes(takeSign(x), Term::constant(x.getNode(), -1),
                    Term::constant(x.getNode(), 1), scale, zeroPoint);
}

/// IntQuant as a true Q/DQ pair with a clamp between, where it is one.
static Value buildQuantizedPair(Term x, Term scale, Term zeroPoint,
                                const CodeRange &range) {
  Type type = findByteType(range.lowest, range.highest);
  std::optional<StoredParameters> parameters =
      type ? StoredParameters::get(x, scale, zeroPoint, type) : std::nullopt;
  if (!parameters || !isEverywhere(zeroPoint, 0))
    return nullptr;
  Node &node = x.getNode();
  GraphBuilder &b = node.builder();
  Term codes(node, parameters->quantize(b, x));
  if (!isEverywhere(range.lowest, getRange(type).min))
    codes = max(codes, folded({node, b.cast(range.lowest, type)}));
  if (!isEverywhere(range.highest, getRange(type).max))
    codes = min(codes, folded({node, b.cast(range.highest, type)}));
  return parameters->dequantize(b, codes);
}

static LogicalResult importIntQuant(Node &node) {
  FailureOr<SmallVector<Term>> operands = readOperands(node, "faaa");
  FailureOr<Rounding> rounding = readRounding(node, "ROUND");
  if (failed(operands) || failed(rounding))
    return failure();
  auto [x, scale, zeroPoint, bits] = std::tuple((*operands)[0], (*operands)[1],
                                                (*operands)[2], (*operands)[3]);
  FailureOr<CodeRange> range = CodeRange::read(node, bits);
  if (failed(range))
    return failure();

  // One signed bit stands for -1 or 1.
  Term steps = countSteps(x, scale, zeroPoint);
  if (range->isSigned && isEverywhere(bits, 1))
    return node.define(scaleSigns(steps, scale, zeroPoint));
  bool mayBeBipolar = range->isSigned && !isEverywhere(bits <= 1, 0);
  if (*rounding == Rounding::TiesToEven && !mayBeBipolar)
    if (Value pair = buildQuantizedPair(x, scale, zeroPoint, *range))
      return node.define(pair);

  Term codes =
      roundToInteger(clamp(steps, range->lowest, range->highest), *rounding);
  if (mayBeBipolar) {
    codes = select(bits <= 1, takeSign(steps), codes);
    range->lowest = min(range->lowest, -1);
  }
  return node.define(
      scaleCodes(codes, range->lowest, range->highest, scale, zeroPoint));
}

static LogicalResult importBipolarQuant(Node &node) {
  FailureOr<SmallVector<Term>> operands = readOperands(node, "fa");
  if (failed(operands))
    return failure();
  return node.define(
      scaleSigns((*operands)[0], (*operands)[1], Term::constant(node, 0)));
}

/// The power of two that is nearest to `x` on a logarithmic scale.
static Term roundLogarithm(Term x) {
  Term below = floorToPowerOfTwo(x);
  return folded(select(x / below <= std::numbers::sqrt2, below, below * 2));
}

static LogicalResult importTrunc(Node &node) {
  bool isFirstVersion = node.inputs().size() <= 5;
  FailureOr<SmallVector<Term>> operands =
      readOperands(node, isFirstVersion ? "faaaa" : "faaaaa");
  FailureOr<Rounding> rounding = readRounding(node, "FLOOR");
  if (failed(operands) || failed(rounding))
    return failure();
  auto [x, scale, zeroPoint, inputBits, outputBits] =
      std::tuple((*operands)[0], (*operands)[1], (*operands)[2], (*operands)[3],
                 operands->back());
  Term codes =
      roundToInteger(countSteps(x, scale, zeroPoint), Rounding::TiesToEven);
  if (isFirstVersion) {
    codes = roundToInteger(codes / folded(pow(2, inputBits - outputBits)),
                           *rounding);
    return node.define(Value((codes - zeroPoint) * scale));
  }

  FailureOr<CodeRange> range = CodeRange::read(node, outputBits);
  if (failed(range))
    return failure();
  Term outputScale = (*operands)[4];
  Term divisor = roundLogarithm(outputScale / scale);
  codes = roundToInteger(clamp(codes / divisor, range->lowest, range->highest),
                         *rounding);
  return node.define(scaleCodes(codes, range->lowest, range->highest,
                                outputScale, folded(zeroPoint / divisor)));
}

/// The float8 type with this precision and range, if there is one.
static Type findFloat8(Term epsilon, Term smallestNormal, Term largest) {
  using enum ElementType;
  for (ElementType type : {F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ}) {
    const llvm::fltSemantics &format = getSemantics(type);
    int precision = static_cast<int>(APFloat::semanticsPrecision(format));
    if (isEverywhere(epsilon, std::ldexp(2, -precision)) &&
        isEverywhere(
            smallestNormal,
            APFloat::getSmallestNormalized(format).convertToDouble()) &&
        isEverywhere(largest, APFloat::getLargest(format).convertToDouble()))
      return toMLIRType(type, Value(epsilon).getContext());
  }
  return nullptr;
}

static LogicalResult importFloatQuant(Node &node) {
  // Subnormals are kept whatever this says.
  node.ignoreAttrs({"has_subnormal"});
  FailureOr<SmallVector<Term>> operands = readOperands(node, "faaaaa");
  FailureOr<Rounding> rounding = readRounding(node, "ROUND");
  if (failed(operands) || failed(rounding))
    return failure();
  bool saturates = node.intAttr("saturation", 1);
  bool hasInfinity = node.intAttr("has_inf", node.intAttr("has_infinity", 0));
  bool hasNaN = node.intAttr("has_nan", 0);
  if (!saturates && !hasInfinity && !hasNaN)
    return node.error() << "expected has_inf or has_nan without saturation";

  auto [x, scale, exponentBits, fractionBits, bias, limit] =
      std::tuple((*operands)[0], (*operands)[1], (*operands)[2], (*operands)[3],
                 (*operands)[4], (*operands)[5]);
  Term epsilon = folded(pow(2, -fractionBits));
  Term smallestNormal = folded(pow(2, 1 - bias));
  Term largest = folded(
      min(limit, (2 - epsilon) * pow(2, pow(2, exponentBits) - 1 - bias)));
  if (Type type = findFloat8(epsilon, smallestNormal, largest);
      type && saturates && *rounding == Rounding::TiesToEven)
    if (auto parameters =
            StoredParameters::get(x, scale, Term::constant(node, 0), type))
      return node.define(parameters->dequantize(
          node.builder(), parameters->quantize(node.builder(), x)));

  Term rounded = roundToFloat(x / scale, epsilon, smallestNormal, *rounding);
  rounded = saturates ? clamp(rounded, -largest, largest)
                      : select(abs(rounded) <= largest, rounded,
                               rounded * (hasInfinity ? HUGE_VAL : NAN));
  return node.define(Value(rounded * scale));
}

void q::addQonnxRules(RuleTable &rules) {
  auto add = [&](StringRef name, ImportFunction import) {
    rules[getRuleName(kQonnxDomain, name)] = Rule::forQuantizer(import);
  };
  add("BipolarQuant", importBipolarQuant);
  add("FloatQuant", importFloatQuant);
  add("IntQuant", importIntQuant);
  add("Quant", importIntQuant);
  add("Trunc", importTrunc);
}
