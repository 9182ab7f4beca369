//===- Status.h - The first error of a run ----------------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_STATUS_H
#define QDIALECT_RUNTIME_STATUS_H

#include <utility>

namespace qrt {

/// Keeps the first error, since the later ones only follow from it.
class Status {
public:
  bool isOk() const { return !message; }
  /// Records a message in `printf`'s notation, and returns false.
  [[gnu::format(printf, 2, 3)]] bool fail(const char *format, ...);
  /// Records that the host's memory is short, and returns false.
  bool failForMemory();
  const char *peek() const { return message; }
  /// Returns null or a message that is never freed, and forgets it.
  const char *take() { return std::exchange(message, nullptr); }

private:
  const char *message = nullptr;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_STATUS_H
