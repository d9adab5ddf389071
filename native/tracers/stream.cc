#include "stream.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

namespace {

constexpr int kFormatVersion = 1;
constexpr uint64_t kMagic = 0x5a414e454b;  // "KENAZ"
constexpr size_t kFirstBytes = 1 << 20, kMostBytes = size_t{4} << 30, kMostCodeBytes = 256 << 20;

std::string Demangled(const std::string& symbol) {
  char* const name =
      symbol.rfind("_Z", 0) == 0 ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr;
  const std::string result = name ? name : symbol;
  free(name);
  return result;
}

}  // namespace

int64_t Now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
}

std::string Setting(const char* name) {
  const char* const value = getenv(("KENAZ_TRACE_" + std::string(name)).c_str());
  return value ? value : "";
}

std::vector<std::string> SettingList(const char* name) {
  std::string lines = Setting(name);
  std::vector<std::string> items;
  for (char *rest = lines.data(), *item; (item = strtok_r(rest, "\n", &rest));) items.push_back(item);
  return items;
}

// Never destroyed, as drivers call back during exit. A fork starts a stream of its own.
Stream& Stream::Get() {
  static Stream* stream = (pthread_atfork(nullptr, nullptr, [] { stream = new Stream; }), new Stream);
  return *stream;
}

bool Stream::MakeRoom(size_t bytes) {
  const size_t needed = (contents_ ? opening().bytes : sizeof(kz_event)) + bytes;
  if (folder_.empty() || (contents_ && opening().detail)) return false;
  if (needed <= capacity_) return true;

  const size_t capacity = std::max({needed, std::min(2 * capacity_, kMostBytes), kFirstBytes});
  if (!contents_) path_ = folder_ + "/events-XXXXXX";
  const int file = contents_ ? open(path_.c_str(), O_RDWR | O_CLOEXEC) : mkostemp(path_.data(), O_CLOEXEC);
  // Taking the disk's space now means that a full disk is an error here, and no signal later.
  void* mapped = MAP_FAILED;
  if (file >= 0 && capacity <= kMostBytes && !posix_fallocate(file, 0, capacity))
    mapped = mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (file >= 0) close(file);
  if (mapped == MAP_FAILED) {
    if (contents_) opening().detail = 1;
    return false;
  }
  const bool is_new = !contents_;
  if (!is_new) munmap(contents_, capacity_);
  contents_ = static_cast<char*>(mapped);
  capacity_ = capacity;
  if (is_new)
    opening() = {.kind = KZ_EVENT_STREAM,
                 .reference = kFormatVersion,
                 .start = INT64_MAX,
                 .bytes = sizeof(kz_event),
                 .address = kMagic};
  return true;
}

void Stream::Write(kz_event event, std::string_view payload) {
  std::lock_guard lock(mutex_);
  event.payload_bytes = payload.size();
  if (!MakeRoom(sizeof event + payload.size())) return;
  char* const place = contents_ + opening().bytes;
  memcpy(place, &event, sizeof event);
  payload.copy(place + sizeof event, payload.size());
  if (event.start) opening().start = std::min(opening().start, event.start);
  opening().bytes += sizeof event + payload.size();
}

void Stream::Add(const kz_event& event) { Write(event, {}); }

void Stream::AddSpan(kz_event event, int64_t start) {
  event.start = start;
  event.end = Now();
  event.queue = HostThread(syscall(SYS_gettid));
  Add(event);
}

void Stream::AddFree(uint64_t address, int64_t bytes, int64_t time) {
  Add({.kind = KZ_EVENT_FREE, .reference = -1, .start = time, .end = time, .bytes = bytes, .address = address});
}

void Stream::AddCode(kz_event_kind kind, std::string_view code) {
  std::lock_guard lock(mutex_);
  if (code.empty() || code_bytes_ + code.size() > kMostCodeBytes) return;
  code_bytes_ += code.size();
  Write(Event(kind), code);
}

void Stream::AddResources(int kernel, std::string_view symbol, int registers, int64_t static_shared_bytes,
                          int64_t private_bytes) {
  AddPayload(KZ_EVENT_KERNEL_RESOURCES, Json()
                                            .Number("kernel", kernel)
                                            .Text("symbol", symbol)
                                            .Number("registers", registers)
                                            .Number("staticSharedBytes", static_shared_bytes)
                                            .Number("privateBytes", private_bytes));
}

template <class Key, class Describe>
int Stream::Number(std::unordered_map<Key, int>& known, const Key& key, Nameable of, int& next, Describe describe) {
  std::lock_guard lock(mutex_);
  const auto [entry, is_new] = known.try_emplace(key, next);
  if (is_new) Write({.kind = KZ_EVENT_NAME, .detail = static_cast<uint8_t>(of), .reference = next++}, describe());
  return entry->second;
}

int Stream::Kernel(const std::string& symbol) {
  return Number(kernels_, symbol, kKernel, next_kernel_, [&] { return Demangled(symbol); });
}

int Stream::Site(const std::string& name) {
  return Number(sites_, name, kSite, next_site_, [&] { return name; });
}

int Stream::DeviceQueue(uint64_t key) {
  return Number(queues_, key, kQueue, next_queue_, [&] { return "Queue " + std::to_string(queues_.size()); });
}

int Stream::HostThread(uint32_t thread) {
  if (static_cast<pid_t>(thread) == process_) return KZ_HOST_QUEUE;
  return Number(threads_, uint64_t{thread}, kThread, next_queue_,
                [&] { return "Thread " + std::to_string(threads_.size()); });
}
