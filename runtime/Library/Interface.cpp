//===- Interface.cpp - The functions in a model's table -------------------===//
//
// Like all of the runtime, these are compiled for the plainest CPU. The model's
// own code is reached only through a context, and so after `checkCpu`.
//
//===----------------------------------------------------------------------===//

#include "Cpu.h"
#include "Runner.h"

#include <new>

static qrt::Runner *getRunner(QrtContext *context) {
  return reinterpret_cast<qrt::Runner *>(context);
}

static const char *checkAndRun(QrtContext *context, void *const *stream,
                               const QrtInput *inputs, QrtOutput *outputs) {
  if (!context)
    return "expected a context, got null";
  if (!getRunner(context)->isForThisModel())
    return "expected a context of this model, got another model's";
  return getRunner(context)->run(stream, inputs, outputs);
}

extern "C" {

const QrtModel *qrtModelGet() { return &qrtModel; }

void qrtModelDestroyContext(QrtContext *context) {
  if (!context)
    return;
  qrt::Runner *runner = getRunner(context);
  if (!runner->isForThisModel())
    return runner->getModel()->destroyContext(context);
  runner->~Runner();
  free(runner);
}

const char *qrtModelCreateContext(int threads, QrtContext **context) {
  if (!context)
    return "expected a place for the context, got null";
  *context = nullptr;
  if (threads < 0)
    return "expected 0 or more threads";
  if (const char *message = qrt::checkCpu())
    return message;
  void *memory = malloc(sizeof(qrt::Runner));
  if (memory &&
      (new (memory) qrt::Runner(qrtRunsOnGpu ? 1 : threads))->isReady()) {
    *context = static_cast<QrtContext *>(memory);
    return nullptr;
  }
  qrtModelDestroyContext(static_cast<QrtContext *>(memory));
  return "not enough memory to start the runtime";
}

const char *qrtModelRun(QrtContext *context, const QrtInput *inputs,
                        QrtOutput *outputs) {
  return checkAndRun(context, nullptr, inputs, outputs);
}

const char *qrtModelRunOnStream(QrtContext *context, void *stream,
                                const QrtInput *inputs, QrtOutput *outputs) {
  if (!qrtRunsOnGpu)
    return "the model is compiled for a CPU, which has no streams";
  return checkAndRun(context, &stream, inputs, outputs);
}

void qrtModelUseHipLibrary(QrtContext *context, const char *path) {
  if (context && getRunner(context)->isForThisModel())
    qrtUseHipLibrary(getRunner(context)->getContext(), path);
}
}
