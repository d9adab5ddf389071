// Where a tracer writes its events: a file for each process, in the folder that KENAZ_TRACE_FOLDER names.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "json.h"

extern "C" {
#define _Noreturn [[noreturn]]
#include "../../compiler/runtime/events.h"
}

// Nanoseconds on the monotonic clock.
int64_t Now();

// The variable KENAZ_TRACE_`name`, or nothing. A list has an item on each line.
std::string Setting(const char* name);
std::vector<std::string> SettingList(const char* name);

inline kz_event Event(kz_event_kind kind, int reference = -1) {
  return {.kind = static_cast<uint8_t>(kind), .reference = reference};
}

// The file is mapped, so it is whole however the process ends, and takes none of the program's descriptors. In its
// first event, `bytes` is the length in use, `start` the earliest time of all, and `detail` is 1 if events were lost.
class Stream {
 public:
  static Stream& Get();

  void Add(const kz_event& event);
  // Something that this thread has been doing from `start` until now.
  void AddSpan(kz_event event, int64_t start);
  void AddSpan(kz_event_kind kind, int64_t start) { AddSpan(Event(kind), start); }
  void AddFree(uint64_t address, int64_t bytes, int64_t time);

  void AddPayload(kz_event_kind kind, const Json& json) { Write(Event(kind), json.text()); }
  void AddCode(kz_event_kind kind, std::string_view code);
  void AddResources(int kernel, std::string_view symbol, int registers, int64_t static_shared_bytes,
                    int64_t private_bytes);
  void AddProblem(std::string_view sentence) { AddPayload(KZ_EVENT_NOTE, Json().Text("problem", sentence)); }

  // Each gives a number for events to refer to, and names it the first time.
  int Kernel(const std::string& symbol);
  int Site(const std::string& name);
  int DeviceQueue(uint64_t key);
  int HostThread(uint32_t thread);

 private:
  enum Nameable { kKernel, kSite, kQueue, kThread };

  template <class Key, class Describe>
  int Number(std::unordered_map<Key, int>& known, const Key& key, Nameable of, int& next, Describe describe);
  void Write(kz_event event, std::string_view payload);
  bool MakeRoom(size_t bytes);
  kz_event& opening() { return *reinterpret_cast<kz_event*>(contents_); }

  std::recursive_mutex mutex_;
  const pid_t process_ = getpid();
  const std::string folder_ = Setting("FOLDER");
  std::string path_;
  char* contents_ = nullptr;
  size_t capacity_ = 0, code_bytes_ = 0;
  std::unordered_map<std::string, int> kernels_, sites_;
  std::unordered_map<uint64_t, int> queues_, threads_;
  int next_kernel_ = 0, next_site_ = 0, next_queue_ = 1;
};
