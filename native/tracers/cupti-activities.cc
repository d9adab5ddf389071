// Turns CUPTI's activity records into events.
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

#include "cupti-library.h"
#include "stream.h"

using namespace cupti;

namespace {

constexpr size_t kBufferBytes = 1 << 20;
constexpr uint8_t kManagedSpace = 2;

// A program that crashes or is killed loses about this much of its past.
constexpr useconds_t kFlushIntervalUs = 100'000;

struct Activities {
  std::mutex recording, flushing;
  bool has_ended = false, has_untimed = false;
  std::atomic<bool> is_ending = false;
  pid_t process = getpid();
  std::unordered_map<const char*, int> kernels;  // CUPTI keeps one copy of each name.
  std::map<uint32_t, kz_event> ranges;           // Those of which only one end has been seen.
};
Activities& activities = *new Activities;

template <class Record>
kz_event Timed(kz_event_kind kind, const Record& record) {
  kz_event event = Event(kind);
  event.start = record.start;
  event.end = record.end;
  return event;
}

template <class Record>
void AddOnDevice(kz_event event, const Record& record) {
  event.queue = Stream::Get().DeviceQueue(uint64_t{record.contextId} << 32 | record.streamId);
  if (record.start && record.end >= record.start) Stream::Get().Add(event);
  // Work that is still running at the exit has no times either.
  else if (!activities.is_ending && !std::exchange(activities.has_untimed, true))
    Stream::Get().AddProblem("CUPTI lacked the device memory to time some work, so the totals are too low.");
}

// Times of 0 mean that CUPTI could not take them.
template <class Record>
void AddOnHost(kz_event_kind kind, const Record& record) {
  if (record.start) Stream::Get().Add(Timed(kind, record));
}

void Record(const CUpti_ActivityKernel9& kernel) {
  const auto [known, is_new] = activities.kernels.try_emplace(kernel.name);
  if (is_new) {
    const char* const symbol = kernel.name ? kernel.name : "";
    known->second = Stream::Get().Kernel(symbol);
    Stream::Get().AddResources(known->second, symbol, kernel.registersPerThread, kernel.staticSharedMemory,
                               kernel.localMemoryPerThread);
  }
  kz_event event = Timed(KZ_EVENT_LAUNCH, kernel);
  event.reference = known->second;
  event.bytes = kernel.dynamicSharedMemory;
  for (int axis = 0; axis < 3; axis++) {
    event.blocks[axis] = (&kernel.gridX)[axis];
    event.threads[axis] = (&kernel.blockX)[axis];
  }
  AddOnDevice(event, kernel);
}

kz_event_kind KindOf(const CUpti_ActivityMemcpy5& copy) {
  if (copy.kind == CUPTI_ACTIVITY_KIND_MEMSET) return KZ_EVENT_FILL;
  switch (copy.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return KZ_EVENT_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return KZ_EVENT_COPY_TO_HOST;
    default: return KZ_EVENT_COPY_ON_DEVICE;
  }
}

void Record(const CUpti_ActivityMemcpy5& copy) {
  kz_event event = Timed(KindOf(copy), copy);
  event.bytes = copy.bytes;
  AddOnDevice(event, copy);
}

// Pinned host memory and a module's static variables are left out.
void Record(const CUpti_ActivityMemory3& memory) {
  if (memory.memoryKind < CUPTI_ACTIVITY_MEMORY_KIND_DEVICE || memory.memoryKind > CUPTI_ACTIVITY_MEMORY_KIND_MANAGED)
    return;
  if (memory.memoryOperationType != CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION)
    return Stream::Get().AddFree(memory.address, memory.bytes, memory.timestamp);
  kz_event event = Event(KZ_EVENT_ALLOCATE);
  event.start = event.end = memory.timestamp;
  event.detail = memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ? kManagedSpace : 0;
  event.address = memory.address;
  event.bytes = memory.bytes;
  Stream::Get().Add(event);
}

void Record(const CUpti_ActivitySynchronization& wait) {
  if (wait.type != CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT) AddOnHost(KZ_EVENT_WAIT, wait);
}

void Record(const CUpti_ActivityOverhead& overhead) {
  const uint32_t cause = overhead.overheadKind;
  if (cause == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER || cause == CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING)
    AddOnHost(KZ_EVENT_DEVICE_COMPILE, overhead);
}

// A range may end on another thread than it began on, so its two records come in either order. A mark is both.
void Record(const CUpti_ActivityMarker2& marker) {
  kz_event& range = activities.ranges.try_emplace(marker.id, Event(KZ_EVENT_RANGE)).first->second;
  if (!(marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_START)) range.end = marker.timestamp;
  if (!(marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_END)) {
    range.start = marker.timestamp;
    range.reference = Stream::Get().Site(marker.name ? marker.name : "");
    range.queue = Stream::Get().HostThread(marker.objectId[1]);
  }
  if (range.start && range.end) Stream::Get().Add(activities.ranges.extract(marker.id).mapped());
}

void RecordAny(const void* record) {
  switch (*static_cast<const uint32_t*>(record)) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return Record(*static_cast<const CUpti_ActivityKernel9*>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
    case CUPTI_ACTIVITY_KIND_MEMSET: return Record(*static_cast<const CUpti_ActivityMemcpy5*>(record));
    case CUPTI_ACTIVITY_KIND_MEMORY2: return Record(*static_cast<const CUpti_ActivityMemory3*>(record));
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: return Record(*static_cast<const CUpti_ActivitySynchronization*>(record));
    case CUPTI_ACTIVITY_KIND_OVERHEAD: return Record(*static_cast<const CUpti_ActivityOverhead*>(record));
    case CUPTI_ACTIVITY_KIND_MARKER: return Record(*static_cast<const CUpti_ActivityMarker2*>(record));
  }
}

void GiveBuffer(uint8_t** buffer, size_t* bytes, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(malloc(kBufferBytes));
  *bytes = *buffer ? kBufferBytes : 0;
  *most_records = 0;
}

void TakeBuffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t, size_t filled) {
  using Next = uint32_t (*)(uint8_t*, size_t, const void**);
  static const auto next = reinterpret_cast<Next>(dlsym(CuptiLibrary(), "cuptiActivityGetNextRecord"));
  std::lock_guard lock(activities.recording);
  for (const void* record = nullptr; !next(buffer, filled, &record);) RecordAny(record);
  free(buffer);
  size_t dropped = 0;
  Cupti("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  if (dropped) Stream::Get().AddProblem("CUPTI dropped some records, so the totals are too low.");
}

bool Flush(bool is_last) {
  if (getpid() != activities.process) return false;  // A fork has no use of CUDA.
  std::lock_guard lock(activities.flushing);
  if (is_last) activities.is_ending = true;
  if (!activities.has_ended) Cupti("cuptiActivityFlushAll", is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0u);
  return !(activities.has_ended |= is_last);
}

void KeepFlushing() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  do usleep(kFlushIntervalUs);
  while (Flush(false));
}

}  // namespace

uint32_t StartActivities() {
  if (const uint32_t status = Cupti("cuptiActivityRegisterTimestampCallback", Now)) return status;
  if (const uint32_t status = Cupti("cuptiActivityRegisterCallbacks", GiveBuffer, TakeBuffer)) return status;
  // To time kernels that may overlap, CUPTI adds code to each block, which slows a kernel of many small ones.
  const auto kernels =
      Setting("MEASUREMENT") == "synchronous" ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  for (const uint32_t kind :
       {kernels, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
        CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_OVERHEAD,
        CUPTI_ACTIVITY_KIND_MARKER})
    if (const uint32_t status = Cupti("cuptiActivityEnable", kind)) return status;
  atexit([] { Flush(true); });
  std::thread(KeepFlushing).detach();
  return 0;
}
