//===- CompileCache.cpp - Keeps machine code between processes ------------===//

#include "CompileCache.h"

#include "CompileKey.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "StoredCode.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::q;

static constexpr const char *kFolderVariable = "QDIALECT_COMPILE_CACHE";
static constexpr const char *kSizeVariable = "QDIALECT_COMPILE_CACHE_SIZE";
static constexpr uint64_t kDefaultCacheBytes = uint64_t{4} << 30;
static constexpr uint64_t kMaxCacheEntries = 4096;
/// LLVM's pruning removes no other file.
static constexpr StringLiteral kEntryPrefix = "llvmcache-";

/// Empty if the cache is off.
static std::string getCacheFolder(const SessionOptions &options) {
  if (options.registerExtensions || options.addPasses)
    return "";
  std::optional<std::string> chosen = options.compileCache;
  if (!chosen)
    chosen = llvm::sys::Process::GetEnv(kFolderVariable);
  if (chosen)
    return *chosen == "off" ? "" : *chosen;
  SmallString<256> folder;
  if (!llvm::sys::path::cache_directory(folder))
    return "";
  llvm::sys::path::append(folder, "qdialect");
  return llvm::sys::path::is_absolute(folder) ? std::string(folder) : "";
}

static uint64_t getCacheBytes(const SessionOptions &options) {
  std::optional<std::string> size = llvm::sys::Process::GetEnv(kSizeVariable);
  if (!size || size->empty())
    return kDefaultCacheBytes;
  if (auto policy = llvm::expectedToOptional(
          llvm::parseCachePruningPolicy("cache_size_bytes=" + *size)))
    return policy->MaxSizeBytes;
  options.onWarning(
      llvm::formatv("{0}: expected a size such as 500M or 8G, got '{1}'",
                    kSizeVariable, *size)
          .str());
  return kDefaultCacheBytes;
}

static std::optional<MachineCode> readEntry(const std::string &path,
                                            StringRef key) {
  // Opening a pipe would wait for a writer.
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  auto closer = llvm::make_scope_exit([&] { close(file); });
  // An entry is code, so it must be one that no other user could have written.
  struct stat status = {};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_uid != geteuid() && status.st_uid != 0) ||
      (status.st_mode & S_IWOTH))
    return std::nullopt;
  // Pruning goes by the time of access, which reading alone may not set.
  futimens(file, nullptr);
  return readStoredCode(file, status.st_size, key);
}

static llvm::Error writeEntry(StringRef path, StringRef key,
                              const MachineCode &code, uint64_t cacheBytes) {
  if (code.weights.getBytes().size() + code.object->getBufferSize() >=
      cacheBytes)
    return llvm::Error::success();
  StringRef folder = llvm::sys::path::parent_path(path);
  if (std::error_code problem = llvm::sys::fs::create_directories(
          folder, /*IgnoreExisting=*/true, llvm::sys::fs::owner_all))
    return llvm::createFileError(folder, problem);
  // Writers of one key write the same, and a reader keeps the file it opened.
  llvm::Error error = writeFile(
      path,
      [&](raw_ostream &os) {
        writeStoredCode(code, key, os);
        return llvm::Error::success();
      },
      /*mode=*/0644);

  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = cacheBytes;
  policy.MaxSizeFiles = kMaxCacheEntries;
  llvm::pruneCache(folder, policy);
  return error;
}

llvm::Expected<MachineCode>
q::findOrCompile(llvm::MemoryBufferRef file, const SessionOptions &options,
                 function_ref<llvm::Expected<MachineCode>()> compile) {
  std::string folder = getCacheFolder(options);
  // Whatever keeps a model from having a key, the compiler explains it better.
  auto getKey = [&] {
    return llvm::expectedToOptional(getCompileKey(file, options));
  };
  std::optional<std::string> key = folder.empty() ? std::nullopt : getKey();
  if (!key)
    return compile();

  std::string path = (folder + "/" + kEntryPrefix + *key).str();
  if (std::optional<MachineCode> code = readEntry(path, *key)) {
    llvm::for_each(code->warnings, options.onWarning);
    return std::move(*code);
  }
  llvm::Expected<MachineCode> code = compile();
  // The model's files may have changed while they were compiled.
  if (!code || getKey() != key)
    return code;
  if (llvm::Error error =
          writeEntry(path, *key, *code, getCacheBytes(options))) {
    // Only a folder that the user has chosen is worth a warning.
    std::string problem = toString(std::move(error));
    if (options.compileCache || llvm::sys::Process::GetEnv(kFolderVariable))
      options.onWarning("cannot write to the compile cache: " + problem);
  }
  return code;
}
