//===- Library.h - Compiles a model to a library for C ----------*- C++ -*-===//
//
// The files that these functions write need only the C library. Model.h of the
// runtime is their interface.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIBRARY_LIBRARY_H
#define QDIALECT_LIBRARY_LIBRARY_H

#include "QDialect/Compiler/Executable.h"
#include "QDialect/Compiler/Session.h"

namespace mlir::q {

enum class FileKind : uint8_t { SharedLibrary, Object };

struct LibraryOptions {
  /// The file defines the C function `NAME_model`. The default is the output's
  /// stem, made an identifier.
  std::string name = {};
  /// Where the C header goes, or "" for nowhere. The default is the output's
  /// path with the extension ".h".
  std::optional<std::string> header = {};
  /// The default is an object if the output's name ends in ".o".
  std::optional<FileKind> kind = {};
  /// The CPU that launches a GPU's kernels. The default is the plainest one of
  /// this machine's architecture.
  std::string hostCpu = {};
};

/// Compiles ONNX or `q` IR, and writes the output and its header, each whole or
/// not at all. The options for running, such as `threads`, have no effect.
llvm::Error compileToFile(StringRef modelPath, StringRef outputPath,
                          const SessionOptions &options = {},
                          const LibraryOptions &library = {});
/// Likewise from memory, as `Session::open` reads it.
llvm::Error compileToFile(llvm::MemoryBufferRef model, StringRef outputPath,
                          const SessionOptions &options = {},
                          const LibraryOptions &library = {});
/// Likewise for a model that is loaded, and whose `caches` are kept already.
/// The model is left in the LLVM dialect.
llvm::Error compileToFile(Model &model, ArrayRef<KeptCache> caches,
                          StringRef outputPath, const CompileOptions &options,
                          const LibraryOptions &library = {});

/// What a model is on its way to machine code.
enum class Stage : uint8_t { Q, Linalg, LLVM, Assembly };

/// Lowers the model as far as `stage`, and prints it. The last two stages leave
/// out the weights and the runtime and, for a GPU, the host's code.
llvm::Error printStage(Model &model, Stage stage, const CompileOptions &options,
                       raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_LIBRARY_LIBRARY_H
