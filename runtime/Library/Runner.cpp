//===- Runner.cpp - Runs the model on a caller's buffers ------------------===//

#include "Runner.h"

#include <cinttypes>
#include <cstring>

using namespace qrt;

/// Volatile, so that the code loads the whole address: weights of gigabytes may
/// lie beyond the reach of a relative one.
static const void *const volatile weightsAddress = qrtWeights;

/// Never null for want of elements.
template <typename T>
static T *allocateArray(int64_t count) {
  return static_cast<T *>(calloc(count + 1, sizeof(T)));
}

static bool liesIn(const void *address, const void *start, int64_t bytes) {
  return reinterpret_cast<uintptr_t>(address) -
             reinterpret_cast<uintptr_t>(start) <
         static_cast<uintptr_t>(bytes);
}

/// The cache that has `index` as its input or its output, or null.
static const QrtCacheInfo *findCache(int32_t QrtCacheInfo::*side, int index) {
  for (int i = 0; i < qrtModel.cacheCount; ++i)
    if (qrtModel.caches[i].*side == index)
      return &qrtModel.caches[i];
  return nullptr;
}

Runner::Runner(int threads)
    : context(qrtCreateContext(threads)),
      arguments(allocateArray<QrtTensor>(qrtModel.inputCount)),
      results(allocateArray<QrtTensor>(qrtModel.outputCount)),
      lentBytes(allocateArray<int64_t>(qrtModel.outputCount)) {
  int64_t count = 0;
  for (int i = 0; i < qrtModel.outputCount; ++i)
    count += qrtModel.outputs[i].rank;
  sizes = allocateArray<int64_t>(count);
  for (int64_t i = 0, start = 0; isReady() && i < qrtModel.outputCount; ++i) {
    results[i].shape = sizes + start;
    start += qrtModel.outputs[i].rank;
  }
}

Runner::~Runner() {
  qrtDestroyContext(context);
  free(arguments);
  free(results);
  free(sizes);
  free(lentBytes);
  free(copies);
}

bool Runner::isLent(const QrtInput &input) const {
  for (int i = 0; i < qrtModel.outputCount; ++i)
    if (liesIn(input.data, results[i].data, lentBytes[i]))
      return true;
  return false;
}

/// A CPU's code assumes that elements are aligned, and any run reuses the
/// memory of the last run's outputs.
bool Runner::needsCopy(const QrtInput *inputs, int index) const {
  auto address = reinterpret_cast<uintptr_t>(inputs[index].data);
  return inputs[index].bytes > 0 &&
         (isLent(inputs[index]) ||
          (!qrtRunsOnGpu && address % qrtModel.inputs[index].elementBytes));
}

const char *Runner::takeInputs(const QrtInput *inputs, bool isOnGpu) {
  auto pad = [](int64_t bytes) { return (bytes + 7) / 8 * 8; };
  int64_t copiedBytes = 0;
  for (int i = 0; i < qrtModel.inputCount; ++i) {
    arguments[i] = {const_cast<void *>(inputs[i].data),
                    const_cast<int64_t *>(getShape(inputs, i))};
    if (!needsCopy(inputs, i))
      continue;
    if (isOnGpu)
      return refusal.say("input '%s': expected the caller's own memory, got "
                         "the last run's output",
                         qrtModel.inputs[i].name);
    if (findCache(&QrtCacheInfo::input, i))
      return refusal.say(
          "input '%s': expected a cache in the caller's own memory, "
          "aligned to %d bytes",
          qrtModel.inputs[i].name, qrtModel.inputs[i].elementBytes);
    copiedBytes += pad(inputs[i].bytes);
  }

  // An input may still lie in the old copies.
  char *newCopies = nullptr;
  if (copiedBytes > 0) {
    newCopies = static_cast<char *>(malloc(copiedBytes));
    if (!newCopies)
      return "not enough memory to copy the inputs";
    for (int64_t i = 0, offset = 0; offset < copiedBytes; ++i) {
      if (!needsCopy(inputs, i))
        continue;
      arguments[i].data =
          memcpy(newCopies + offset, inputs[i].data, inputs[i].bytes);
      offset += pad(inputs[i].bytes);
    }
  }
  free(copies);
  copies = newCopies;
  memset(lentBytes, 0, qrtModel.outputCount * sizeof(int64_t));
  return nullptr;
}

/// Sets all shapes and sizes, and then complains of a buffer that is too small.
const char *Runner::describeOutputs(QrtOutput *outputs) {
  const char *message = nullptr;
  for (int i = 0; i < qrtModel.outputCount; ++i) {
    const QrtTensorInfo &info = qrtModel.outputs[i];
    QrtOutput &output = outputs[i];
    output.bytes = countBytes(info, results[i].shape);
    if (output.shape)
      memcpy(output.shape, results[i].shape, info.rank * sizeof(int64_t));
    if (!message && output.buffer && output.bytes > output.capacity &&
        !findCache(&QrtCacheInfo::output, i))
      message = refusal.say("output '%s': expected a buffer of at least "
                            "%" PRId64 " bytes, got %" PRId64,
                            info.name, output.bytes, output.capacity);
  }
  return message;
}

/// Whether `data` lies in an input that the run has read in place, and so in
/// the caller's own memory.
bool Runner::isCallers(const void *data, const QrtInput *inputs) const {
  for (int i = 0; i < qrtModel.inputCount; ++i)
    if (arguments[i].data == inputs[i].data &&
        liesIn(data, inputs[i].data, inputs[i].bytes))
      return true;
  return false;
}

const char *Runner::callEntry(const QrtInput *inputs, QrtOutput *outputs,
                              bool isOnGpu) {
  if (const char *message = checkInputs(inputs, refusal))
    return message;
  if (const char *message = takeInputs(inputs, isOnGpu))
    return message;
  if (const char *message =
          qrtEntry(context, weightsAddress, arguments, results))
    return message;
  if (const char *message = describeOutputs(outputs))
    return message;

  for (int i = 0; i < qrtModel.outputCount; ++i) {
    const QrtCacheInfo *cache = findCache(&QrtCacheInfo::output, i);
    void *to = cache ? arguments[cache->input].data : outputs[i].buffer;
    const void *from = results[i].data;
    int64_t bytes = outputs[i].bytes;
    outputs[i].data = to ? to : from;
    if (!to)
      lentBytes[i] = isCallers(from, inputs) ? 0 : bytes;
    else if (isOnGpu)
      qrtCopyOnStream(context, to, from, bytes);
    else if (to != from && bytes > 0)
      memmove(to, from, bytes);
  }
  return nullptr;
}

const char *Runner::run(void *const *stream, const QrtInput *inputs,
                        QrtOutput *outputs) {
  if (!inputs && qrtModel.inputCount > 0)
    return "expected inputs, got null";
  if (!outputs && qrtModel.outputCount > 0)
    return "expected outputs, got null";
  if (isRunning.exchange(true, std::memory_order_acquire))
    return "the context is in another run; each thread needs its own";
  for (int i = 0; i < qrtModel.outputCount; ++i) {
    outputs[i].data = nullptr;
    outputs[i].bytes = 0;
  }

  if (stream)
    qrtBeginStream(context, *stream);
  const char *message = callEntry(inputs, outputs, stream);
  if (const char *cause = stream ? qrtEndStream(context) : nullptr)
    message = cause;
  isRunning.store(false, std::memory_order_release);
  return message;
}
