//===- SignalRules.cpp - Fourier transforms and mel filters ---------------===//
//
// These compute in `f64`, since a spectrum's small values are differences of
// large sums.
//
//===----------------------------------------------------------------------===//

#include "Axes.h"
#include "Formula.h"
#include "Movement.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

/// A longer transform is split into two, if its length has factors.
static constexpr int64_t kLongestDirectTransform = 64;

namespace {
struct Complex {
  Complex map(function_ref<Value(Value)> change) const {
    Node &node = real.getNode();
    return {{node, change(real)}, {node, change(imaginary)}};
  }

  Term real;
  Term imaginary;
};
} // namespace

static Complex multiplyComplex(const Complex &x, const Complex &y,
                               function_ref<Term(Term, Term)> times) {
  return {times(x.real, y.real) - times(x.imaginary, y.imaginary),
          times(x.real, y.imaginary) + times(x.imaginary, y.real)};
}

/// `exp(sign * 2 pi i * row * column / period)`.
static Complex getUnitRoots(Node &node, ArrayRef<Size> matrix, Size period,
                            double sign) {
  Term whole = Term::ofSize(node, period);
  Term steps = Term::positions(node, matrix, 0);
  steps = Term::apply(ElementwiseKind::Rem,
                      {steps * Term::positions(node, matrix, 1), whole});
  Type f64 = node.builder().getF64Type();
  Term angle =
      steps.cast(f64) / whole.cast(f64) * (sign * 2 * std::numbers::pi);
  return {cos(angle), sin(angle)};
}

/// The largest factor up to the square root, or 1 for no split.
static int64_t findRadix(int64_t length) {
  if (length <= kLongestDirectTransform)
    return 1;
  auto radix = static_cast<int64_t>(std::sqrt(length));
  while (length % radix != 0)
    --radix;
  return radix;
}

/// Transforms each of `count` rows of `length` elements, without scaling.
static Complex transformRows(Complex x, Size count, Size length, double sign) {
  Node &node = x.real.getNode();
  GraphBuilder &b = node.builder();
  auto reshape = [&](const Complex &z, ArrayRef<Size> shape) {
    return z.map([&](Value part) { return b.reshape(part, shape); });
  };
  Size radix = findRadix(length.getOr(0));
  if (radix == 1)
    return multiplyComplex(
        reshape(x, {count, length}),
        getUnitRoots(node, {length, length}, length, sign),
        [&](Value rows, Value roots) {
          return Term(node, b.build<MatMulOp>(b.getF64Type(), rows, roots,
                                              Value(), Value()));
        });

  // Cooley and Tukey: as a matrix, a row is transformed down its columns,
  // turned by a root each, transformed across, and read column by column.
  Size rest = length / radix;
  auto transpose = [&](const Complex &z, Size height, Size width) {
    return reshape(z, {count, height, width}).map([&](Value part) {
      return b.transpose(part, {0, 2, 1});
    });
  };
  x = transformRows(transpose(x, radix, rest), count * rest, radix, sign);
  x = multiplyComplex(reshape(x, {count, rest, radix}),
                      getUnitRoots(node, {rest, radix}, length, sign),
                      std::multiplies<>());
  x = transformRows(transpose(x, rest, radix), count * radix, rest, sign);
  return transpose(x, radix, rest);
}

/// The first `kept` frequencies on the last axis of a tensor of `shape`.
static Complex transform(const Complex &x, SmallVector<Size> shape, Size kept,
                         double sign) {
  Node &node = x.real.getNode();
  Size count = product(ArrayRef(shape).drop_back());
  return transformRows(x, count, shape.back(), sign).map([&](Value part) {
    return sliceLast(node, node.builder().reshape(part, shape), 0, kept);
  });
}

/// The last axis holds a real part, and perhaps an imaginary one.
static FailureOr<Complex> splitParts(Node &node, Value tensor) {
  if (rankOf(tensor) < 2 || !llvm::is_contained({1, 2}, shapeOf(tensor).back()))
    return node.error() << "expected a signal of rank 2 or more whose last "
                           "size is 1 or 2, got "
                        << tensor.getType();
  GraphBuilder &b = node.builder();
  bool isComplex = shapeOf(tensor).back() == 2;
  auto getPart = [&](int64_t i) {
    return Term(node, takeEntry(node, tensor, rankOf(tensor) - 1, i))
        .cast(b.getF64Type());
  };
  Term real = getPart(0);
  return Complex{real,
                 isComplex ? getPart(1) : Term(node, b.fillLike(real, 0))};
}

static LogicalResult defineParts(Node &node, ArrayRef<Term> parts) {
  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(node.input(0));
  SmallVector<Size> shape = node.sizesOf(parts.front());
  shape.push_back(1);
  auto columns = llvm::map_to_vector(
      parts, [&](Term part) { return b.reshape(part.cast(type), shape); });
  return node.define(b.build<ConcatOp>(type, columns, shape.size() - 1));
}

/// A positive size that an input gives, or else `fallback`.
static FailureOr<Size> readLength(Node &node, size_t input, const Twine &name,
                                  Size fallback = 0) {
  FailureOr<SmallVector<Size>> sizes =
      node.input(input) ? node.sizesInput(input) : SmallVector<Size>{fallback};
  if (failed(sizes))
    return failure();
  if (sizes->size() != 1)
    return node.error() << "expected one value for " << name << ", got "
                        << sizes->size();
  // The product of two lengths must not overflow.
  using enum ShapeRules::Requirement::Relation;
  if (failed(node.requireSize(sizes->front(), AtLeast, 1, name)) ||
      failed(node.requireSize(sizes->front(), AtMost, INT32_MAX, name)))
    return failure();
  return sizes->front();
}

static FailureOr<Size> readSignalAxis(Node &node) {
  int64_t rank = rankOf(node.input(0));
  Size axis;
  if (node.input(2)) {
    FailureOr<Size> given = readAxis(node, 2, rank);
    if (failed(given))
      return failure();
    axis = *given;
  } else {
    FailureOr<int64_t> given =
        node.axisAttr("axis", node.opset() < 20 ? 1 : -2, rank);
    if (failed(given))
      return failure();
    axis = *given;
  }
  if (failed(node.requireSize(axis, ShapeRules::Requirement::AtMost, rank - 2,
                              "the signal's axis")))
    return failure();
  return axis;
}

static LogicalResult importDFT(Node &node) {
  bool isInverse = node.intAttr("inverse", 0);
  bool isOneSided = node.intAttr("onesided", 0);
  FailureOr<Complex> signal = splitParts(node, node.input(0));
  if (failed(signal))
    return failure();
  FailureOr<Size> axis = readSignalAxis(node);
  if (failed(axis))
    return failure();
  GraphBuilder &b = node.builder();
  RowView view(b, node.sizesOf(signal->real), *axis);
  Size given = view.getLength();
  bool givesReals = isInverse && isOneSided;
  FailureOr<Size> length =
      readLength(node, 1, "dft_length", givesReals ? 2 * given - 2 : given);
  if (failed(length))
    return failure();

  Size half = *length / 2 + 1;
  Size used = min(given, givesReals ? half : *length);
  SmallVector<Size> shape = view.getShape(*length);
  SmallVector<Size> none(shape.size(), 0);
  SmallVector<Size> added = none;
  added.back() = *length - used;
  Complex x = signal->map([&](Value part) {
    return b.pad(sliceLast(node, view.toRows(part), 0, used),
                 b.splat(b.getF64Type(), 0), none, added);
  });
  if (givesReals) {
    // Each frequency stands for its conjugate too, unless it is its own.
    Term twice = Term::positions(node, *length, 0) * 2;
    Term isOwn = equal(twice, 0) | equal(twice, Term::ofSize(node, *length));
    Term weights = select(isOwn, 1, 2).cast(b.getF64Type());
    x = {x.real * weights, x.imaginary * weights};
  }

  Size kept = isOneSided && !isInverse ? half : *length;
  x = transform(x, shape, kept, isInverse ? 1 : -1).map([&](Value part) {
    Term rows(node, part);
    if (isInverse)
      rows = rows / Term::ofSize(node, *length).cast(b.getF64Type());
    return view.fromRows(rows, kept);
  });
  return givesReals ? defineParts(node, x.real)
                    : defineParts(node, {x.real, x.imaginary});
}

static LogicalResult importSTFT(Node &node) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Value window = node.input(2);
  SmallVector<Size> sizes = node.sizesOf(input);
  // PyTorch leaves out the last axis of a real signal.
  if (sizes.size() == 2)
    input = b.reshape(input, {sizes[0], sizes[1], 1});
  if (rankOf(input) != 3)
    return node.error() << "expected a signal of rank 3, got "
                        << input.getType();
  if (window && rankOf(window) != 1)
    return node.error() << "expected a window of rank 1, got "
                        << window.getType();
  Size width = window ? node.sizesOf(window).front() : sizes[1];
  FailureOr<Complex> signal = splitParts(node, input);
  FailureOr<Size> step = readLength(node, 1, "frame_step");
  FailureOr<Size> length = readLength(node, 3, "frame_length", width);
  using enum ShapeRules::Requirement::Relation;
  if (failed(signal) || failed(step) || failed(length) ||
      failed(node.requireSize(*length, AtMost, sizes[1], "frame_length")) ||
      (window &&
       failed(node.requireSize(width, Equal, *length, "the window's size"))))
    return failure();

  SmallVector<Size> frames = {(sizes[1] - *length) / *step + 1, *length};
  Term times = Term::positions(node, frames, 0) * Term::ofSize(node, *step);
  times = times + Term::positions(node, frames, 1);
  frames.insert(frames.begin(), sizes[0]);
  Complex x = signal->map([&](Value part) {
    Term rows(node, b.build<GatherOp>(b.getF64Type(), part, times, 1));
    if (!window)
      return rows;
    return rows *
           Term(node, b.broadcast(b.cast(window, b.getF64Type()), 2, frames));
  });
  Size kept = node.intAttr("onesided", 1) ? *length / 2 + 1 : *length;
  x = transform(x, frames, kept, /*sign=*/-1);
  return defineParts(node, {x.real, x.imaginary});
}

static LogicalResult importMelWeightMatrix(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<Size> bands = readLength(node, 0, "num_mel_bins");
  FailureOr<Size> length = readLength(node, 1, "dft_length");
  FailureOr<Type> type = node.hasAttr("output_datatype")
                             ? node.resultTypeAttr("output_datatype")
                             : Type(b.getF32Type());
  if (failed(bands) || failed(length) || failed(type))
    return failure();
  Type f64 = b.getF64Type();
  SmallVector<Term> hertz;
  for (size_t i : {2, 3, 4}) {
    FailureOr<Value> scalar = node.scalarInput(i);
    if (failed(scalar))
      return failure();
    hertz.push_back(Term(node, *scalar).cast(f64));
  }

  // Mels are a multiple of log(1 + hertz / 700). Corners lie on whole bins.
  Term lowest = log1p(hertz[1] / 700);
  Term spacing = (log1p(hertz[2] / 700) - lowest) /
                 Term::ofSize(node, *bands + 2).cast(f64);
  auto getCorner = [&](double ahead) {
    Term number = Term::positions(node, *bands, 0).cast(f64) + ahead;
    Term frequency = expm1(number * spacing + lowest) * 700;
    return floor(frequency * Term::ofSize(node, *length + 1).cast(f64) /
                 hertz[0]);
  };
  Term left = getCorner(0);
  Term peak = getCorner(1);
  Term right = getCorner(2);
  Term bin = Term::positions(node, {*length / 2 + 1, *bands}, 0).cast(f64);
  Term slope = select(bin < peak, (bin - left) / max(peak - left, 1),
                      (right - bin) / max(right - peak, 1));
  return node.define(
      Value(select(equal(bin, peak), 1, max(slope, 0)).cast(*type)));
}

void q::addSignalRules(RuleTable &rules) {
  rules["DFT"] = importDFT;
  rules["MelWeightMatrix"] = importMelWeightMatrix;
  rules["STFT"] = importSTFT;
}
