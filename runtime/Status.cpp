//===- Status.cpp - The first error of a run ------------------------------===//

#include "Status.h"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace qrt;

/// Takes `text` from the heap, and returns an equal one that is never freed, or
/// null. Equal texts are shared, so that retrying a run does not leak. A lock
/// could be left held in the child of a fork.
static const char *intern(char *text) {
  struct Kept {
    const char *text;
    Kept *next;
  };
  static std::atomic<Kept *> newest = nullptr;
  for (Kept *kept = newest; kept; kept = kept->next) {
    if (strcmp(kept->text, text) == 0) {
      free(text);
      return kept->text;
    }
  }
  auto *kept = static_cast<Kept *>(malloc(sizeof(Kept)));
  if (!kept) {
    free(text);
    return nullptr;
  }
  *kept = {text, newest};
  while (!newest.compare_exchange_weak(kept->next, kept))
    ;
  return text;
}

bool Status::fail(const char *format, ...) {
  if (message)
    return false;
  char *text = nullptr;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&text, format, arguments) >= 0)
    message = intern(text);
  va_end(arguments);
  return message ? false : failForMemory();
}

bool Status::failForMemory() {
  if (!message)
    message = "not enough memory to run the model";
  return false;
}
