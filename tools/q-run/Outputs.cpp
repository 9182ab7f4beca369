//===- Outputs.cpp - What q-run does with outputs -------------------------===//

#include "Outputs.h"

#include "QDialect/Explain/Text.h"
#include "QDialect/Export/Export.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Npy.h"
#include "llvm/Support/FileSystem.h"

#include <format>

using namespace mlir;
using namespace mlir::q;

/// Up to here a summary lists every element.
static constexpr int64_t kListedElements = 16;

llvm::Error q::writeOutputs(const Signature &signature,
                            ArrayRef<Tensor> outputs, StringRef folder,
                            OutputFormat format) {
  if (std::error_code problem = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, problem);
  FileGroup files;
  bool isNpy = format == OutputFormat::Npy;
  for (auto [i, spec, output] : llvm::enumerate(signature.outputs, outputs)) {
    std::string path =
        (folder + "/output_" + Twine(i) + (isNpy ? ".npy" : ".pb")).str();
    auto write = [&](raw_ostream &os) -> llvm::Error {
      if (!isNpy)
        return writeOnnxTensor(output, spec.name, os);
      writeNpy(output, os);
      return llvm::Error::success();
    };
    if (llvm::Error error = files.add(path, write))
      return error;
  }
  return files.publish();
}

namespace {
struct Statistics {
  /// The tensor must have elements.
  explicit Statistics(const Tensor &tensor) {
    for (int64_t i : llvm::seq(tensor.size())) {
      double value = tensor.getFloat(i);
      lowest = value < tensor.getFloat(lowest) ? i : lowest;
      highest = value > tensor.getFloat(highest) ? i : highest;
      mean += value;
    }
    mean /= static_cast<double>(tensor.size());
  }

  /// Positions.
  int64_t lowest = 0;
  int64_t highest = 0;
  double mean = 0;
};
} // namespace

void OutputSummary::print(raw_ostream &os) const {
  for (auto [spec, tensor] : llvm::zip_equal(signature.outputs, outputs)) {
    os << spec.name << ": "
       << describeTensor(tensor.getElementType(), tensor.getShape());
    if (tensor.size() <= kListedElements) {
      os << " = [";
      llvm::interleaveComma(llvm::seq(tensor.size()), os,
                            [&](int64_t i) { os << formatElement(tensor, i); });
      os << "]\n";
      continue;
    }
    auto [lowest, highest, mean] = Statistics(tensor);
    os << std::format(
        ", min {}, mean {:g}, max {} at {}\n", formatElement(tensor, lowest),
        mean, formatElement(tensor, highest), formatIndex(tensor, highest));
  }
}

llvm::json::Value OutputSummary::toJSON() const {
  llvm::json::Array array;
  for (auto [spec, tensor] : llvm::zip_equal(signature.outputs, outputs)) {
    llvm::json::Object entry{{"name", toJSONString(spec.name)},
                             {"type", getInfo(spec.type).name},
                             {"shape", llvm::json::Array(tensor.getShape())}};
    if (tensor.size() > 0) {
      auto [lowest, highest, mean] = Statistics(tensor);
      entry["min"] = toJSONNumber(tensor.getFloat(lowest));
      entry["mean"] = toJSONNumber(mean);
      entry["max"] = toJSONNumber(tensor.getFloat(highest));
      entry["max_at"] = llvm::json::Array(getIndex(tensor, highest));
    }
    array.push_back(std::move(entry));
  }
  return array;
}
