//===- Checks.h - Checks what a caller passes to a run ----------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_LIBRARY_CHECKS_H
#define QDIALECT_RUNTIME_LIBRARY_CHECKS_H

#include "Compiled.h"

#include <cstdlib>

namespace qrt {

/// The latest complaint about a caller's tensors. Unlike a `Status` it frees
/// the earlier ones, since a server may be sent any number of wrong sizes.
class Refusal {
public:
  Refusal() = default;
  ~Refusal() { free(text); }
  Refusal(const Refusal &) = delete;
  Refusal &operator=(const Refusal &) = delete;

  /// Returns the message, which is in `printf`'s notation.
  [[gnu::format(printf, 2, 3)]] const char *say(const char *format, ...);

private:
  char *text = nullptr;
};

/// Returns -1 if a size is unknown or negative, or their product too large.
int64_t countBytes(const QrtTensorInfo &info, const int64_t *shape);

inline const int64_t *getShape(const QrtInput *inputs, int index) {
  return inputs[index].shape ? inputs[index].shape
                             : qrtModel.inputs[index].shape;
}

/// Returns null, or the first way in which the model cannot take `inputs`.
const char *checkInputs(const QrtInput *inputs, Refusal &refusal);

} // namespace qrt

#endif // QDIALECT_RUNTIME_LIBRARY_CHECKS_H
