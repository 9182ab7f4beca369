//===- ModelTable.cpp - The constants that describe a model to C ----------===//

#include "Parts.h"

#include "QDialect/Model.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"

using namespace mlir;
using namespace mlir::q;

using llvm::Constant;

namespace {
/// Builds C's structs, whose layout is that of LLVM's with the same fields.
class TableBuilder : llvm::IRBuilder<> {
public:
  explicit TableBuilder(llvm::Module &code)
      : IRBuilder(code.getContext()), code(code) {}

  void defineModel(const Description &description);
  void defineFeatures(ArrayRef<CpuFeature> features);
  void defineWeights();

private:
  Constant *getStruct(ArrayRef<Constant *> fields) {
    return llvm::ConstantStruct::getAnon(getContext(), fields);
  }

  /// These two return an address. An array ends with an element of zeros.
  Constant *getString(StringRef text) {
    return CreateGlobalString(text, "text", /*AddressSpace=*/0, &code);
  }
  Constant *getArray(SmallVector<Constant *> elements);
  Constant *getTensors(ArrayRef<TensorSpec> specs);
  llvm::GlobalVariable *addConstant(Constant *value);
  /// Replaces the runtime's declaration.
  void define(StringRef name, Constant *address);

  llvm::Module &code;
};
} // namespace

llvm::GlobalVariable *TableBuilder::addConstant(Constant *value) {
  auto *global = new llvm::GlobalVariable(
      code, value->getType(), /*isConstant=*/true,
      llvm::GlobalValue::PrivateLinkage, value, "table");
  global->setAlignment(llvm::Align(8));
  return global;
}

void TableBuilder::define(StringRef name, Constant *address) {
  llvm::GlobalValue *declaration = code.getNamedValue(name);
  declaration->replaceAllUsesWith(address);
  declaration->eraseFromParent();
}

Constant *TableBuilder::getArray(SmallVector<Constant *> elements) {
  llvm::Type *type = elements.empty() ? getPtrTy() : elements[0]->getType();
  elements.push_back(Constant::getNullValue(type));
  return addConstant(llvm::ConstantArray::get(
      llvm::ArrayType::get(type, elements.size()), elements));
}

Constant *TableBuilder::getTensors(ArrayRef<TensorSpec> specs) {
  SmallVector<Constant *> tensors;
  for (const TensorSpec &spec : specs) {
    SmallVector<Constant *> shape;
    SmallVector<Constant *> axisNames;
    for (auto [size, name] : llvm::zip_equal(spec.shape, spec.axisNames)) {
      shape.push_back(getInt64(ShapedType::isDynamic(size) ? -1 : size));
      axisNames.push_back(getString(name));
    }
    const ElementInfo &element = getInfo(spec.type);
    tensors.push_back(
        getStruct({getString(spec.name), getInt32(element.onnxCode),
                   getInt32(element.bytes), getInt64(shape.size()),
                   getArray(shape), getArray(axisNames)}));
  }
  return getArray(tensors);
}

void TableBuilder::defineModel(const Description &description) {
  SmallVector<Constant *> caches;
  for (const KeptCache &cache : description.caches)
    caches.push_back(getStruct({getInt32(cache.input), getInt32(cache.output),
                                getInt32(cache.axis), getInt32(cache.grows)}));
  SmallVector<Constant *> metadata;
  for (const auto &[key, value] : description.metadata.custom)
    metadata.append({getString(key), getString(value)});

  const Signature &signature = description.signature;
  SmallVector<Constant *> fields = {getInt32(QRT_FORMAT_VERSION),
                                    getInt32(signature.inputs.size()),
                                    getInt32(signature.outputs.size()),
                                    getInt32(caches.size()),
                                    getTensors(signature.inputs),
                                    getTensors(signature.outputs),
                                    getArray(caches),
                                    getString(description.target),
                                    getString(QDIALECT_COMPILER_VERSION),
                                    getArray(metadata)};
  for (StringRef function : {"CreateContext", "DestroyContext", "Run",
                             "RunOnStream", "UseHipLibrary"})
    fields.push_back(code.getFunction(("qrtModel" + function).str()));
  Constant *model = getStruct(fields);
  assert(code.getDataLayout().getTypeAllocSize(model->getType()) ==
             sizeof(QrtModel) &&
         "the table and Model.h differ");

  define("qrtModel", addConstant(model));
  define("qrtRunsOnGpu",
         addConstant(getInt32(GpuTarget::isGpuName(description.target))));
  define("qrtEntry", code.getFunction("q_main"));
}

void TableBuilder::defineFeatures(ArrayRef<CpuFeature> features) {
  define("qrtFeatures",
         getArray(llvm::map_to_vector(features, [&](const CpuFeature &each) {
           return getStruct({getString(each.name), getInt64(each.leaf),
                             getInt64(each.subleaf), getInt64(each.word),
                             getInt64(each.mask), getInt64(each.least),
                             getInt64(each.state)});
         })));
}

void TableBuilder::defineWeights() {
  // The runtime hides the address, so LLVM assumes nothing of this one byte.
  llvm::GlobalVariable *start = addConstant(getInt8(1));
  start->setName("weights");
  start->setSection(kWeightsSection);
  start->setAlignment(llvm::Align(kBufferAlignment));
  if (code.getTargetTriple().isX86())
    start->setCodeModel(llvm::CodeModel::Large);
  define("qrtWeights", start);
}

llvm::Error q::defineModelTable(llvm::Module &code,
                                const Description &description) {
  auto features = findFeatures(description.cpu);
  if (!features)
    return features.takeError();
  TableBuilder builder(code);
  builder.defineModel(description);
  builder.defineFeatures(*features);
  builder.defineWeights();
  return llvm::Error::success();
}
