//===- Inputs.cpp - Where q-run's inputs come from ------------------------===//

#include "Inputs.h"

#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Npy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::q;

/// Gives each "NAME=VALUE" or "VALUE" to its input. Returns one value for each.
static llvm::Expected<SmallVector<StringRef>>
assign(const Signature &signature, ArrayRef<std::string> settings) {
  SmallVector<StringRef> values(signature.inputs.size());
  for (StringRef setting : settings) {
    // Both a name and a path may contain '=', so look for the names.
    const TensorSpec *spec =
        llvm::find_if(signature.inputs, [&](const TensorSpec &input) {
          return setting.consume_front(input.name + "=");
        });
    bool isNamed = spec != signature.inputs.end();
    if (!isNamed && setting.contains('=') && !llvm::sys::fs::exists(setting)) {
      auto names =
          llvm::map_range(signature.inputs, [](const TensorSpec &input) {
            return "'" + input.name + "'";
          });
      return makeError("no input is named '{0}'; the inputs are {1}",
                       setting.split('=').first, llvm::join(names, ", "));
    }
    StringRef *value = isNamed ? &values[spec - signature.inputs.begin()]
                               : llvm::find(values, "");
    if (value == values.end())
      return makeError("expected {0} inputs, got more", values.size());
    if (!value->empty())
      return makeError("input '{0}' is given twice", spec->name);
    *value = setting;
  }
  return values;
}

static llvm::Expected<Tensor> readTensor(StringRef path, ElementType wanted) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  StringRef contents = (*file)->getBuffer();
  if (!path.ends_with(".npy") && !contents.substr(1).starts_with("NUMPY"))
    return readOnnxTensor(**file);
  llvm::Expected<Tensor> tensor = readNpy(contents);
  if (!tensor || tensor->getElementType() == wanted ||
      tensor->getElementType() != getNpyType(wanted))
    return tensor;
  if (std::optional<Tensor> narrowed = tensor->convertExactly(wanted))
    return *narrowed;
  return makeError("expected values that {0} holds exactly",
                   getInfo(wanted).name);
}

/// Unknown sizes are 1, unless `sizes` gives the shape.
static llvm::Expected<Tensor>
makeRandom(const TensorSpec &spec, StringRef sizes, std::mt19937_64 &random) {
  SmallVector<int64_t> shape;
  if (sizes.empty()) {
    shape = spec.shape;
    std::ranges::replace(shape, ShapedType::kDynamic, 1);
  } else {
    for (StringRef size : llvm::split(sizes, 'x'))
      if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
        return makeError("expected a shape such as 1x3x224x224, got '{0}'",
                         sizes);
  }
  llvm::Expected<Tensor> tensor = Tensor::allocate(spec.type, shape);
  if (!tensor)
    return tensor;

  // The standard's distributions differ between libraries; its engine does not.
  for (int64_t i = 0; i < tensor->size(); ++i) {
    auto bits = static_cast<int64_t>(random());
    if (tensor->isFloat())
      tensor->setFloat(i, std::ldexp(static_cast<double>(bits), -63));
    else if (spec.type == ElementType::Bool)
      tensor->setInt(i, bits & 1);
    else // Wide integers are mostly counts and indices, so keep them small.
      tensor->setInt(i, tensor->getElementBytes() > 2 ? bits >> 56 : bits);
  }
  return tensor;
}

static std::string findInFolder(StringRef folder, size_t index) {
  std::string stem = (folder + "/input_" + Twine(index)).str();
  return stem + (llvm::sys::fs::exists(stem + ".npy") ? ".npy" : ".pb");
}

llvm::Expected<SmallVector<Tensor>> q::loadInputs(const Signature &signature,
                                                  const InputSources &sources) {
  bool isRandom = sources.files.empty() && sources.folder.empty();
  if (!isRandom && !sources.shapes.empty())
    return makeError("--input-shape is for random inputs, but files are given");
  llvm::Expected<SmallVector<StringRef>> settings =
      assign(signature, isRandom ? sources.shapes : sources.files);
  if (!settings)
    return settings.takeError();

  std::mt19937_64 random;
  SmallVector<Tensor> inputs;
  for (auto [i, spec, setting] : llvm::enumerate(signature.inputs, *settings)) {
    std::string subject = "input '" + spec.name + "'";
    std::string path = setting.str();
    if (!isRandom && path.empty() && sources.folder.empty())
      return makeError("{0}: expected a file of {1}, got none", subject,
                       spec.describe());
    if (!isRandom && path.empty())
      path = findInFolder(sources.folder, i);
    llvm::Expected<Tensor> input = isRandom ? makeRandom(spec, setting, random)
                                            : readTensor(path, spec.type);
    if (!input)
      return addSubject(Twine(subject) + (isRandom ? "" : ": ") +
                            (isRandom ? "" : path),
                        input.takeError());
    inputs.push_back(*input);
  }
  if (llvm::Error error = signature.checkInputs(inputs))
    return error;
  return inputs;
}
