// Asks NVIDIA's management library, if it is installed, how its GPUs are doing.
#ifndef KENAZ_NVML_H
#define KENAZ_NVML_H

#include <string>
#include <vector>

// A figure that the driver does not give is 0.
struct GpuSample {
  std::string name;
  unsigned clock = 0, top_clock = 0, memory_clock = 0, celsius = 0, processes = 0;
  unsigned long long throttle_reasons = 0;
};

// One for each GPU. The first call loads the library, which may take a good part of a second.
std::vector<GpuSample> SampleGpus();

#endif
