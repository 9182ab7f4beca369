// Prints the integer operations, and then the bytes from memory, that this CPU
// manages in a second on a number of threads: peak THREADS BYTES.

#include <immintrin.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __AVX512BW__
typedef __m512i Vector;
#else
typedef __m256i Vector;
#endif

enum { kSums = 12, kSteps = 2000000, kPasses = 8, kTrials = 9 };

// Without VNNI, this is the quickest multiply, whose sums are not exact.
static Vector addProducts(Vector sums, Vector x, Vector y) {
#if defined(__AVX512VNNI__)
  return _mm512_dpbusd_epi32(sums, x, y);
#elif defined(__AVX512BW__)
  return _mm512_add_epi16(sums, _mm512_maddubs_epi16(x, y));
#elif defined(__AVXVNNI__)
  return _mm256_dpbusd_avx_epi32(sums, x, y);
#else
  return _mm256_add_epi16(sums, _mm256_maddubs_epi16(x, y));
#endif
}

static void *multiply(void *unused) {
  Vector sums[kSums] = {0};
  Vector x = {0};
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (int i = 0; i < kSums; ++i) {
      __asm__ volatile("" : "+v"(x), "+v"(sums[i]));
      sums[i] = addProducts(sums[i], x, x);
    }
  }
  return unused;
}

/// Each thread's part of the memory.
static size_t bytes;

static void *readMemory(void *buffer) {
  const Vector *vectors = buffer;
  size_t half = bytes / sizeof(Vector) / 2;
  for (int pass = 0; pass < kPasses; ++pass) {
    Vector all = {0};
    for (size_t i = 0; i < half; ++i) {
      __builtin_prefetch((const char *)&vectors[i] + 2048);
      __builtin_prefetch((const char *)&vectors[half + i] + 2048);
      all ^= vectors[i] ^ vectors[half + i];
    }
    __asm__ volatile("" : : "v"(all) : "memory");
  }
  return NULL;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/// How often in a second a thread does the work, at best, beside the others.
static double getRate(void *(*work)(void *), int threads, char *memory) {
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    pthread_t workers[threads];
    double start = now();
    for (int i = 0; i < threads; ++i)
      if (pthread_create(&workers[i], NULL, work, memory + (size_t)i * bytes))
        exit(1);
    for (int i = 0; i < threads; ++i)
      pthread_join(workers[i], NULL);
    double rate = threads / (now() - start);
    best = rate > best ? rate : best;
  }
  return best;
}

int main(int argc, char **argv) {
  int threads = argc == 3 ? atoi(argv[1]) : 0;
  if (threads <= 0)
    return 1;
  bytes = (size_t)atoll(argv[2]) / (size_t)threads / 4096 * 4096;
  char *memory = aligned_alloc(4096, (size_t)threads * bytes);
  if (!memory)
    return 1;
  memset(memory, 1, (size_t)threads * bytes);
  double operations = 2.0 * sizeof(Vector) * kSums * kSteps;
  printf("%g ", operations * getRate(multiply, threads, memory));
  printf("%g\n",
         (double)bytes * kPasses * getRate(readMemory, threads, memory));
  free(memory);
}
