//===- Interpreter.h - Lets other Python threads go on ----------*- C++ -*-===//
//
// Python may exit while a daemon thread is in our code. That thread must
// neither unwind through it, nor see LLVM's static objects destroyed.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_PYTHON_INTERPRETER_H
#define QDIALECT_PYTHON_INTERPRETER_H

#include <nanobind/nanobind.h>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::q {

/// Must come before the rest.
void watchForExit();

/// Calls a C function of Python's that may take the GIL. Where an exiting
/// interpreter ends the thread for that, it sleeps instead, as from
/// Python 3.14.
void callOrSleep(llvm::function_ref<void()> function);

/// Releases the GIL while it lives.
class Unlocked {
public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked &) = delete;
  Unlocked &operator=(const Unlocked &) = delete;

private:
  PyThreadState *thread;
};

} // namespace mlir::q

#endif // QDIALECT_PYTHON_INTERPRETER_H
