//===- Header.cpp - The C header of a compiled model ----------------------===//

#include "Parts.h"

#include "Embedded.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

/// Names are arbitrary bytes. Escaped, and never last in their line, they can
/// neither end a comment nor continue it.
static void printTensors(StringRef title, ArrayRef<TensorSpec> specs,
                         function_ref<bool(unsigned)> isCache,
                         raw_ostream &os) {
  os << "///\n/// " << title << (specs.empty() ? ": none\n" : ":\n");
  for (auto [i, spec] : llvm::enumerate(specs)) {
    os << "///   " << i << ". \"";
    llvm::printEscapedString(spec.name, os);
    os << "\": ";
    llvm::printEscapedString(spec.describe(), os);
    os << (isCache(i) ? ", a cache\n" : "\n");
  }
}

void q::printHeader(const Description &description, raw_ostream &os) {
  std::string guard = "QDIALECT_COMPILED_" + description.name + "_H";
  // Model.h keeps its own guard, since all models share it.
  StringRef interface = embedded::getModelHeader();
  os << "// Written by QDialect " QDIALECT_COMPILER_VERSION ". Do not edit.\n\n"
     << interface.substr(interface.find("#ifndef")) << "\n#ifndef " << guard
     << "\n#define " << guard
     << "\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
     << "/// The model, compiled for " << description.target << ".\n";
  auto among = [&](unsigned KeptCache::*side) {
    return [&, side](unsigned index) {
      return llvm::any_of(description.caches, [&](const KeptCache &cache) {
        return cache.*side == index;
      });
    };
  };
  printTensors("Inputs", description.signature.inputs, among(&KeptCache::input),
               os);
  printTensors("Outputs", description.signature.outputs,
               among(&KeptCache::output), os);
  os << "const QrtModel *" << description.getFunctionName() << "(void);\n\n"
     << "#ifdef __cplusplus\n}\n#endif\n\n#endif // " << guard << "\n";
}
