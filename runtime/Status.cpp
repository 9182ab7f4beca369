//===- Status.cpp - The first error of a run ------------------------------===//

#include "Status.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <search.h>

using namespace qrt;

/// Takes `text` from the heap, and returns an equal one that is never freed, or
/// null. Equal texts are shared, so that retrying a run does not leak.
static const char *intern(char *text) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static void *texts = nullptr;
  auto compare = [](const void *a, const void *b) {
    return strcmp(static_cast<const char *>(a), static_cast<const char *>(b));
  };
  pthread_mutex_lock(&mutex);
  void *node = tsearch(text, &texts, compare);
  const char *kept = node ? *static_cast<const char **>(node) : nullptr;
  pthread_mutex_unlock(&mutex);
  if (kept != text)
    free(text);
  return kept;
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
