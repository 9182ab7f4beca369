// Runs a model of one input and one output, from and to the standard streams.

#include "model.h"

#include <stdio.h>

int main(void) {
  static char bytes[1 << 20];
  const QrtModel *model = model_model();
  QrtInput input = {.data = bytes,
                    .bytes = (int64_t)fread(bytes, 1, sizeof bytes, stdin),
                    .shape = model->inputs[0].shape};
  QrtOutput output = {0};
  QrtContext *context;
  const char *error = model->createContext(2, &context);
  if (error || (error = model->run(context, &input, &output)))
    return fputs(error, stderr), 1;
  fwrite(output.data, 1, (size_t)output.bytes, stdout);
  model->destroyContext(context);
}
