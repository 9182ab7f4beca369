// Classifies a handwritten digit with the compiled model of examples/digits.
#include "digits.h"
#include <stdio.h>

int main(void) {
  static const char *const picture[8] = {"  ##+   ", " +#+#   ", "    #+  ",
                                         "  +##   ", "   +##+ ", "     #+ ",
                                         " ++++#+ ", "  ###+  "};
  float pixels[64], logits[10];
  for (int i = 0; i < 64; ++i) {
    char shade = picture[i / 8][i % 8];
    pixels[i] = shade == '#' ? 1.0F : shade == '+' ? 0.4F : 0.0F;
  }
  const int64_t shape[] = {1, 1, 8, 8};
  QrtInput input = {.data = pixels, .bytes = sizeof pixels, .shape = shape};
  QrtOutput output = {.buffer = logits, .capacity = sizeof logits};

  const QrtModel *model = digits_model();
  QrtContext *context;
  const char *error = model->createContext(/*threads=*/1, &context);
  if (!error)
    error = model->run(context, &input, &output);
  if (error) {
    fprintf(stderr, "error: %s\n", error);
    return 1;
  }
  int best = 0;
  for (int i = 1; i < 10; ++i)
    best = logits[i] > logits[best] ? i : best;
  printf("prediction: %d\n", best);
  model->destroyContext(context);
}
