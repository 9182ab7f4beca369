//===- Checks.cpp - Checks what a caller passes to a run ------------------===//

#include "Checks.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>

using namespace qrt;

const char *Refusal::say(const char *format, ...) {
  free(text);
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&text, format, arguments) < 0)
    text = nullptr;
  va_end(arguments);
  return text ? text : "not enough memory to run the model";
}

int64_t qrt::countBytes(const QrtTensorInfo &info, const int64_t *shape) {
  // The compiler's own limit, below which index arithmetic cannot overflow.
  constexpr int64_t kMaxElements = int64_t{1} << 48;
  // Zeros are skipped, so that the strides of an empty tensor are safe too.
  int64_t count = 1;
  bool isEmpty = false;
  for (int64_t axis = 0; axis < info.rank; ++axis) {
    if (shape[axis] < 0 || shape[axis] > kMaxElements / count)
      return -1;
    isEmpty |= shape[axis] == 0;
    count *= shape[axis] ? shape[axis] : 1;
  }
  return isEmpty ? 0 : count * info.elementBytes;
}

/// Compares a size with the first that has its name.
static const char *checkNamedSize(const QrtInput *inputs, int index,
                                  int64_t axis, Refusal &refusal) {
  const char *name = qrtModel.inputs[index].axisNames[axis];
  int64_t size = getShape(inputs, index)[axis];
  for (int i = 0; *name && i <= index; ++i) {
    const QrtTensorInfo &other = qrtModel.inputs[i];
    for (int64_t j = 0; j < other.rank; ++j) {
      if (strcmp(other.axisNames[j], name) != 0)
        continue;
      int64_t known = getShape(inputs, i)[j];
      if (known == size)
        return nullptr;
      return refusal.say("input '%s': expected dimension '%s' to be %" PRId64
                         ", as in input '%s', got %" PRId64,
                         qrtModel.inputs[index].name, name, known, other.name,
                         size);
    }
  }
  return nullptr;
}

static const char *checkSize(const QrtInput *inputs, int index, int64_t axis,
                             Refusal &refusal) {
  const QrtTensorInfo &info = qrtModel.inputs[index];
  int64_t size = getShape(inputs, index)[axis];
  if (info.shape[axis] >= 0 && size != info.shape[axis])
    return refusal.say("input '%s': expected size %" PRId64 " on axis %" PRId64
                       ", got %" PRId64,
                       info.name, info.shape[axis], axis, size);
  if (size < 0 && !inputs[index].shape)
    return refusal.say("input '%s': expected a shape, since the model leaves "
                       "axis %" PRId64 " open, got null",
                       info.name, axis);
  if (size < 0)
    return refusal.say("input '%s': expected a size of 0 or more on axis "
                       "%" PRId64 ", got %" PRId64,
                       info.name, axis, size);
  return checkNamedSize(inputs, index, axis, refusal);
}

const char *qrt::checkInputs(const QrtInput *inputs, Refusal &refusal) {
  for (int i = 0; i < qrtModel.inputCount; ++i) {
    const QrtTensorInfo &info = qrtModel.inputs[i];
    for (int64_t axis = 0; axis < info.rank; ++axis)
      if (const char *message = checkSize(inputs, i, axis, refusal))
        return message;
    int64_t bytes = countBytes(info, getShape(inputs, i));
    if (bytes < 0)
      return refusal.say("input '%s': expected at most 2^48 elements",
                         info.name);
    if (bytes != inputs[i].bytes)
      return refusal.say("input '%s': expected %" PRId64
                         " bytes for its shape, got %" PRId64,
                         info.name, bytes, inputs[i].bytes);
    if (bytes > 0 && !inputs[i].data)
      return refusal.say("input '%s': expected data, got null", info.name);
  }
  return nullptr;
}
