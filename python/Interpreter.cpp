//===- Interpreter.cpp - Lets other Python threads go on ------------------===//

#include "Interpreter.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

using namespace mlir;
using namespace mlir::q;

static std::atomic<int> unlockedCalls = 0;

static void skipDestructorsIfBusy(int status, void *) {
  if (unlockedCalls == 0)
    return;
  fflush(nullptr);
  _exit(status);
}

void q::watchForExit() {
  // The handler that is registered last runs first.
  Py_AtExit([] {
    if (unlockedCalls > 0)
      on_exit(skipDestructorsIfBusy, nullptr);
  });
}

void q::callOrSleep(llvm::function_ref<void()> function) {
  try {
    function();
  } catch (...) {
    // Only `pthread_exit` unwinds a C function.
    while (true)
      pause();
  }
}

Unlocked::Unlocked() {
  ++unlockedCalls;
  thread = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  --unlockedCalls;
  callOrSleep([&] { PyEval_RestoreThread(thread); });
}
