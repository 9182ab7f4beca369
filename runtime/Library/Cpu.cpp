//===- Cpu.cpp - Whether this CPU can run the model -----------------------===//

#include "Cpu.h"

#include "../Status.h"
#include "Compiled.h"

#include <cstdio>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>

static uint64_t getSavedState() {
  unsigned words[4] = {};
  __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]);
  if (!(words[2] & bit_OSXSAVE))
    return 0;
  asm volatile("xgetbv" : "=a"(words[0]), "=d"(words[3]) : "c"(0));
  return words[0];
}

static uint64_t describeCpu(const QrtFeature &feature) {
  if (feature.state && (getSavedState() & feature.state) != feature.state)
    return 0;
  unsigned words[4] = {};
  __get_cpuid_count(feature.leaf, feature.subleaf, &words[0], &words[1],
                    &words[2], &words[3]);
  return words[feature.word];
}
#else
#include <sys/auxv.h>

static uint64_t describeCpu(const QrtFeature &feature) {
  return getauxval(feature.leaf);
}
#endif

const char *qrt::checkCpu() {
  char missing[1024] = "";
  for (const QrtFeature *feature = qrtFeatures; feature->name; ++feature) {
    if ((describeCpu(*feature) & feature->mask) >= feature->least)
      continue;
    size_t length = strlen(missing);
    snprintf(missing + length, sizeof(missing) - length, "%s%s",
             length ? ", " : "", feature->name);
  }
  Status status;
  if (*missing)
    status.fail("the model is compiled for '%s' and needs %s, which this CPU "
                "lacks",
                qrtModel.target, missing);
  return status.take();
}
