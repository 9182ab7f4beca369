//===- Node.cpp - What an import rule works with --------------------------===//

#include "Node.h"

#include "GraphImporter.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/SizeAlgebra.h"
#include "TensorReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::q;

Node::Node(const onnx::NodeProto &proto, ArrayRef<Value> inputs,
           GraphState &graph)
    : proto(proto), values(inputs), graph(graph) {}

bool Node::isProducedBy(StringRef producer, llvm::VersionTuple version) const {
  // What follows the numbers, as in "0.12.post1", is left out.
  StringRef numbers = graph.producerVersion.take_while(
      [](char c) { return llvm::isDigit(c) || c == '.'; });
  llvm::VersionTuple actual;
  return graph.producer == producer && !actual.tryParse(numbers.rtrim('.')) &&
         actual >= version;
}

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

/// Whether `checkInputs` takes this type for this letter.
static bool isOfKind(Type type, char letter) {
  switch (letter) {
  case 'b':
    return type.isInteger(8);
  case 'c':
    return type.isInteger(1);
  case 'f':
    return type.isF32();
  case 'i':
    return type.isSignlessInteger(32);
  case 'r':
    return isa<Float16Type, BFloat16Type, Float32Type>(type);
  default:
    return true;
  }
}

SmallVector<Size> Node::sizesOf(Value tensor) const {
  return graph.sizes.getShape(tensor);
}

LogicalResult Node::reportUnknownInput(size_t i) const {
  return error() << "input '" << proto.input(static_cast<int>(i))
                 << "' must be known at compile time";
}

LogicalResult Node::checkInputs(StringRef letters) const {
  if (values.size() > letters.size())
    return error() << "expected at most " << letters.size() << " inputs, got "
                   << values.size();
  for (auto [i, letter] : llvm::enumerate(letters)) {
    if (!input(i) && !llvm::isUpper(letter))
      return error() << "input " << i << " is missing";
    Type type = input(i) ? elementTypeOf(input(i)) : Type();
    if (type && !isOfKind(type, llvm::toLower(letter)))
      return error() << "input " << i << " cannot be " << type;
  }
  return success();
}

std::optional<Tensor> Node::lookUpConstant(Value value) const {
  return graph.contents.getConstant(value);
}

FailureOr<Tensor> Node::constantInput(size_t i) const {
  if (std::optional<Tensor> tensor = lookUpConstant(input(i)))
    return *tensor;
  return reportUnknownInput(i);
}

FailureOr<SmallVector<Size>> Node::sizesInput(size_t i) const {
  if (std::optional<SmallVector<Size>> sizes = readSizes(input(i)))
    return *sizes;
  return error() << "expected input '" << proto.input(static_cast<int>(i))
                 << "' to be a short list of integers of a known length, got "
                 << input(i).getType();
}

std::optional<SmallVector<Size>> Node::readSizes(Value tensor) const {
  if (failed(graph.importer.trackNewOps()))
    return std::nullopt;
  return graph.contents.readElements(tensor);
}

LogicalResult Node::requireShape(ArrayRef<Size> shape) const {
  using enum ShapeRules::Requirement::Relation;
  // A rule's work can grow as the cube of the rank, so this cannot wait.
  if (std::ssize(shape) > kMaxRank)
    return error() << "a shape has rank " << shape.size()
                   << ", and the limit is " << kMaxRank;
  bool mayOverflow = llvm::any_of(
      shape, [&](Size size) { return dependsOnElements(builder(), size); });
  Size count = 1;
  for (Size size : mayOverflow ? shape : ArrayRef<Size>()) {
    if (failed(requireSize(size, AtLeast, 0, "a size")) ||
        failed(requireSize(size, AtMost, kMaxElements / count, "a size")))
      return failure();
    count = count * max(size, 1);
  }
  return success();
}

LogicalResult Node::requireSize(Size actual,
                                ShapeRules::Requirement::Relation relation,
                                Size bound, const Twine &subject) const {
  if (actual == bound)
    return success();
  if (!actual.getConstant() || !bound.getConstant()) {
    builder().checkSizes(actual, relation, bound,
                         describeLocation(builder().getLoc()) +
                             ": the inputs do not suit " + subject);
    return success();
  }
  ShapeRules::Requirement requirement{{}, relation, {}, subject.str()};
  if (requirement.holds(actual.getOr(0), bound.getOr(0)))
    return success();
  return error() << requirement.explain(actual.getOr(0), bound.getOr(0));
}

FailureOr<SmallVector<int64_t>> Node::intsInputOrAttr(size_t i,
                                                      StringRef name) {
  if (!input(i))
    return intsAttr(name);
  FailureOr<Tensor> tensor = constantInput(i);
  if (failed(tensor))
    return failure();
  return tensor->getInts();
}

FailureOr<SmallVector<int64_t>> Node::axesInputOrAttr(size_t i, int64_t rank) {
  FailureOr<SmallVector<int64_t>> axes = intsInputOrAttr(i, "axes");
  if (failed(axes))
    return failure();
  return normalizeAxes(*axes, rank);
}

FailureOr<Value> Node::scalarInput(size_t i) const {
  if (countElements(shapeOf(input(i))) != 1)
    return error() << "expected input '" << proto.input(static_cast<int>(i))
                   << "' to have one element, got " << input(i).getType();
  return builder().reshape(input(i), {});
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

const onnx::AttributeProto *Node::lookUpAttr(StringRef name) const {
  for (const onnx::AttributeProto &attribute : proto.attribute())
    if (attribute.name() == name)
      return &attribute;
  return nullptr;
}

const onnx::AttributeProto *Node::readAttr(StringRef name, int type) {
  const onnx::AttributeProto *attribute = lookUpAttr(name);
  if (!attribute || attribute->type() != type)
    return nullptr;
  read.insert(name);
  return attribute;
}

bool Node::hasAttr(StringRef name) const { return lookUpAttr(name); }

int64_t Node::intAttr(StringRef name, int64_t fallback) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::INT);
  if (auto given = defaults.find(name); given != defaults.end())
    fallback = given->second;
  return attribute ? attribute->i() : fallback;
}

double Node::floatAttr(StringRef name, double fallback) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::FLOAT);
  return attribute ? attribute->f() : fallback;
}

StringRef Node::stringAttr(StringRef name, StringRef fallback) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::STRING);
  return attribute ? StringRef(attribute->s()) : fallback;
}

SmallVector<int64_t> Node::intsAttr(StringRef name,
                                    ArrayRef<int64_t> fallback) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::INTS);
  return attribute ? llvm::to_vector_of<int64_t>(attribute->ints())
                   : llvm::to_vector(fallback);
}

SmallVector<double> Node::floatsAttr(StringRef name) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::FLOATS);
  return attribute ? llvm::to_vector_of<double>(attribute->floats())
                   : SmallVector<double>();
}

SmallVector<StringRef> Node::stringsAttr(StringRef name) {
  const onnx::AttributeProto *attribute =
      readAttr(name, onnx::AttributeProto::STRINGS);
  return attribute ? llvm::to_vector_of<StringRef>(attribute->strings())
                   : SmallVector<StringRef>();
}

FailureOr<Tensor> Node::tensorAttr(StringRef name) {
  llvm::Expected<Tensor> tensor =
      graph.tensors.read(readAttr(name, onnx::AttributeProto::TENSOR)->t());
  if (!tensor)
    return error() << name << ": " << toString(tensor.takeError());
  return *tensor;
}

FailureOr<Type> Node::typeAttr(StringRef name) {
  llvm::Expected<ElementType> type = convertElementType(intAttr(name, 0));
  if (!type)
    return error() << name << ": " << toString(type.takeError());
  return toMLIRType(*type, builder().getContext());
}

FailureOr<Type> Node::resultTypeAttr(StringRef name) {
  FailureOr<Type> type = typeAttr(name);
  std::optional<Schema> schema = Schema::find(proto.op_type(), opset());
  if (failed(type) || !schema || schema->allowsResult(*toElementType(*type)))
    return type;
  return error() << name << " cannot be " << getOnnxName(*toElementType(*type))
                 << " in opset " << opset();
}

FailureOr<int64_t> Node::axisAttr(StringRef name, int64_t fallback,
                                  int64_t rank) {
  FailureOr<SmallVector<int64_t>> axes =
      normalizeAxes(intAttr(name, fallback), rank);
  if (failed(axes))
    return failure();
  return axes->front();
}

LogicalResult Node::requireIntAttr(StringRef name, int64_t value) {
  if (int64_t actual = intAttr(name, value); actual != value)
    return error() << name << " = " << actual << " is not supported";
  return success();
}

LogicalResult Node::checkAttrsWereRead() const {
  for (const onnx::AttributeProto &attribute : proto.attribute())
    if (!read.contains(attribute.name()))
      return error() << "attribute '" << attribute.name()
                     << "' is not supported";
  return success();
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

FailureOr<SmallVector<int64_t>> Node::normalizeAxes(ArrayRef<int64_t> axes,
                                                    int64_t rank) const {
  SmallVector<int64_t> normal;
  for (int64_t axis : axes) {
    if (axis < -rank || axis >= rank)
      return error() << "axis " << axis << " is out of range for rank " << rank;
    axis += axis < 0 ? rank : 0;
    if (llvm::is_contained(normal, axis))
      return error() << "axis " << axis << " is given twice";
    normal.push_back(axis);
  }
  return normal;
}

//===----------------------------------------------------------------------===//
// Outputs
//===----------------------------------------------------------------------===//

FailureOr<Value> Node::importAs(StringRef name, ArrayRef<Value> inputs,
                                int opset) {
  llvm::SaveAndRestore ownInputs(values, inputs);
  llvm::SaveAndRestore ownOpset(graph.opset, opset);
  if (failed(graph.rules.at(name).import(*this)))
    return failure();
  return outputs.front();
}

LogicalResult Node::importInFloat32(ImportFunction rule) {
  GraphBuilder &b = builder();
  Type type = elementTypeOf(input(0));
  auto widened = llvm::map_to_vector(values, [&](Value value) {
    return value && isNarrowFloat(elementTypeOf(value))
               ? b.cast(value, b.getF32Type())
               : value;
  });
  llvm::SaveAndRestore ownInputs(values, ArrayRef(widened));
  if (failed(rule(*this)))
    return failure();
  return define(b.cast(outputs.front(), type));
}

size_t Node::getNumOutputs() const { return proto.output_size(); }

bool Node::hasOutput(size_t i) const {
  return i < getNumOutputs() && !proto.output(static_cast<int>(i)).empty();
}

LogicalResult Node::define(ValueRange results) {
  outputs.assign(results.begin(), results.end());
  return success();
}
