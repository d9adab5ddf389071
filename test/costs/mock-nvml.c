/* Two GPUs as NVML shows them. The second has the name in MOCK_GPU, is held back by its power limit, and is shared. */
#include <stdio.h>
#include <stdlib.h>

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { return *count = 2, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t *device) { return *device = index, 0; }

int nvmlDeviceGetName(size_t device, char *name, unsigned room) {
  return snprintf(name, room, "%s", device ? getenv("MOCK_GPU") : "Another"), 0;
}

int nvmlDeviceGetClockInfo(size_t device, int clock, unsigned *mhz) { return *mhz = clock == 1 ? 1200 : 2600, 0; }
int nvmlDeviceGetMaxClockInfo(size_t device, int clock, unsigned *mhz) { return *mhz = 1980, 0; }
int nvmlDeviceGetCurrentClocksThrottleReasons(size_t device, unsigned long long *bits) { return *bits = 4 * device, 0; }

/* The temperature is left out, as a driver may lack a function. */
int nvmlDeviceGetComputeRunningProcesses_v3(size_t device, unsigned *count, void *list) { return *count = device, 0; }
