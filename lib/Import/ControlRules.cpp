//===- ControlRules.cpp - If, Loop and Scan -------------------------------===//

#include "GraphImporter.h"
#include "Movement.h"
#include "QDialect/Support/Error.h"
#include "Regions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

/// Imports the graph in the attribute `name`, which must have `count` outputs.
static FailureOr<SmallVector<Value>>
importGraph(Node &node, StringRef name, ValueRange arguments, size_t count) {
  llvm::Expected<SmallVector<Value>> outputs =
      node.state().importer.importSubgraph(node.graphAttr(name), arguments);
  if (!outputs)
    return node.error() << toString(addSubject(name, outputs.takeError()));
  if (outputs->size() != count)
    return node.error() << "expected " << name << " to have " << count
                        << " outputs, got " << outputs->size();
  return std::move(*outputs);
}

static FailureOr<Size> readOnlyElement(Node &node, size_t i) {
  FailureOr<Value> scalar = node.scalarInput(i);
  if (failed(scalar))
    return failure();
  return readSize(node, *scalar);
}

//===----------------------------------------------------------------------===//
// If
//===----------------------------------------------------------------------===//

static FailureOr<SmallVector<Value>> importBranch(Node &node, bool isThen) {
  return importGraph(node, isThen ? "then_branch" : "else_branch", {},
                     node.getNumOutputs());
}

static LogicalResult inlineBranch(Node &node, bool isThen) {
  node.ignoreAttrs({"then_branch", "else_branch"});
  FailureOr<SmallVector<Value>> outputs = importBranch(node, isThen);
  return failed(outputs) ? failure() : node.define(*outputs);
}

/// What follows is compiled for one rank. This is how exporters write a squeeze
/// of an axis that they cannot see to be 1.
static LogicalResult assumeBranch(Node &node, Size condition) {
  BranchGuess &guess = node.state().importer.getBranchGuess();
  guess.wasNeeded = true;
  bool isThen = guess.isThen;
  node.builder().checkSizes(
      condition, ShapeRules::Requirement::Equal, isThen ? 1 : 0,
      describeLocation(node.builder().getLoc()) +
          ": the branches give different ranks, so only " +
          (isThen ? "then_branch" : "else_branch") +
          " is compiled, and these inputs need the other");
  return inlineBranch(node, isThen);
}

/// What two branches' outputs have in common, unless their ranks conflict.
static std::optional<PartialShape> joinShapes(Node &node, Value x, Value y) {
  // Models mix scalars and lists of one, which broadcast alike.
  if (countElements(shapeOf(x)) == 1 && countElements(shapeOf(y)) == 1)
    return PartialShape(std::max(rankOf(x), rankOf(y)), Size(1));
  if (rankOf(x) != rankOf(y))
    return std::nullopt;
  PartialShape shape;
  for (auto [size, other] : llvm::zip_equal(node.sizesOf(x), node.sizesOf(y)))
    shape.push_back(size == other ? std::optional(size) : std::nullopt);
  return shape;
}

static LogicalResult importIf(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<Size> condition = readOnlyElement(node, 0);
  if (failed(condition))
    return failure();
  if (condition->getConstant())
    return inlineBranch(node, *condition != 0);

  SmallVector<std::pair<Draft, SmallVector<Value>>, 2> branches;
  for (bool isThen : {true, false}) {
    Draft draft(node);
    FailureOr<SmallVector<Value>> outputs = importBranch(node, isThen);
    if (failed(outputs))
      return failure();
    draft.leave();
    branches.emplace_back(draft, *outputs);
  }

  SmallVector<PartialShape> shapes;
  SmallVector<Type> types;
  for (auto [x, y] : llvm::zip_equal(branches[0].second, branches[1].second)) {
    if (elementTypeOf(x) != elementTypeOf(y))
      return node.error() << "expected the branches to give one element type, "
                          << "got " << x.getType() << " and " << y.getType();
    std::optional<PartialShape> shape = joinShapes(node, x, y);
    if (!shape)
      return assumeBranch(node, *condition);
    shapes.push_back(*shape);
    types.push_back(getTensorType(elementTypeOf(x), *shape));
  }

  auto choice = b.create<scf::IfOp>(types, isNonZero(b, *condition));
  for (auto [branch, region] :
       llvm::zip_equal(branches, choice->getRegions())) {
    auto &[draft, outputs] = branch;
    b.setInsertionPointToEnd(&draft.getBlock());
    for (auto [output, type] : llvm::zip_equal(outputs, types))
      output = retype(node, output, type);
    b.create<scf::YieldOp>(outputs);
    draft.moveTo(region);
    draft.leave();
  }
  for (auto [result, shape] : llvm::zip_equal(choice.getResults(), shapes))
    setSizes(node, result, shape);
  return node.define(choice.getResults());
}

//===----------------------------------------------------------------------===//
// Loop
//===----------------------------------------------------------------------===//

/// A node may leave out the last outputs of its body.
static size_t countBodyOutputs(Node &node, size_t least) {
  return std::max<size_t>(node.graphAttr("body").output_size(), least);
}

/// Some bodies declare the iteration's number or the condition as a list.
static Value shapeAsDeclared(Node &node, int input, Value scalar) {
  const onnx::GraphProto &body = node.graphAttr("body");
  bool isList = input < body.input_size() &&
                body.input(input).type().tensor_type().shape().dim_size() == 1;
  return isList ? node.builder().reshape(scalar, Size(1)) : scalar;
}

static LogicalResult importLoop(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<Size> limit =
      node.input(0) ? readOnlyElement(node, 0) : Size(INT64_MAX);
  FailureOr<Size> begins = node.input(1) ? readOnlyElement(node, 1) : Size(1);
  if (failed(limit) || failed(begins))
    return failure();
  ValueRange initial =
      node.inputs().drop_front(std::min<size_t>(node.inputs().size(), 2));

  auto iterate = [&](Size i, ValueRange state) -> FailureOr<Iteration> {
    SmallVector<Value> arguments = {
        shapeAsDeclared(node, 0, b.fromSize(i)),
        shapeAsDeclared(node, 1, b.splat(b.getI1Type(), 1))};
    llvm::append_range(arguments, state);
    FailureOr<SmallVector<Value>> outputs =
        importGraph(node, "body", arguments,
                    countBodyOutputs(node, 1 + std::max(node.getNumOutputs(),
                                                        state.size())));
    if (failed(outputs))
      return failure();
    Value condition = outputs->front();
    if (!elementTypeOf(condition).isInteger(1) ||
        countElements(shapeOf(condition)) != 1)
      return node.error() << "expected the body's condition to be one boolean, "
                          << "got " << condition.getType();
    Size continues = readSize(node, condition);
    if (continues == 1 && *limit == INT64_MAX && *begins != 0)
      return node.error() << "the loop never ends: it has no trip count, and "
                             "its condition is always true";
    ArrayRef<Value> rest = ArrayRef(*outputs).drop_front();
    return Iteration{llvm::to_vector(rest.take_front(state.size())),
                     llvm::to_vector(rest.drop_front(state.size())), continues};
  };
  FailureOr<SmallVector<Value>> results =
      buildLoop(node, ifEqual(*begins, 0, 0, max(*limit, 0)), initial, iterate);
  return failed(results) ? failure() : node.define(*results);
}

//===----------------------------------------------------------------------===//
// Scan
//===----------------------------------------------------------------------===//

/// One number for each of `count` tensors, which is 0 by default.
static FailureOr<SmallVector<int64_t>> readEach(Node &node, StringRef name,
                                                size_t count) {
  SmallVector<int64_t> list = node.intsAttr(name, SmallVector<int64_t>(count));
  if (list.size() != count)
    return node.error() << "expected " << count << " entries in " << name
                        << ", got " << list.size();
  if (name.ends_with("directions"))
    for (int64_t direction : list)
      if (direction != 0 && direction != 1)
        return node.error()
               << "expected " << name << " of 0 or 1, got " << direction;
  return list;
}

/// The size that all `tensors` have on their `axes`, which this normalizes.
static FailureOr<Size> getCommonSize(Node &node, ValueRange tensors,
                                     MutableArrayRef<int64_t> axes,
                                     StringRef subject) {
  std::optional<Size> common;
  for (auto [tensor, axis] : llvm::zip_equal(tensors, axes)) {
    FailureOr<SmallVector<int64_t>> normal =
        node.normalizeAxes(axis, rankOf(tensor));
    if (failed(normal))
      return failure();
    axis = normal->front();
    Size size = node.sizesOf(tensor)[axis];
    if (failed(node.requireSize(size, ShapeRules::Requirement::Equal,
                                common.value_or(size), subject)))
      return failure();
    if (!common || size.getConstant())
      common = size;
  }
  return *common;
}

/// `inputs` are the state and then a sequence for each of `axes`.
static FailureOr<SmallVector<Value>> buildScan(Node &node, ValueRange inputs,
                                               ArrayRef<int64_t> axes,
                                               ArrayRef<int64_t> directions,
                                               Size length) {
  auto iterate = [&](Size i, ValueRange state) -> FailureOr<Iteration> {
    SmallVector<Value> arguments(state);
    for (auto [sequence, axis, isReversed] :
         llvm::zip_equal(inputs.take_back(axes.size()), axes, directions))
      arguments.push_back(
          takeEntry(node, sequence, axis, isReversed ? length - 1 - i : i));
    FailureOr<SmallVector<Value>> outputs = importGraph(
        node, "body", arguments,
        countBodyOutputs(node, std::max(node.getNumOutputs(), state.size())));
    if (failed(outputs))
      return failure();
    return Iteration{
        llvm::to_vector(ArrayRef(*outputs).take_front(state.size())),
        llvm::to_vector(ArrayRef(*outputs).drop_front(state.size()))};
  };
  return buildLoop(node, length, inputs.drop_back(axes.size()), iterate);
}

/// In opset 8 every tensor has a batch, each of whose sequences has a length.
static LogicalResult importBatchedScan(Node &node, size_t sequences) {
  GraphBuilder &b = node.builder();
  Value lengths = node.input(0);
  ValueRange inputs = node.inputs().drop_front();
  if (lengths && rankOf(lengths) != 1)
    return node.error() << "expected sequence_lens of rank 1, got "
                        << lengths.getType();
  FailureOr<SmallVector<int64_t>> directions =
      readEach(node, "directions", sequences);
  ValueRange batched = lengths ? node.inputs() : inputs;
  SmallVector<int64_t> zeros(batched.size(), 0);
  SmallVector<int64_t> ones(sequences, 1);
  FailureOr<Size> batch = getCommonSize(node, batched, zeros, "the batch size");
  FailureOr<Size> longest = getCommonSize(node, inputs.take_back(sequences),
                                          ones, "the sequence length");
  if (failed(directions) || failed(batch) || failed(longest))
    return failure();

  auto iterate = [&](Size i, ValueRange) -> FailureOr<Iteration> {
    Size length = *longest;
    if (lengths)
      length =
          min(max(readSize(node, takeEntry(node, lengths, 0, i)), 0), length);
    FailureOr<SmallVector<Value>> results = buildScan(
        node,
        llvm::map_to_vector(
            inputs, [&](Value input) { return takeEntry(node, input, 0, i); }),
        ArrayRef(zeros).take_front(sequences), *directions, length);
    if (failed(results))
      return failure();
    for (Value &stack : llvm::drop_begin(*results, inputs.size() - sequences)) {
      if (!lengths)
        break;
      SmallVector<Size> shape = node.sizesOf(stack);
      shape.front() = *longest;
      Type type = elementTypeOf(stack);
      stack = b.build<UpdateOp>(type, makeZeros(b, type, shape), stack,
                                b.splat(b.getI64Type(), 0), 0);
    }
    return Iteration{{}, *results};
  };
  FailureOr<SmallVector<Value>> results = buildLoop(node, *batch, {}, iterate);
  return failed(results) ? failure() : node.define(*results);
}

static LogicalResult importScan(Node &node) {
  bool isBatched = node.opset() < 9;
  int64_t tensors = std::ssize(node.inputs()) - (isBatched ? 1 : 0);
  int64_t sequences = node.intAttr("num_scan_inputs", 0);
  if (sequences < 1 || sequences > tensors)
    return node.error() << "expected num_scan_inputs from 1 to " << tensors
                        << ", got " << sequences;
  if (isBatched)
    return importBatchedScan(node, sequences);

  size_t states = tensors - sequences;
  size_t stacks = countBodyOutputs(node, states) - states;
  auto inputAxes = readEach(node, "scan_input_axes", sequences);
  auto inputDirections = readEach(node, "scan_input_directions", sequences);
  auto outputAxes = readEach(node, "scan_output_axes", stacks);
  auto outputDirections = readEach(node, "scan_output_directions", stacks);
  if (failed(inputAxes) || failed(inputDirections) || failed(outputAxes) ||
      failed(outputDirections))
    return failure();
  FailureOr<Size> length = getCommonSize(node, node.inputs().drop_front(states),
                                         *inputAxes, "the sequence length");
  if (failed(length))
    return failure();
  FailureOr<SmallVector<Value>> results =
      buildScan(node, node.inputs(), *inputAxes, *inputDirections, *length);
  if (failed(results))
    return failure();

  for (auto [stack, axis, isReversed] :
       llvm::zip_equal(llvm::drop_begin(*results, states), *outputAxes,
                       *outputDirections)) {
    FailureOr<SmallVector<int64_t>> normal =
        node.normalizeAxes(axis, rankOf(stack));
    if (failed(normal))
      return failure();
    stack = moveAxis(node.builder(),
                     isReversed ? reverseAxis(node, stack, 0) : stack, 0,
                     normal->front());
  }
  return node.define(*results);
}

/// Optional values are out of scope, but these two also take a plain tensor,
/// with which a function asks whether its caller has left an input out.
static LogicalResult importHasElement(Node &node) {
  GraphBuilder &b = node.builder();
  return node.define(b.splat(b.getI1Type(), node.input(0) ? 1 : 0));
}

static LogicalResult importGetElement(Node &node) {
  return node.define(node.input(0));
}

void q::addControlRules(RuleTable &rules) {
  rules["If"] = importIf;
  rules["Loop"] = importLoop;
  rules["OptionalGetElement"] = {importGetElement, isAnyType,
                                 "optional values"};
  rules["OptionalHasElement"] = {importHasElement, isAnyType,
                                 "optional values"};
  rules["Scan"] = importScan;
}
