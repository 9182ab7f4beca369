//===- Outputs.cpp - What q-run does with outputs -------------------------===//

#include "Outputs.h"

#include "QDialect/Export/Export.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Npy.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>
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
    if (llvm::Error error = writeFile(path, write))
      return error;
  }
  return llvm::Error::success();
}

static std::string formatElement(const Tensor &tensor, int64_t i) {
  if (tensor.getElementType() == ElementType::U64)
    return std::to_string(tensor.load<uint64_t>(i));
  if (!tensor.isFloat())
    return std::to_string(tensor.getInt(i));
  // The sign of a NaN means nothing, and differs between machines.
  double value = tensor.getFloat(i);
  return std::isnan(value) ? "nan" : std::format("{:g}", value);
}

static std::string formatIndex(const Tensor &tensor, int64_t position) {
  SmallVector<int64_t> index;
  for (int64_t stride : getRowMajorStrides(tensor.getShape())) {
    index.push_back(position / stride);
    position %= stride;
  }
  return llvm::formatv("[{0}]", llvm::iterator_range(index));
}

static void summarize(const Tensor &tensor, raw_ostream &os) {
  auto positions = llvm::seq(tensor.size());
  if (tensor.size() <= kListedElements) {
    os << " = [";
    llvm::interleaveComma(positions, os,
                          [&](int64_t i) { os << formatElement(tensor, i); });
    os << "]\n";
    return;
  }
  int64_t lowest = 0;
  int64_t highest = 0;
  double sum = 0;
  for (int64_t i : positions) {
    double value = tensor.getFloat(i);
    lowest = value < tensor.getFloat(lowest) ? i : lowest;
    highest = value > tensor.getFloat(highest) ? i : highest;
    sum += value;
  }
  os << std::format(
      ", min {}, mean {:g}, max {} at {}\n", formatElement(tensor, lowest),
      sum / static_cast<double>(tensor.size()), formatElement(tensor, highest),
      formatIndex(tensor, highest));
}

void q::summarizeOutputs(const Signature &signature, ArrayRef<Tensor> outputs,
                         raw_ostream &os) {
  for (auto [spec, output] : llvm::zip_equal(signature.outputs, outputs)) {
    os << spec.name << ": "
       << describeTensor(output.getElementType(), output.getShape());
    summarize(output, os);
  }
}

/// Returns the position of the first element that differs.
static std::optional<int64_t> findDifference(const Tensor &actual,
                                             const Tensor &expected) {
  // The rounding error of a sum goes with its terms, and not with its result,
  // so the tolerance is relative to the whole tensor too.
  double sum = 0;
  for (int64_t i = 0; expected.isFloat() && i < expected.size(); ++i)
    if (std::isfinite(expected.getFloat(i)))
      sum += std::fabs(expected.getFloat(i));
  double typical =
      sum / static_cast<double>(std::max<int64_t>(expected.size(), 1));

  // A 16-bit result that lies near a tie may land one step away.
  double step = 0;
  if (expected.isFloat() && expected.getElementBytes() == 2)
    step = std::ldexp(2, -static_cast<int>(APFloat::semanticsPrecision(
                             getSemantics(expected.getElementType()))));
  for (int64_t i = 0; i < expected.size(); ++i) {
    double x = actual.getFloat(i);
    double y = expected.getFloat(i);
    bool agrees = x == y || (std::isnan(x) && std::isnan(y)) ||
                  (std::isfinite(y) &&
                   std::fabs(x - y) <=
                       1e-5 * (std::fabs(y) + typical) + step * std::fabs(y));
    if (expected.isFloat() ? !agrees : actual.getInt(i) != expected.getInt(i))
      return i;
  }
  return std::nullopt;
}

llvm::Error q::compareOutputs(const Signature &signature,
                              ArrayRef<Tensor> actual,
                              ArrayRef<Tensor> expected) {
  for (auto [spec, x, y] :
       llvm::zip_equal(signature.outputs, actual, expected)) {
    if (x.getShape() != y.getShape())
      return makeError("output '{0}' is {1}, but the evaluator gives {2}",
                       spec.name, describeTensor(spec.type, x.getShape()),
                       describeTensor(spec.type, y.getShape()));
    if (std::optional<int64_t> i = findDifference(x, y))
      return makeError(
          "output '{0}' has {1} at {2}, but the evaluator gives {3}", spec.name,
          formatElement(x, *i), formatIndex(x, *i), formatElement(y, *i));
  }
  return llvm::Error::success();
}
