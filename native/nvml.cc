#include "nvml.h"

#include <dlfcn.h>

namespace {

using Device = struct nvmlDevice_st*;

// As in NVIDIA's nvml.h.
enum : unsigned { kProcessorClock = 1, kMemoryClock = 2, kDieSensor = 0, kNameBytes = 96 };

constexpr unsigned kMostProcesses = 256;

// Gives NVML's status, which is 0 for success.
template <typename... Arguments>
int Call(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function ? function(arguments...) : -1;
}

void* Open() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  return library && Call(library, "nvmlInit_v2") == 0 ? library : nullptr;
}

GpuSample Sample(void* library, Device device) {
  GpuSample sample;
  char name[kNameBytes] = "";
  Call(library, "nvmlDeviceGetName", device, +name, +kNameBytes);
  sample.name = name;
  Call(library, "nvmlDeviceGetClockInfo", device, +kProcessorClock, &sample.clock);
  Call(library, "nvmlDeviceGetMaxClockInfo", device, +kProcessorClock, &sample.top_clock);
  Call(library, "nvmlDeviceGetClockInfo", device, +kMemoryClock, &sample.memory_clock);
  Call(library, "nvmlDeviceGetTemperature", device, +kDieSensor, &sample.celsius);
  Call(library, "nvmlDeviceGetCurrentClocksThrottleReasons", device, &sample.throttle_reasons);
  unsigned long long processes[kMostProcesses][3];  // Room for as many nvmlProcessInfo_t.
  unsigned count = kMostProcesses;
  if (Call(library, "nvmlDeviceGetComputeRunningProcesses_v3", device, &count, +processes) == 0) sample.processes = count;
  return sample;
}

}  // namespace

std::vector<GpuSample> SampleGpus() {
  static void* const library = Open();
  unsigned count = 0;
  if (library) Call(library, "nvmlDeviceGetCount_v2", &count);
  std::vector<GpuSample> samples(count);
  for (unsigned i = 0; i < count; i++) {
    Device device;
    if (Call(library, "nvmlDeviceGetHandleByIndex_v2", i, &device) == 0) samples[i] = Sample(library, device);
  }
  return samples;
}
