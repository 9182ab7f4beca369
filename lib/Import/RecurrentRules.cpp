//===- RecurrentRules.cpp - RNN, GRU and LSTM -----------------------------===//
//
// The inputs of all steps are projected at once, and a loop does the rest.
//
//===----------------------------------------------------------------------===//

#include "Gates.h"
#include "Movement.h"
#include "Regions.h"

using namespace mlir;
using namespace mlir::q;

namespace {
enum class Cell : uint8_t { Plain, Gru, Lstm, QuantizedLstm };

/// `x * weights + bias`. With a scale, `x` is quantized by its own range first.
struct Projection {
  Value weights = nullptr;
  Value bias = nullptr;
  Value scale = nullptr;
  Value zeroPoint = nullptr;
};

class Recurrence {
public:
  Recurrence(Node &node, Cell cell)
      : node(node), b(node.builder()), cell(cell),
        gateCount(isLstm() ? 4 : (cell == Cell::Gru ? 3 : 1)) {}

  LogicalResult run();

private:
  enum Input : uint8_t {
    X,
    W,
    R,
    B,
    Lengths,
    InitialH,
    InitialC,
    P,
    WScale,
    WZero,
    RScale,
    RZero,
    kInputs
  };

  /// What the steps of one direction share.
  struct Direction {
    ArrayRef<Gate> gates;
    Projection recurrent;
    /// For a GRU whose reset comes first, the last third of `recurrent`.
    Projection candidate = {};
    Value peepholes = nullptr;
  };

  bool isLstm() const { return cell >= Cell::Lstm; }
  LogicalResult readAttrs();
  LogicalResult readInput(Input i, StringRef name, ArrayRef<Size> shape);
  LogicalResult readInputs();
  Projection getProjection(Input matrix, int64_t direction, int64_t first,
                           int64_t count);
  FailureOr<Value> project(Value x, const Projection &projection);
  Term getPart(Value all, int64_t index);
  Term activate(const Gate &gate, Term x) const {
    return gate(clip ? clamp(x, -*clip, *clip) : x);
  }
  FailureOr<SmallVector<Value>> step(const Direction &direction, Value x,
                                     ValueRange state);
  FailureOr<SmallVector<Value>> runDirection(int64_t index);

  Node &node;
  GraphBuilder &b;
  Cell cell;
  int64_t gateCount;

  int64_t directions = 1;
  bool isLastReversed = false;
  bool isBatchFirst = false;
  bool resetsFirst = false;
  bool couplesForget = false;
  std::optional<double> clip;
  SmallVector<Gate> gates;

  Size length, batch, hidden;
  /// With the batch after the time or direction, and no narrow floats.
  std::array<Value, kInputs> inputs;
};
} // namespace

LogicalResult Recurrence::readAttrs() {
  StringRef direction = node.stringAttr("direction", "forward");
  if (!llvm::is_contained({"forward", "reverse", "bidirectional"}, direction))
    return node.error() << "expected direction 'forward', 'reverse' or "
                        << "'bidirectional', got '" << direction << "'";
  directions = direction == "bidirectional" ? 2 : 1;
  isLastReversed = direction != "forward";
  isBatchFirst = node.intAttr("layout", 0) != 0;
  resetsFirst = cell == Cell::Gru && !node.intAttr("linear_before_reset", 0);
  couplesForget = isLstm() && node.intAttr("input_forget", 0);
  if (node.hasAttr("clip"))
    clip = node.floatAttr("clip", 0);
  if (clip && !(*clip > 0))
    return node.error() << "expected a positive clip, got " << *clip;

  static constexpr StringRef kDefaults[] = {"Sigmoid", "Tanh", "Tanh"};
  FailureOr<SmallVector<Gate>> read = readGates(
      node,
      cell == Cell::Plain ? ArrayRef(kDefaults).take_back()
                          : ArrayRef(kDefaults).take_front(gateCount - 1),
      directions);
  if (succeeded(read))
    gates = std::move(*read);
  return read;
}

LogicalResult Recurrence::readInput(Input i, StringRef name,
                                    ArrayRef<Size> shape) {
  Value tensor = node.input(i);
  if (!tensor)
    return success();
  if (rankOf(tensor) != std::ssize(shape))
    return node.error() << "expected " << name << " to have rank "
                        << shape.size() << ", got " << tensor.getType();
  if (isBatchFirst && (i == X || i == InitialH || i == InitialC))
    tensor = b.transpose(tensor, {1, 0, 2});
  if (failed(node.track()))
    return failure();
  for (auto [size, wanted] : llvm::zip_equal(node.sizesOf(tensor), shape))
    if (failed(node.requireSize(size, ShapeRules::Requirement::Equal, wanted,
                                "a size of " + name)))
      return failure();
  if (isNarrowFloat(elementTypeOf(tensor)))
    tensor = b.cast(tensor, b.getF32Type());
  inputs[i] = b.reshape(tensor, shape);
  return success();
}

LogicalResult Recurrence::readInputs() {
  for (auto [i, name] : {std::pair(X, "X"), {W, "W"}, {R, "R"}})
    if (rankOf(node.input(i)) != 3)
      return node.error() << "expected " << name << " to have rank 3, got "
                          << node.input(i).getType();
  // Quantized weights are stored transposed.
  bool isQuantized = cell == Cell::QuantizedLstm;
  auto getMatrixShape = [&](Size depth) -> SmallVector<Size> {
    if (isQuantized)
      return {directions, depth, hidden * gateCount};
    return {directions, hidden * gateCount, depth};
  };
  length = node.sizesOf(node.input(X))[isBatchFirst ? 1 : 0];
  batch = node.sizesOf(node.input(X))[isBatchFirst ? 0 : 1];
  Size width = node.sizesOf(node.input(W))[isQuantized ? 1 : 2];
  hidden = node.sizesOf(node.input(R))[isQuantized ? 1 : 2];
  if (node.hasAttr("hidden_size")) {
    int64_t given = node.intAttr("hidden_size", 0);
    if (given < 1 || !llvm::isInt<32>(given))
      return node.error() << "expected a hidden_size from 1 to 2^31, got "
                          << given;
    hidden = given;
  }

  if (failed(readInput(X, "X", {length, batch, width})) ||
      failed(readInput(W, "W", getMatrixShape(width))) ||
      failed(readInput(R, "R", getMatrixShape(hidden))) ||
      failed(readInput(B, "B", {directions, hidden * 2 * gateCount})) ||
      failed(readInput(Lengths, "sequence_lens", batch)) ||
      failed(readInput(InitialH, "initial_h", {directions, batch, hidden})) ||
      failed(readInput(InitialC, "initial_c", {directions, batch, hidden})) ||
      failed(readInput(P, "P", {directions, hidden * 3})))
    return failure();
  for (auto [i, name] : {std::pair(WScale, "W_scale"),
                         {WZero, "W_zero_point"},
                         {RScale, "R_scale"},
                         {RZero, "R_zero_point"}}) {
    SmallVector<Size> shape = {directions};
    if (node.input(i) && rankOf(node.input(i)) > 1)
      shape.push_back(hidden * gateCount);
    if (failed(readInput(i, name, shape)))
      return failure();
  }
  return node.track();
}

/// Of `count` gates from the `first`.
Projection Recurrence::getProjection(Input matrix, int64_t direction,
                                     int64_t first, int64_t count) {
  auto get = [&](Input i) { return takeEntry(node, inputs[i], 0, direction); };
  Projection projection{get(matrix)};
  if (inputs[B])
    projection.bias = sliceAxis(
        node, get(B), 0, hidden * (first + (matrix == R ? gateCount : 0)),
        hidden * count);
  if (cell == Cell::QuantizedLstm) {
    projection.scale = get(matrix == R ? RScale : WScale);
    projection.zeroPoint = get(matrix == R ? RZero : WZero);
  } else {
    projection.weights = b.transpose(
        sliceAxis(node, projection.weights, 0, hidden * first, hidden * count),
        {1, 0});
  }
  return projection;
}

FailureOr<Value> Recurrence::project(Value x, const Projection &projection) {
  if (failed(node.track()))
    return failure();
  if (projection.scale)
    return node.importAs("com.microsoft.DynamicQuantizeMatMul",
                         {x, projection.weights, projection.scale,
                          projection.zeroPoint, projection.bias},
                         kBorrowedOpset);
  FailureOr<Value> product =
      node.importAs("MatMul", {x, projection.weights}, kBorrowedOpset);
  if (failed(product) || !projection.bias)
    return product;
  return Value(Term(node, *product) + Term(node, projection.bias));
}

/// The columns of one gate.
Term Recurrence::getPart(Value all, int64_t index) {
  return {node, sliceAxis(node, all, rankOf(all) - 1, hidden * index, hidden)};
}

/// Gives the next state, from the projected input `x`.
FailureOr<SmallVector<Value>> Recurrence::step(const Direction &direction,
                                               Value x, ValueRange state) {
  Term h(node, state.front());
  FailureOr<Value> recurrent = project(h, direction.recurrent);
  if (failed(recurrent))
    return failure();
  auto sum = [&](int64_t gate) {
    return getPart(x, gate) + getPart(*recurrent, gate);
  };
  const Gate &f = direction.gates.front();
  if (cell == Cell::Plain)
    return SmallVector<Value>{activate(f, sum(0))};

  const Gate &g = direction.gates[1];
  if (cell == Cell::Gru) {
    Term update = activate(f, sum(0));
    Term reset = activate(f, sum(1));
    FailureOr<Value> past = resetsFirst
                                ? project(reset * h, direction.candidate)
                                : Value(reset * getPart(*recurrent, 2));
    if (failed(past))
      return failure();
    Term candidate = activate(g, getPart(x, 2) + Term(node, *past));
    return SmallVector<Value>{(1 - update) * candidate + update * h};
  }

  // The gates are input, output, forget and cell, and so are the peepholes.
  auto open = [&](int64_t gate, Term c) {
    return activate(f, direction.peepholes
                           ? sum(gate) + getPart(direction.peepholes, gate) * c
                           : sum(gate));
  };
  Term c(node, state.back());
  Term input = open(0, c);
  Term forget = couplesForget ? 1 - input : open(2, c);
  c = forget * c + input * activate(g, sum(3));
  return SmallVector<Value>{open(1, c) * direction.gates[2](c), c};
}

/// Returns the outputs in the node's order, without their axis of directions.
FailureOr<SmallVector<Value>> Recurrence::runDirection(int64_t index) {
  size_t gatesEach = gates.size() / directions;
  Direction direction{ArrayRef(gates).slice(index * gatesEach, gatesEach),
                      getProjection(R, index, 0, resetsFirst ? 2 : gateCount)};
  if (resetsFirst)
    direction.candidate = getProjection(R, index, 2, 1);
  if (inputs[P])
    direction.peepholes = takeEntry(node, inputs[P], 0, index);
  FailureOr<Value> xs =
      project(inputs[X], getProjection(W, index, 0, gateCount));
  if (failed(xs))
    return failure();

  SmallVector<Value> initial;
  for (Value given : ArrayRef(inputs).slice(InitialH, isLstm() ? 2 : 1))
    initial.push_back(given
                          ? takeEntry(node, given, 0, index)
                          : makeZeros(b, elementTypeOf(*xs), {batch, hidden}));
  Term ends(node,
            inputs[Lengths]
                ? b.reshape(b.cast(inputs[Lengths], b.getI64Type()), {batch, 1})
                : Value());
  bool isReversed = isLastReversed && index == directions - 1;
  auto iterate = [&](Size i, ValueRange state) -> FailureOr<Iteration> {
    Size time = isReversed ? length - 1 - i : i;
    FailureOr<SmallVector<Value>> next =
        step(direction, takeEntry(node, *xs, 0, time), state);
    if (failed(next))
      return failure();
    Value output = next->front();
    // Beyond its end a sequence keeps its state, and gives zeros.
    if (inputs[Lengths]) {
      Term isActive = Term::ofSize(node, time) < ends;
      output = select(isActive, Term(node, output), 0);
      for (auto [after, before] : llvm::zip_equal(*next, state))
        after = select(isActive, Term(node, after), Term(node, before));
    }
    return Iteration{*next, {output}};
  };
  FailureOr<SmallVector<Value>> results =
      buildLoop(node, length, initial, iterate);
  if (failed(results))
    return failure();

  Value ys = results->pop_back_val();
  if (inputs[Lengths])
    for (Value &last : *results)
      last = select(0 < ends, Term(node, last), 0);
  results->insert(results->begin(), isReversed ? reverseAxis(node, ys, 0) : ys);
  return results;
}

LogicalResult Recurrence::run() {
  if (failed(readAttrs()) || failed(readInputs()))
    return failure();
  SmallVector<SmallVector<Value>> parts(isLstm() ? 3 : 2);
  for (int64_t index : llvm::seq(directions)) {
    FailureOr<SmallVector<Value>> results = runDirection(index);
    if (failed(results))
      return failure();
    parts[0].push_back(b.reshape(results->front(), {length, 1, batch, hidden}));
    for (auto [part, last] : llvm::drop_begin(llvm::zip_equal(parts, *results)))
      part.push_back(b.reshape(last, {1, batch, hidden}));
  }

  SmallVector<Value> outputs;
  for (ArrayRef<Value> part : parts) {
    bool isY = outputs.empty();
    Value whole = part.size() == 1 ? part.front()
                                   : b.build<ConcatOp>(elementTypeOf(part[0]),
                                                       part, isY ? 1 : 0);
    if (isBatchFirst)
      whole = isY ? b.transpose(whole, {2, 0, 1, 3})
                  : b.transpose(whole, {1, 0, 2});
    outputs.push_back(b.cast(whole, elementTypeOf(node.input(X))));
  }
  return node.define(outputs);
}

template <Cell Kind>
static LogicalResult importRecurrence(Node &node) {
  if (Kind == Cell::QuantizedLstm && failed(node.checkInputs("fbbFIFFFfbfb")))
    return failure();
  return Recurrence(node, Kind).run();
}

void q::addRecurrentRules(RuleTable &rules) {
  rules["GRU"] = importRecurrence<Cell::Gru>;
  rules["LSTM"] = importRecurrence<Cell::Lstm>;
  rules["RNN"] = importRecurrence<Cell::Plain>;
  rules["com.microsoft.DynamicQuantizeLSTM"] = {
      importRecurrence<Cell::QuantizedLstm>, isFloat32};
}
