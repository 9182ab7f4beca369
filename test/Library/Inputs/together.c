// Runs two models at once, each on several threads with a context of their own.
#include "square.h"
#include "twice.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kThreads = 4, kLongest = 40000 };

/// Returns null, or what went wrong.
static void *work(void *argument) {
  const QrtModel *model = argument;
  int32_t *x = malloc(kLongest * sizeof(*x));
  int32_t *y = malloc(kLongest * sizeof(*y));
  QrtContext *context;
  const char *error = model->createContext(2, &context);
  for (int64_t size = 0; !error && size < kLongest; size = 3 * size + 1) {
    for (int i = 0; i < size; ++i)
      x[i] = i;
    QrtInput input = {x, size * sizeof(*x), &size};
    QrtOutput output = {.buffer = y, .capacity = kLongest * sizeof(*y)};
    error = model->run(context, &input, &output);
    for (int i = 0; !error && i < size; ++i)
      if (y[i] != i * (model == twice_model() ? 2 : i))
        error = "a wrong element";
  }
  if (!error)
    model->destroyContext(context);
  free(x);
  free(y);
  return (void *)error;
}

int main(void) {
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i)
    pthread_create(&threads[i], NULL, work,
                   (void *)(i % 2 ? square_model() : twice_model()));
  for (int i = 0; i < kThreads; ++i) {
    void *error;
    pthread_join(threads[i], &error);
    puts(error ? error : "right");
  }

  QrtContext *context;
  twice_model()->createContext(1, &context);
  puts(square_model()->run(context, NULL, NULL));
  square_model()->destroyContext(context);
}
