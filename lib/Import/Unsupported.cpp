//===- Unsupported.cpp - Refuses operators before the import --------------===//

#include "Unsupported.h"

#include "CustomRules.h"
#include "Functions.h"
#include "QDialect/Support/Error.h"
#include "Rules.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::q;

StringRef q::getExcludedFamily(StringRef domain, StringRef opType) {
  if (domain == "ai.onnx.ml")
    return "classical machine learning";
  if (domain == "ai.onnx.preview.training" || domain == "ai.onnx.training")
    return "training";
  if (!isDefaultDomain(domain))
    return "";
  return llvm::StringSwitch<StringRef>(opType)
      .StartsWith("String", "strings")
      .Case("RegexFullMatch", "strings")
      .StartsWith("Sequence", "sequences")
      .Cases("ConcatFromSequence", "SplitToSequence", "sequences")
      .StartsWith("Optional", "optional values")
      .StartsWith("Random", "random numbers")
      .Cases("Bernoulli", "Multinomial", "random numbers")
      .Case("ImageDecoder", "image files")
      .Default("");
}

using CallGraph = DenseMap<const onnx::FunctionProto *,
                           SmallVector<const onnx::FunctionProto *>>;

/// Strikes out the functions that nothing left calls. Only a cycle stops that.
static llvm::Error checkRecursion(ArrayRef<const onnx::FunctionProto *> called,
                                  CallGraph &callees) {
  DenseMap<const onnx::FunctionProto *, int64_t> callers;
  for (const onnx::FunctionProto *function : called)
    for (const onnx::FunctionProto *callee : callees[function])
      ++callers[callee];
  auto isFree = [&](const auto *function) { return callers[function] == 0; };
  for (auto free = llvm::filter_to_vector(called, isFree); !free.empty();)
    for (const onnx::FunctionProto *callee : callees[free.pop_back_val()])
      if (--callers[callee] == 0)
        free.push_back(callee);
  const auto *stuck = llvm::find_if_not(called, isFree);
  if (stuck == called.end())
    return llvm::Error::success();
  return makeError("function {0} is called recursively, which ONNX forbids",
                   getRuleName((*stuck)->domain(), (*stuck)->name()));
}

llvm::Error q::checkOperators(const onnx::ModelProto &model,
                              MLIRContext *context) {
  LocalFunctions functions(model);
  std::map<std::string, SmallVector<const onnx::NodeProto *>> unsupported;
  SetVector<const onnx::FunctionProto *> called;
  CallGraph callees;
  auto scan = [&](const NodeList &nodes, const onnx::FunctionProto *caller) {
    walkNodes(nodes, [&](const onnx::NodeProto &node) {
      std::string name = getRuleName(node.domain(), node.op_type());
      if (getRules().contains(name) || findCustomRule(context, name))
        return;
      const onnx::FunctionProto *callee = functions.find(node);
      if (!callee)
        return unsupported[name].push_back(&node);
      called.insert(callee);
      callees[caller].push_back(callee);
    });
  };
  scan(model.graph().node(), nullptr);
  // Scanning a function adds its callees to the list.
  for (size_t scanned = 0; scanned < called.size();) {
    const onnx::FunctionProto *function = called[scanned++];
    scan(function->node(), function);
  }

  llvm::Error errors = checkRecursion(called.getArrayRef(), callees);
  for (const auto &[name, nodes] : unsupported) {
    const onnx::NodeProto &first = *nodes.front();
    std::string rest;
    if (nodes.size() > 1)
      rest = " and " + std::to_string(nodes.size() - 1) + " more";
    if (StringRef family = getExcludedFamily(first.domain(), first.op_type());
        !family.empty())
      rest += ": operators for " + family.str() + " are out of scope";
    errors = joinErrors(std::move(errors),
                        makeError("unsupported operator {0}, in node '{1}'{2}",
                                  name, identify(first).name, rest));
  }
  return errors;
}
