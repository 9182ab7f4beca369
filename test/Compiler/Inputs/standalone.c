#include "QDialect/Runtime.h"

#include <stdio.h>

QrtEntry q_main;

static void run(QrtContext *context, const void *weights, int64_t offsetRows) {
  uint8_t x[] = {1, 2, 3, 4, 5, 255};
  int32_t offsets[] = {10, 20, 30, 40};
  QrtTensor inputs[] = {{x, (int64_t[]){2, 3}},
                        {offsets, (int64_t[]){offsetRows, 2}}};
  QrtTensor output = {NULL, (int64_t[2]){0}};
  const char *problem = q_main(context, weights, inputs, &output);
  if (problem) {
    puts(problem);
    return;
  }
  const int32_t *y = output.data;
  printf("%dx%d: %d %d %d %d\n", (int)output.shape[0], (int)output.shape[1],
         y[0], y[1], y[2], y[3]);
}

int main(int argc, char **argv) {
  static _Alignas(64) char weights[4096];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 1;
  size_t bytes = fread(weights, 1, sizeof(weights), file);
  fclose(file);
  QrtContext *context = qrtCreateContext(2);
  if (bytes == 0 || !context)
    return 1;
  run(context, weights, 2);
  run(context, weights, 1);
  qrtDestroyContext(context);
  return 0;
}
