//===- MockHip.h - What tests set and see in the mock of HIP ----*- C++ -*-===//

#ifndef QDIALECT_TEST_RUNTIME_MOCKHIP_H
#define QDIALECT_TEST_RUNTIME_MOCKHIP_H

#include <cstddef>
#include <map>
#include <string>
#include <vector>

struct MockHip {
  struct Launch {
    std::string kernel;
    unsigned blocks;
    unsigned threads;
    std::string arguments;
    bool operator==(const Launch &) const = default;
  };

  std::vector<std::string> chips = {"gfx942:sramecc+:xnack-"};
  size_t freeBytes = 1 << 20;
  /// The code that a function returns instead of working.
  std::map<std::string, int> failures;

  std::vector<std::string> calls;
  std::vector<Launch> launches;
  int currentDevice = 0;
  /// Allocations, streams, events and modules that have not been released.
  int liveObjects = 0;
};

extern "C" MockHip *getMockHip();

#endif // QDIALECT_TEST_RUNTIME_MOCKHIP_H
