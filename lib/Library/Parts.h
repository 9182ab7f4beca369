//===- Parts.h - The steps from a lowered model to its files ----*- C++ -*-===//

#ifndef QDIALECT_LIB_LIBRARY_PARTS_H
#define QDIALECT_LIB_LIBRARY_PARTS_H

#include "QDialect/Library/Library.h"
#include "QDialect/Target/Cpu.h"
#include "llvm/IR/Module.h"

namespace mlir::q {

/// What a library tells its callers.
struct Description {
  std::string getFunctionName() const { return name + "_model"; }

  std::string name;
  FileKind kind;
  /// A GPU, or `cpu`'s name.
  std::string target;
  CpuTarget cpu;
  Signature signature;
  ArrayRef<KeptCache> caches;
  Metadata metadata;
};

/// Refuses a name that is neither a CPU's nor a GPU's.
llvm::Error checkTarget(StringRef target);

/// The section of an object file that holds the weights. x86-64's linkers put
/// one of this name where its size does not matter.
constexpr StringLiteral kWeightsSection = ".lrodata.weights";

/// Where a CPU shows a feature. The runtime's `QrtFeature` has the same fields.
struct CpuFeature {
  StringRef name;
  uint64_t leaf;
  uint64_t subleaf;
  uint64_t word;
  uint64_t mask;
  uint64_t least;
  uint64_t state;
};

llvm::Expected<SmallVector<CpuFeature, 0>> findFeatures(const CpuTarget &cpu);

/// Defines what the runtime's Compiled.h declares, in a module that has the
/// model and the runtime. The weights' section is left to be filled.
llvm::Error defineModelTable(llvm::Module &code,
                             const Description &description);

/// Machine code, and the weights that join it only as it is written.
class ObjectFile {
public:
  /// Refuses an architecture whose runtime this build lacks.
  static llvm::Error checkArchitecture(const CpuTarget &cpu);
  /// `module` is in the LLVM dialect, and must outlive the result.
  static llvm::Expected<ObjectFile> compile(ModuleOp module,
                                            const Description &description);
  void write(raw_ostream &os) const;

private:
  llvm::Error placeWeights();

  SmallVector<char, 0> code;
  Tensor weights;
};

llvm::Error linkSharedLibrary(const ObjectFile &object, const CpuTarget &cpu,
                              StringRef soname, raw_ostream &os);

void printHeader(const Description &description, raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_LIB_LIBRARY_PARTS_H
