//===- Noise.cpp - Where quantization hurts -------------------------------===//

#include "QDialect/Explain/Noise.h"

#include "Counterparts.h"
#include "Observers.h"
#include "QDialect/Compiler/Registration.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Evaluator/Evaluator.h"
#include "QDialect/Explain/Text.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Values.h"

#include <cmath>
#include <format>

using namespace mlir;
using namespace mlir::q;

static double measureRatio(const Tensor &signal, const Tensor &noisy) {
  double power = 0;
  double noise = 0;
  for (int64_t i = 0; i < signal.size(); ++i) {
    double x = signal.getFloat(i);
    double y = noisy.getFloat(i);
    // A mask's infinities are no signal.
    if (!std::isfinite(x) && (x == y || (std::isnan(x) && std::isnan(y))))
      continue;
    power += x * x;
    noise += (x - y) * (x - y);
  }
  if (noise == 0)
    return HUGE_VAL;
  return std::isfinite(noise) ? 10 * std::log10(power / noise) : -HUGE_VAL;
}

/// The node that stands for all that lies between `tensor` and the nearest of
/// `others`: a contraction, or else the last.
static NodeName findMainNode(Value tensor,
                             const DenseMap<Value, size_t> &others) {
  SetVector<Operation *> ops;
  if (Operation *op = tensor.getDefiningOp())
    ops.insert(op);
  for (size_t i = 0; i < ops.size(); ++i) {
    if (isa<ConvOp, MatMulOp>(ops[i]))
      return NodeName::get(ops[i]->getLoc());
    for (Value operand : ops[i]->getOperands())
      if (isa<TensorType>(operand.getType()) && operand.getDefiningOp() &&
          !others.contains(operand))
        ops.insert(operand.getDefiningOp());
  }
  return NodeName::get(tensor.getLoc());
}

/// The float model's inputs, by their names or else by their positions.
static llvm::Expected<SmallVector<Tensor>>
arrangeInputs(func::FuncOp original, func::FuncOp quantized,
              ArrayRef<Tensor> inputs) {
  llvm::Expected<Signature> given = Signature::get(quantized);
  if (!given)
    return given.takeError();
  llvm::Expected<Signature> wanted = Signature::get(original);
  if (!wanted)
    return wanted.takeError();
  if (llvm::Error error = given->checkInputs(inputs))
    return error;
  SmallVector<Tensor> arranged(inputs);
  for (auto [tensor, spec] : llvm::zip(arranged, wanted->inputs))
    for (auto [input, other] : llvm::zip_equal(inputs, given->inputs))
      if (other.name == spec.name)
        tensor = input;
  if (llvm::Error error = wanted->checkInputs(arranged))
    return addSubject("it must take the quantized model's inputs",
                      std::move(error));
  return arranged;
}

static llvm::Expected<SmallVector<Tensor>>
evaluateTensors(func::FuncOp function, ValueRange tensors,
                ArrayRef<Tensor> inputs, Interceptor intercept = nullptr) {
  function.front().getTerminator()->setOperands(tensors);
  eraseUnusedOps(function);
  return evaluateFunction(function, inputs, intercept);
}

static llvm::Expected<std::vector<Noise::Layer>>
measureLayers(func::FuncOp original, ArrayRef<Counterpart> pairs,
              ArrayRef<Tensor> noisy, SmallVector<Tensor> inputs) {
  auto values = llvm::map_to_vector(pairs, std::mem_fn(&Counterpart::original));
  llvm::Expected<SmallVector<Tensor>> clean =
      evaluateTensors(original, values, inputs);
  if (!clean)
    return clean.takeError();
  // Equal names may be chance, or stand for other layouts.
  DenseMap<Value, size_t> positions;
  for (auto [i, value] : llvm::enumerate(values))
    if ((*clean)[i].getShape() == noisy[i].getShape())
      positions[value] = i;

  // The float model runs again, and goes on from each of the other's tensors.
  DenseMap<Value, double> own;
  auto substitute = [&](Value value, const Tensor &tensor) {
    auto position = positions.find(value);
    if (position == positions.end() ||
        noisy[position->second].getShape() != tensor.getShape())
      return tensor;
    const Tensor &other = noisy[position->second];
    own[value] = measureRatio(tensor, other);
    if (other.getElementType() == tensor.getElementType())
      return other;
    return Tensor::fromFloats(tensor.getElementType(), tensor.getShape(),
                              other.getFloats());
  };
  for (auto [argument, input] :
       llvm::zip_equal(original.getArguments(), inputs))
    input = substitute(argument, input);
  auto intercept = [&](Operation *op, ArrayRef<Tensor>,
                       auto evaluate) -> llvm::Expected<Tensor> {
    llvm::Expected<Tensor> result = evaluate();
    if (!result)
      return result;
    return substitute(op->getResult(0), *result);
  };
  auto resumed = evaluateTensors(original, values, inputs, intercept);
  if (!resumed)
    return resumed.takeError();

  std::vector<Noise::Layer> layers;
  for (auto [i, pair] : llvm::enumerate(pairs)) {
    Value value = pair.original;
    // A loop's or a branch's result is not intercepted.
    if (!own.contains(value))
      substitute(value, (*resumed)[i]);
    bool isInput = isa<BlockArgument>(value);
    if (!own.contains(value) || (isInput && own[value] == HUGE_VAL))
      continue;
    NodeName node = isInput ? NodeName{pair.name.str(), "input"}
                            : findMainNode(value, positions);
    layers.push_back({node.name, node.opType, pair.name.str(), own[value],
                      measureRatio((*clean)[i], noisy[i])});
  }
  if (layers.empty())
    return makeError(
        "it shares no tensor and no node with the quantized model, "
        "by name and shape");
  std::ranges::stable_sort(layers, {}, [](const Noise::Layer &layer) {
    return std::pair(layer.own, layer.total);
  });
  return layers;
}

llvm::Expected<Noise> Noise::measure(llvm::MemoryBufferRef quantized,
                                     llvm::MemoryBufferRef original,
                                     ArrayRef<Tensor> inputs,
                                     ArrayRef<std::string> shapes) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  auto blame = [&](llvm::Error error) {
    return addSubject("float model " + original.getBufferIdentifier(),
                      std::move(error));
  };
  auto noisyModule = importOnnxWithAllTensors(quantized, &context, shapes);
  if (!noisyModule)
    return noisyModule.takeError();
  auto cleanModule = importOnnxWithAllTensors(original, &context, shapes);
  if (!cleanModule)
    return blame(cleanModule.takeError());
  auto noisyMain = (*noisyModule)->lookupSymbol<func::FuncOp>("main");
  auto cleanMain = (*cleanModule)->lookupSymbol<func::FuncOp>("main");
  auto cleanInputs = arrangeInputs(cleanMain, noisyMain, inputs);
  if (!cleanInputs)
    return blame(cleanInputs.takeError());

  SmallVector<Counterpart> pairs = findCounterparts(cleanMain, noisyMain);
  auto noisy = evaluateTensors(
      noisyMain,
      llvm::map_to_vector(pairs, std::mem_fn(&Counterpart::quantized)), inputs);
  if (!noisy)
    return noisy.takeError();
  Noise noise;
  if (llvm::Error error = measureLayers(cleanMain, pairs, *noisy, *cleanInputs)
                              .moveInto(noise.layers))
    return blame(std::move(error));
  return noise;
}

void Noise::print(raw_ostream &os) const {
  SmallVector<SmallVector<std::string>> rows = {
      {"Own SQNR", "Total SQNR", "Operator", "Node", "Tensor"}};
  for (const Layer &layer : layers)
    rows.push_back({std::format("{:5.1f} dB", layer.own),
                    std::format("{:5.1f} dB", layer.total), layer.opType,
                    layer.node, layer.tensor});
  printTable(rows, os);
}

llvm::json::Value Noise::toJSON() const {
  // JSON has no infinity, and these still sort.
  auto toNumber = [](double ratio) { return std::clamp(ratio, -999.0, 999.0); };
  llvm::json::Array array;
  for (const Layer &layer : layers)
    array.push_back(llvm::json::Object{{"node", toJSONString(layer.node)},
                                       {"operator", toJSONString(layer.opType)},
                                       {"tensor", toJSONString(layer.tensor)},
                                       {"own_db", toNumber(layer.own)},
                                       {"total_db", toNumber(layer.total)}});
  return llvm::json::Object{{"layers", std::move(array)}};
}
