//===- Report.cpp - How a model runs, and why -----------------------------===//

#include "QDialect/Explain/Report.h"

#include "Lowered.h"
#include "Observers.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Explain/Text.h"
#include "QDialect/Target/Gpu.h"
#include "Reasons.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::q;

namespace json = llvm::json;

static constexpr StringRef kRunsAs[] = {"integer", "float", "conversion",
                                        "folded"};
static constexpr StringRef kPlainInstructions = "multiply+add";

namespace {
struct ReportedNode : NodeName {
  StringRef runsAs;
  FloatReason reason;
  SmallVector<std::string> instructions;
};
} // namespace

struct Report::Impl {
  Impl(Model &model, StringRef target)
      : target(target), reasons(model.getMain()) {}

  void addLowered(ModuleOp module);
  size_t count(StringRef runsAs) const {
    return std::ranges::count(nodes, runsAs, &ReportedNode::runsAs);
  }
  size_t countFallbacks() const {
    return llvm::count_if(nodes, [](const ReportedNode &node) {
      return node.reason.fallback == Fallback::Products;
    });
  }
  void printMemory(raw_ostream &os) const;

  std::string target;
  SmallVector<SmallVector<int64_t>> shapes;
  /// These two are of use only while the model lives.
  FloatReasons reasons;
  DenseMap<Location, size_t> positions;

  /// What `printReport` and `printHostWork` say.
  std::string overview;
  std::vector<ReportedNode> nodes;
  std::pair<size_t, size_t> products;
  json::Array hostWork;
  std::optional<MemoryUse> memory;
};

void Report::Impl::addLowered(ModuleOp module) {
  if (memory)
    return;
  SymbolTableCollection symbols;
  auto caller = module.lookupSymbol<func::FuncOp>("main");
  memory = MemoryUse::get(caller, shapes);
  DenseMap<Operation *, SmallVector<std::string>> byKernel;
  caller.walk([&](func::CallOp call) {
    std::optional<Location> layer = findMarkedContraction(call.getLoc());
    // A kernel that packs or copies for the contraction has its location too.
    if (!layer || call.getCallee().starts_with("copy") ||
        call.getCallee().contains("_pack"))
      return;
    auto kernel = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    SmallVector<std::string> &used = byKernel[kernel];
    if (used.empty())
      used = findInstructions(kernel, target, symbols);
    if (used.empty())
      used.push_back(kPlainInstructions.str());
    (*layer)->walk([&](Location part) {
      if (auto position = positions.find(part); position != positions.end())
        for (const std::string &instruction : used)
          if (auto &listed = nodes[position->second].instructions;
              !llvm::is_contained(listed, instruction))
            listed.push_back(instruction);
      return WalkResult::advance();
    });
  });
}

Report::Report(Model &model, StringRef target, ArrayRef<Tensor> inputs)
    : impl(std::make_shared<Impl>(model, target)) {
  for (const Tensor &input : inputs)
    impl->shapes.emplace_back(input.getShape());
  observeAfter(model, "q-fuse-quantized", [impl = impl](Operation *function) {
    impl->reasons.noteObstacles(function);
  });
  markContractions(model);
  // A GPU's kernels are bytes by the time of the second.
  for (StringRef pass : {StringLiteral("q-emit-code-object"), kLowerTasksPass})
    observeBefore(model, pass, [impl = impl](Operation *module) {
      impl->addLowered(cast<ModuleOp>(module));
    });
}

void Report::addNodes(const Model &model) {
  llvm::raw_string_ostream os(impl->overview);
  printReport(model, os);
  impl->products = countIntegerProducts(model);
  for (auto &[location, work] : classifyNodes(model)) {
    NodeName name = NodeName::get(location);
    // An operation that a pass has built at a constant's location is no node.
    if (name.name.empty() && name.opType.empty() && !work.contracts)
      continue;
    impl->positions[location] = impl->nodes.size();
    impl->nodes.push_back({name,
                           work.runsAs,
                           work.runsAs == "float"
                               ? impl->reasons.explain(location, work)
                               : FloatReason(),
                           {}});
  }
  if (!GpuTarget::isGpuName(impl->target))
    return;
  printHostWork(model, os);
  for (auto [op, work] : findHostWork(model))
    impl->hostWork.push_back(
        json::Object{{"node", toJSONString(NodeName::get(op->getLoc()).name)},
                     {"work", work}});
}

llvm::Error Report::forbid(Fallback fallback) const {
  SmallVector<std::string> lines;
  for (const ReportedNode &node : impl->nodes)
    if (node.reason.fallback != Fallback::None &&
        node.reason.fallback <= fallback)
      lines.push_back(
          toPrintable(node.describe() +
                      " is quantized, but runs in float: " + node.reason.text));
  return lines.empty() ? llvm::Error::success()
                       : llvm::createStringError(llvm::join(lines, "\n"));
}

static std::string formatBytes(int64_t bytes) {
  std::string text = std::to_string(bytes) + " bytes";
  if (bytes >= 1 << 20)
    text +=
        llvm::formatv(" ({0:f1} MiB)", static_cast<double>(bytes) / (1 << 20));
  return text;
}

void Report::Impl::printMemory(raw_ostream &os) const {
  os << "weights: " << formatBytes(memory->weightBytes) << "\narena: ";
  if (!memory->arenaBytes)
    os << "depends on the inputs' sizes, which --shape can fix";
  else
    os << formatBytes(*memory->arenaBytes)
       << (memory->arenaDependsOnInputs ? " for these inputs' sizes" : "");
  if (memory->allocatesInRun)
    os << "; other buffers are allocated during a run";
  os << '\n';
}

void Report::print(raw_ostream &os) const {
  os << impl->overview;
  SmallVector<SmallVector<std::string>> floats = {
      {"Stayed in float", "Fallback", "Why"}};
  SmallVector<SmallVector<std::string>> instructions = {
      {"Instructions", "Node"}};
  for (const ReportedNode &node : impl->nodes) {
    if (node.runsAs == "float")
      floats.push_back(
          {node.name, node.reason.fallback == Fallback::Products ? "yes" : "no",
           node.reason.text});
    if (!node.instructions.empty())
      instructions.push_back({llvm::join(node.instructions, ","), node.name});
  }
  for (const auto &table : {floats, instructions}) {
    if (table.size() > 1) {
      os << '\n';
      printTable(table, os);
    }
  }

  os << "\nnodes: ";
  llvm::interleaveComma(kRunsAs, os, [&](StringRef runsAs) {
    os << impl->count(runsAs) << ' ' << runsAs;
  });
  os << llvm::formatv(
      "\nproducts: {0} in integers, {1} in float, {2} of them by "
      "fallback\n",
      impl->products.first, impl->products.second - impl->products.first,
      impl->countFallbacks());
  if (impl->memory)
    impl->printMemory(os);
}

json::Value Report::toJSON() const {
  json::Array nodes;
  for (const ReportedNode &node : impl->nodes) {
    json::Object entry{{"node", toJSONString(node.name)},
                       {"operator", toJSONString(node.opType)},
                       {"runs_as", node.runsAs}};
    if (node.runsAs == "float") {
      entry["reason"] = toJSONString(node.reason.text);
      entry["fallback"] = node.reason.fallback == Fallback::Products;
    }
    if (!node.instructions.empty())
      entry["instructions"] = json::Array(node.instructions);
    nodes.push_back(std::move(entry));
  }
  json::Object summary{{"integer_products", impl->products.first},
                       {"products", impl->products.second},
                       {"fallbacks", impl->countFallbacks()}};
  for (StringRef runsAs : kRunsAs)
    summary[runsAs] = impl->count(runsAs);

  json::Object report{{"target", toJSONString(impl->target)},
                      {"nodes", std::move(nodes)},
                      {"summary", std::move(summary)},
                      {"host_work", json::Array(impl->hostWork)}};
  if (const std::optional<MemoryUse> &memory = impl->memory) {
    report["weight_bytes"] = memory->weightBytes;
    report["arena_bytes"] = memory->arenaBytes;
    report["arena_depends_on_inputs"] = memory->arenaDependsOnInputs;
    report["allocates_in_run"] = memory->allocatesInRun;
  }
  return report;
}
