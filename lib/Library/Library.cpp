//===- Library.cpp - Compiles a model to a library for C ------------------===//

#include "Parts.h"

#include "QDialect/Compiler/Compile.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::q;

namespace fs = llvm::sys::fs;

llvm::Error q::checkTarget(StringRef target) {
  if (target == "evaluator")
    return makeError("expected a CPU or a GPU as the target, got the "
                     "evaluator, which has no machine code");
  return GpuTarget::isGpuName(target) ? GpuTarget::get(target).takeError()
                                      : CpuTarget::get(target).takeError();
}

/// The name of the CPU that machine code is generated for.
static llvm::Expected<StringRef> chooseCpu(StringRef target,
                                           StringRef hostCpu) {
  if (llvm::Error error = checkTarget(target))
    return error;
  if (GpuTarget::isGpuName(target) && hostCpu.empty())
    return llvm::Triple(llvm::sys::getProcessTriple()).isX86() ? "x86-64"
                                                               : "aarch64";
  if (GpuTarget::isGpuName(target))
    return hostCpu;
  if (!hostCpu.empty())
    return makeError("a host CPU goes with a GPU as the target, got '{0}'",
                     target);
  return target;
}

/// Whether the path is a pipe or a device, and so says nothing of the model.
static bool isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || (!fs::status(path, status) && fs::is_other(status));
}

/// Without its extension, and a library's version after that.
static StringRef dropExtension(StringRef path) {
  StringRef file = llvm::sys::path::filename(path);
  StringRef unversioned = file.rtrim(".0123456789");
  StringRef stem =
      llvm::sys::path::stem(unversioned.ends_with(".so") ? unversioned : file);
  return path.drop_back(file.size() - stem.size());
}

static std::string makeIdentifier(StringRef text) {
  std::string name;
  for (char c : text)
    name += llvm::isAlnum(c) ? c : '_';
  return name.empty() || llvm::isDigit(name.front()) ? "_" + name : name;
}

static llvm::Expected<std::string> chooseName(StringRef given,
                                              StringRef outputPath) {
  if (given.empty())
    return makeIdentifier(
        isStream(outputPath)
            ? "model"
            : llvm::sys::path::filename(dropExtension(outputPath)));
  if (given != makeIdentifier(given))
    return makeError("expected a C identifier as the name, got '{0}'", given);
  return given.str();
}

static std::string chooseHeader(StringRef outputPath,
                                const LibraryOptions &library) {
  if (library.header)
    return *library.header;
  return isStream(outputPath) ? "" : (dropExtension(outputPath) + ".h").str();
}

static bool areOneFile(StringRef a, StringRef b) {
  auto getFolder = [](StringRef path) {
    StringRef folder = llvm::sys::path::parent_path(path);
    return folder.empty() ? "." : folder;
  };
  return llvm::sys::path::filename(a) == llvm::sys::path::filename(b) &&
         fs::equivalent(getFolder(a), getFolder(b));
}

/// Finds before a long compile what would fail after it, or only for one file.
static llvm::Error checkPaths(StringRef output, StringRef header) {
  if (output.empty())
    return makeError("expected a path for the output");
  if (areOneFile(output, header))
    return makeError("expected two paths for the output and its header, got "
                     "'{0}' for both",
                     output);
  for (StringRef path : {output, header}) {
    StringRef folder = llvm::sys::path::parent_path(path);
    if (fs::is_directory(path))
      return makeError("cannot write '{0}': it is a folder", path);
    if (!folder.empty() && !fs::is_directory(folder))
      return makeError("cannot write '{0}': there is no folder '{1}'", path,
                       folder);
  }
  return llvm::Error::success();
}

static llvm::Error writeCode(const ObjectFile &object,
                             const Description &description, StringRef path,
                             FileGroup &files) {
  if (description.kind == FileKind::Object)
    return files.add(path, [&](raw_ostream &os) {
      object.write(os);
      return llvm::Error::success();
    });
  std::string soname = isStream(path) ? description.name + ".so"
                                      : llvm::sys::path::filename(path).str();
  auto link = [&](raw_ostream &os) {
    return linkSharedLibrary(object, description.cpu, soname, os);
  };
  return files.add(path, link, /*mode=*/0777);
}

static llvm::Error writeFiles(const ObjectFile &object,
                              const Description &description, StringRef output,
                              StringRef header) {
  FileGroup files;
  if (llvm::Error error = writeCode(object, description, output, files))
    return error;
  auto print = [&](raw_ostream &os) {
    printHeader(description, os);
    return llvm::Error::success();
  };
  if (!header.empty())
    if (llvm::Error error = files.add(header, print))
      return error;
  return files.publish();
}

llvm::Error q::compileToFile(Model &model, ArrayRef<KeptCache> caches,
                             StringRef outputPath,
                             const CompileOptions &options,
                             const LibraryOptions &library) {
  std::string header = chooseHeader(outputPath, library);
  if (llvm::Error error = checkPaths(outputPath, header))
    return error;
  llvm::Expected<std::string> name = chooseName(library.name, outputPath);
  if (!name)
    return name.takeError();
  llvm::Expected<StringRef> cpuName =
      chooseCpu(options.target, library.hostCpu);
  llvm::Expected<CpuTarget> cpu =
      cpuName ? CpuTarget::get(*cpuName) : cpuName.takeError();
  if (!cpu)
    return cpu.takeError();
  if (llvm::Error error = ObjectFile::checkArchitecture(*cpu))
    return error;

  FileKind kind = library.kind.value_or(
      outputPath.ends_with(".o") ? FileKind::Object : FileKind::SharedLibrary);
  Description description{.name = *name,
                          .kind = kind,
                          .target = options.target == "host" ? cpu->cpu
                                                             : options.target,
                          .cpu = *cpu,
                          .signature = model.getSignature(),
                          .caches = caches,
                          .metadata = model.getMetadata()};
  if (llvm::Error error = model.transform([&](OpPassManager &pm) {
        buildLoweringPipeline(pm, options, *cpuName);
      }))
    return error;
  llvm::Expected<ObjectFile> object =
      ObjectFile::compile(model.getModule(), description);
  if (!object)
    return object.takeError();
  return writeFiles(*object, description, outputPath, header);
}

static llvm::Error loadAndCompile(std::unique_ptr<llvm::MemoryBuffer> file,
                                  StringRef outputPath,
                                  const SessionOptions &options,
                                  const LibraryOptions &library) {
  if (areOneFile(file->getBufferIdentifier(), outputPath))
    return makeError("the output would replace the model");
  llvm::Expected<Model> model = loadModel(std::move(file), options);
  if (!model)
    return model.takeError();
  llvm::Expected<SmallVector<KeptCache>> caches = prepareModel(*model, options);
  if (!caches)
    return caches.takeError();
  return compileToFile(*model, *caches, outputPath, getCompileOptions(options),
                       library);
}

llvm::Error q::compileToFile(StringRef modelPath, StringRef outputPath,
                             const SessionOptions &options,
                             const LibraryOptions &library) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file =
      readFile(modelPath);
  return addSubject(
      modelPath,
      file ? loadAndCompile(std::move(*file), outputPath, options, library)
           : file.takeError());
}

llvm::Error q::compileToFile(llvm::MemoryBufferRef model, StringRef outputPath,
                             const SessionOptions &options,
                             const LibraryOptions &library) {
  return loadAndCompile(
      llvm::MemoryBuffer::getMemBuffer(model, /*RequiresNullTerminator=*/false),
      outputPath, options, library);
}
