//===- Profile.h - Where a model's time goes --------------------*- C++ -*-===//

#ifndef QDIALECT_PROFILE_PROFILE_H
#define QDIALECT_PROFILE_PROFILE_H

#include "QDialect/Runtime.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>

namespace mlir::q {

/// Collects the time and the work of each kernel call, over any number of runs
/// of a model that is compiled with `CompileOptions::profile`. Its memory is
/// bounded. All methods may be called while another thread runs the model.
class Profile {
public:
  /// Observes `context`, which must outlast the profile. No run may be under
  /// way when either is destroyed, or now. An emulated run is labelled as such.
  explicit Profile(QrtContext *context, bool isEmulated = false);
  ~Profile();
  Profile(const Profile &) = delete;
  Profile &operator=(const Profile &) = delete;

  /// Forgets the runs so far, such as one that only warms up.
  void clear();
  /// Ignores all later runs.
  void stop();

  /// A row for each call in the model, the slowest first, and then totals.
  void print(llvm::raw_ostream &os) const;
  /// The same figures, and every node's name.
  llvm::json::Value toJSON() const;
  /// The first runs, in Chrome's trace event format, which Perfetto opens.
  void printTrace(llvm::raw_ostream &os) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace mlir::q

#endif // QDIALECT_PROFILE_PROFILE_H
