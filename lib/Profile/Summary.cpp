//===- Summary.cpp - A profile as tables and as JSON ----------------------===//

#include "Recording.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::q::profile;

namespace json = llvm::json;
using llvm::formatv;

static constexpr size_t kNamesInRow = 3;
static constexpr size_t kStepsInRow = 4;
static constexpr size_t kKernelRows = 20;

namespace {
/// Sites that share a row, the first of which describes it.
struct Group {
  const Site &first() const { return *sites.front(); }

  SmallVector<const Site *, 1> sites;
  Effort effort;
};

using Row = SmallVector<std::string, 0>;
} // namespace

/// Joins the sites whose keys are equal. The slowest group comes first.
template <typename GetKey>
static std::vector<Group> groupBy(const Recording &recording, GetKey getKey) {
  std::map<decltype(getKey(std::declval<const Site &>())), size_t> positions;
  std::vector<Group> groups;
  for (const Site &site : recording.sites) {
    auto [entry, isNew] = positions.try_emplace(getKey(site), groups.size());
    Group &group = isNew ? groups.emplace_back() : groups[entry->second];
    group.sites.push_back(&site);
    group.effort += site.effort;
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group &group) {
    return group.effort.nanoseconds;
  });
  return groups;
}

static std::vector<Group> groupByCall(const Recording &recording) {
  return groupBy(recording, [](const Site &site) { return &site; });
}

/// One kernel may serve layers of different sizes.
static std::vector<Group> groupByKernel(const Recording &recording) {
  return groupBy(recording, [](const Site &site) {
    return std::pair(site.kernel, site.describeShape(site.sizes));
  });
}

static std::vector<Group> groupByKind(const Recording &recording) {
  return groupBy(recording, [](const Site &site) {
    return std::pair(site.kind, site.types);
  });
}

static Effort getTotal(const Recording &recording) {
  Effort total;
  for (const Site &site : recording.sites)
    total += site.effort;
  return total;
}

static double ratio(double dividend, double divisor) {
  return divisor > 0 ? dividend / divisor : 0;
}

namespace {
/// An effort in one average run. Rates are per second.
struct Figures {
  Figures(const Effort &effort, const Recording &recording) {
    auto runs = static_cast<double>(recording.runs);
    auto time = static_cast<double>(effort.nanoseconds);
    share = ratio(time, static_cast<double>(getTotal(recording).nanoseconds));
    seconds = ratio(time, runs) / 1e9;
    bestSeconds =
        ratio(static_cast<double>(effort.bestNanoseconds), runs) / 1e9;
    calls = ratio(static_cast<double>(effort.calls), runs);
    operations = ratio(effort.operations, runs);
    bytesRead = ratio(effort.bytesRead, runs);
    bytesWritten = ratio(effort.bytesWritten, runs);
    operationRate = ratio(operations, seconds);
    byteRate = ratio(bytesRead + bytesWritten, seconds);
    if (!recording.isOnGpu)
      threads = ratio(static_cast<double>(effort.busyNanoseconds), time);
  }

  double share, seconds, bestSeconds, calls, operations, bytesRead,
      bytesWritten;
  double operationRate, byteRate;
  std::optional<double> threads;
};
} // namespace

static double getRunSeconds(const Recording &recording) {
  return ratio(static_cast<double>(recording.runNanoseconds) / 1e9,
               static_cast<double>(recording.runs));
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

/// Keeps a name from breaking its line, or from commanding a terminal.
static std::string makePrintable(StringRef name) {
  std::string text;
  for (unsigned char byte : name) {
    if (byte < ' ' || byte == 0x7f)
      text += "\\x" + llvm::utohexstr(byte, /*LowerCase=*/true, /*Width=*/2);
    else
      text += static_cast<char>(byte);
  }
  return text;
}

static std::string listNames(ArrayRef<StringRef> names, size_t limit) {
  std::string text = makePrintable(llvm::join(names.take_front(limit), ", "));
  if (names.size() > limit)
    text += formatv(" (+{0})", names.size() - limit);
  return text;
}

static Row startRow(const Effort &effort, const Recording &recording) {
  Figures figures(effort, recording);
  bool isWhole = figures.calls == std::round(figures.calls);
  return {formatv("{0:P1}", figures.share),
          formatv("{0:F4}", figures.seconds * 1e3),
          formatv("{0:F4}", figures.bestSeconds * 1e3),
          formatv(isWhole ? "{0:F0}" : "{0:F1}", figures.calls),
          figures.operations > 0
              ? formatv("{0:F1}", figures.operationRate / 1e9).str()
              : "-",
          formatv("{0:F1}", figures.byteRate / 1e9),
          figures.threads ? formatv("{0:F1}", *figures.threads).str() : "-"};
}

/// `rows` have the figures, and then a cell for each of `headings`.
static void printRows(raw_ostream &os, StringRef title,
                      ArrayRef<StringRef> headings, std::vector<Row> rows) {
  Row first = {"share", "ms/run", "best", "calls", "GOP/s", "GB/s", "threads"};
  size_t figures = first.size();
  for (StringRef heading : headings)
    first.push_back(heading.str());
  rows.insert(rows.begin(), first);
  SmallVector<size_t> widths(first.size());
  for (const Row &row : rows)
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, cell.size());

  os << title << "\n";
  for (const Row &row : rows) {
    std::string line;
    for (auto [i, cell] : llvm::enumerate(row)) {
      std::string gap(widths[i] - cell.size(), ' ');
      line += "  " + (i < figures ? gap + cell : cell + gap);
    }
    os << StringRef(line).rtrim(' ') << "\n";
  }
  os << "\n";
}

static Row &addKernelRow(std::vector<Row> &rows, const Group &group,
                         const Recording &recording) {
  const Site &site = group.first();
  Row &row = rows.emplace_back(startRow(group.effort, recording));
  row.append({makePrintable(site.kernel), site.kind, site.types,
              site.describeShape(site.sizes)});
  return row;
}

static void printCalls(raw_ostream &os, const Recording &recording) {
  std::vector<Row> rows;
  for (const Group &call : groupByCall(recording)) {
    SmallVector<StringRef> names;
    for (const Site::Node &node : call.first().nodes)
      names.push_back(node.name);
    addKernelRow(rows, call, recording)
        .push_back(listNames(names, kNamesInRow));
  }
  printRows(os, "Time by node", {"kernel", "kind", "types", "shape", "nodes"},
            std::move(rows));
}

/// What a kernel does besides its kind. A broadcast is only a way to read.
static std::string listFusedSteps(const Site &site) {
  llvm::SetVector<StringRef> steps;
  for (const std::string &step : site.steps)
    if (step != site.kind && step != "conv" && step != "broadcast")
      steps.insert(step);
  return listNames(steps.getArrayRef(), kStepsInRow);
}

static void printKernels(raw_ostream &os, const Recording &recording) {
  std::vector<Group> kernels = groupByKernel(recording);
  std::vector<Row> rows;
  for (const Group &kernel : ArrayRef(kernels).take_front(kKernelRows)) {
    auto names = llvm::map_to_vector(kernel.sites, std::mem_fn(&Site::getName));
    addKernelRow(rows, kernel, recording)
        .append({listFusedSteps(kernel.first()), listNames(names, 1)});
  }
  printRows(os, "The slowest kernels, with equal layers together",
            {"kernel", "kind", "types", "shape", "fused", "nodes"},
            std::move(rows));
}

/// The shortest table comes last, where a terminal leaves it in view.
void q::profile::printSummary(const Recording &recording, raw_ostream &os) {
  if (!recording.sites.empty()) {
    printCalls(os, recording);
    if (recording.sites.size() > kKernelRows)
      printKernels(os, recording);
    std::vector<Row> rows;
    for (const Group &group : groupByKind(recording))
      rows.emplace_back(startRow(group.effort, recording))
          .append({group.first().kind, group.first().types});
    rows.emplace_back(startRow(getTotal(recording), recording))
        .push_back("total");
    printRows(os, "Time by kind", {"kind", "types"}, std::move(rows));
  }

  Figures total(getTotal(recording), recording);
  os << formatv("{0} run{1} of {2:F4} ms, with {3:F4} ms in kernels for "
                "{4:F3} GOP and {5:F3} MB\n",
                recording.runs, recording.runs == 1 ? "" : "s",
                getRunSeconds(recording) * 1e3, total.seconds * 1e3,
                total.operations / 1e9,
                (total.bytesRead + total.bytesWritten) / 1e6);
  if (recording.isEmulated)
    os << "The target is emulated, so these times and rates mean nothing.\n";
}

//===----------------------------------------------------------------------===//
// JSON
//===----------------------------------------------------------------------===//

static json::Object toObject(const Effort &effort, const Recording &recording) {
  Figures figures(effort, recording);
  return json::Object{{"share", figures.share},
                      {"seconds", figures.seconds},
                      {"best_seconds", figures.bestSeconds},
                      {"calls", figures.calls},
                      {"operations", figures.operations},
                      {"bytes_read", figures.bytesRead},
                      {"bytes_written", figures.bytesWritten},
                      {"operations_per_second", figures.operationRate},
                      {"bytes_per_second", figures.byteRate},
                      {"threads", figures.threads}};
}

json::Value q::profile::getSummary(const Recording &recording) {
  auto describe = [&](const Group &group) {
    json::Object object = toObject(group.effort, recording);
    object["kind"] = group.first().kind;
    object["types"] = group.first().types;
    return object;
  };
  json::Array kinds;
  for (const Group &group : groupByKind(recording))
    kinds.push_back(describe(group));
  json::Array kernels;
  for (const Group &group : groupByCall(recording)) {
    const Site &site = group.first();
    json::Array nodes;
    for (const auto &[name, opType] : site.nodes)
      nodes.push_back(json::Object{{"name", name}, {"op_type", opType}});
    json::Object object = describe(group);
    object["kernel"] = site.kernel;
    object["shape"] = site.describeShape(site.sizes);
    object["steps"] = site.steps;
    object["nodes"] = std::move(nodes);
    kernels.push_back(std::move(object));
  }
  return json::Object{{"runs", recording.runs},
                      {"run_seconds", getRunSeconds(recording)},
                      {"emulated", recording.isEmulated},
                      {"kernels", std::move(kernels)},
                      {"kinds", std::move(kinds)},
                      {"total", toObject(getTotal(recording), recording)}};
}
