//===- Trace.cpp - A profile in Chrome's trace event format ---------------===//
//
// An array of events, with the categories that readers of ONNX Runtime's
// profiles look for.
//
//===----------------------------------------------------------------------===//

#include "Recording.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace mlir::q::profile;

namespace json = llvm::json;

/// Beyond those of threads. 0 would be the kernel's idle task to Perfetto.
static constexpr int kGpuRow = 1000;
static int getRow(const Slice &slice) {
  return slice.kind == QrtGpuKernelSpan ? kGpuRow : slice.thread + 1;
}

/// With every digit, so that slices nest as they did.
static void writeMicroseconds(json::OStream &out, StringRef key,
                              int64_t nanoseconds) {
  out.attributeBegin(key);
  out.rawValue(
      llvm::formatv("{0}.{1:D3}", nanoseconds / 1000, nanoseconds % 1000)
          .str());
  out.attributeEnd();
}

static void writeKernel(json::OStream &out, const Slice &slice) {
  const Site &site = *slice.site;
  SmallVector<SizeRange> sizes;
  for (int64_t size : llvm::drop_begin(slice.numbers, FirstSize))
    sizes.push_back({size, size});
  out.attribute("op_name", site.nodes.empty() ? "" : site.nodes[0].opType);
  out.attribute("kernel", site.kernel);
  out.attribute("kind", site.kind);
  out.attribute("types", site.types);
  out.attribute("shape", site.describeShape(sizes));
  out.attribute("operations", slice.numbers[Operations]);
  out.attribute("bytes_read", slice.numbers[BytesRead]);
  out.attribute("bytes_written", slice.numbers[BytesWritten]);
  out.attributeArray("nodes", [&] {
    for (const Site::Node &node : site.nodes)
      out.value(node.name);
  });
}

static void writeSlice(json::OStream &out, const Slice &slice, int64_t origin) {
  bool isRun = slice.kind == QrtRunSpan;
  bool isTasks = slice.kind == QrtTasksSpan;
  out.attribute("ph", "X");
  out.attribute("cat", isRun ? "Session" : isTasks ? "Tasks" : "Node");
  out.attribute("name", slice.site ? slice.site->getName()
                        : isRun    ? "model_run"
                                   : "tasks");
  out.attribute("pid", 1);
  out.attribute("tid", getRow(slice));
  writeMicroseconds(out, "ts", slice.start - origin);
  writeMicroseconds(out, "dur", std::max<int64_t>(slice.end - slice.start, 0));
  out.attributeObject("args", [&] {
    if (isTasks)
      out.attribute("tasks", slice.numbers.front());
    else if (!isRun)
      writeKernel(out, slice);
  });
}

static json::Value makeLabel(StringRef what, int row, std::string label) {
  return json::Object{
      {"ph", "M"},    {"cat", "Label"},
      {"name", what}, {"pid", 1},
      {"tid", row},   {"ts", 0},
      {"dur", 0},     {"args", json::Object{{"name", std::move(label)}}}};
}

void q::profile::printSlices(const Recording &recording, raw_ostream &os) {
  // A slice must come before those that it encloses.
  auto slices = llvm::to_vector<0>(llvm::make_pointer_range(recording.slices));
  std::ranges::sort(slices, {}, [](const Slice *slice) {
    return std::tuple(slice->start, -slice->end, slice->kind);
  });
  std::set<int> rows;
  int64_t runs = 0;
  for (const Slice *slice : slices) {
    rows.insert(getRow(*slice));
    runs += slice->kind == QrtRunSpan;
  }
  std::string title = "QDialect";
  if (runs < recording.runs)
    title += llvm::formatv(", the first {0} of {1} runs", runs, recording.runs);
  if (recording.isEmulated)
    title += ", emulated: the times mean nothing";

  os << "[" << makeLabel("process_name", 1, title);
  for (int row : rows)
    os << ",\n"
       << makeLabel("thread_name", row,
                    row == kGpuRow ? "GPU"
                    : row == 1     ? "caller"
                                   : "worker " + std::to_string(row - 1));
  for (const Slice *slice : slices) {
    json::OStream out(os << ",\n");
    out.object([&] { writeSlice(out, *slice, slices.front()->start); });
  }
  os << "]\n";
}
