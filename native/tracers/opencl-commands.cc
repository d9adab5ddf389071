#include "opencl-commands.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

namespace {

struct Queued {
  cl_event event;
  kz_event record;
};

struct Queue {
  int64_t to_host_clock = 0;
  std::deque<Queued> commands;
};

// Ended commands are looked for after each wait, and in a program that never waits, this often.
constexpr size_t kCommandsBetweenLooks = 256;

std::mutex queues_mutex;
auto& queues = *new std::map<cl_command_queue, Queue>;  // Never destroyed, as commands may be queued during exit.
std::atomic<bool> waits_after_commands = Setting("MEASUREMENT") == "synchronous";

void Record(Queue& queue, cl_event event, kz_event record) {
  const auto time = [&](uint32_t which) { return Ask<int64_t>(REAL(clGetEventProfilingInfo), event, which); };
  const int64_t queued = time(CL_PROFILING_COMMAND_QUEUED), start = time(CL_PROFILING_COMMAND_START);
  // The device's stamp was taken during the call. Moving the offset no more than that needs keeps commands in order.
  queue.to_host_clock = std::clamp(queue.to_host_clock, record.start - queued, record.end - queued);
  if (record.kind == KZ_EVENT_LAUNCH) record.address = std::max<int64_t>(start - queued, 0);
  record.start = start + queue.to_host_clock;
  record.end = std::max(start, time(CL_PROFILING_COMMAND_END)) + queue.to_host_clock;
  Stream::Get().Add(record);
}

void RecordEnded() {
  std::lock_guard lock(queues_mutex);
  for (auto& [handle, queue] : queues) {
    for (; !queue.commands.empty(); queue.commands.pop_front()) {
      const auto [event, record] = queue.commands.front();
      const auto status = Ask<int32_t>(REAL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (status > CL_COMPLETE) break;
      if (status == CL_COMPLETE) Record(queue, event, record);
      REAL(clReleaseEvent)(event);
    }
  }
}

void RecordDevice(cl_command_queue queue) {
  const auto device = Ask<cl_device_id>(REAL(clGetCommandQueueInfo), queue, CL_QUEUE_DEVICE);
  const auto about = REAL(clGetDeviceInfo);
  const auto type = Ask<uint64_t>(about, device, CL_DEVICE_TYPE);
  const auto platform = Ask<cl_platform_id>(about, device, CL_DEVICE_PLATFORM);
  const Json description = Json()
                               .Text("backend", "opencl")
                               .Text("name", AskText(about, device, CL_DEVICE_NAME))
                               .Text("kind", type & CL_DEVICE_TYPE_GPU   ? "gpu"
                                             : type & CL_DEVICE_TYPE_CPU ? "cpu"
                                                                         : "other")
                               .Text("platform", AskText(REAL(clGetPlatformInfo), platform, CL_PLATFORM_NAME))
                               .Text("driver", AskText(about, device, CL_DRIVER_VERSION))
                               .Text("selector", "")
                               .Number("computeUnits", Ask<uint32_t>(about, device, CL_DEVICE_MAX_COMPUTE_UNITS))
                               .Number("memoryBytes", Ask<uint64_t>(about, device, CL_DEVICE_GLOBAL_MEM_SIZE));
  Stream::Get().AddPayload(KZ_EVENT_DEVICE, description);
}

}  // namespace

void WatchCommand(cl_command_queue handle, cl_event event, kz_event record) {
  record.end = Now();
  record.queue = Stream::Get().DeviceQueue(reinterpret_cast<uintptr_t>(handle));
  const bool waits = waits_after_commands;
  if (waits) REAL(clWaitForEvents)(1, &event);
  std::unique_lock lock(queues_mutex);
  if (queues.empty()) atexit(RecordEnded);
  if (!queues.count(handle)) RecordDevice(handle);
  auto& commands = queues[handle].commands;
  commands.push_back({event, record});
  const bool is_due = waits || commands.size() % kCommandsBetweenLooks == 0;
  lock.unlock();
  if (is_due) RecordEnded();
}

void RecordWait(int64_t start) {
  Stream::Get().AddSpan(KZ_EVENT_WAIT, start);
  RecordEnded();
}

void StopWaitingAfterCommands() { waits_after_commands = false; }
