/* Choosing a runtime, and its devices as accelerators. Nothing here is destroyed, as static arrays may outlive it. */
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <memory>
#include <utility>

#include "accelerators.h"

namespace Concurrency {
namespace detail {
namespace {
const struct {
  const char *name;
  const kz_amp_backend *backend;
} runtimes[KZ_AMP_RUNTIMES] = {
  {"CUDA", &kz_amp_cuda}, {"HSA", &kz_amp_opencl}, {"CL12", &kz_amp_opencl}, {"CL11", &kz_amp_opencl}, {"CPU", &kz_amp_cpu},
};

kz_amp_program chosen_program;
device *chosen_default;
bool is_default_fixed, is_exiting;
int64_t worked_until;

std::wstring widened(const std::string &text) { return std::wstring(text.begin(), text.end()); }

[[noreturn]] void give_up(const std::string &message) {
  fprintf(stderr, "Error: %s\n", message.c_str());
  exit(1);
}

/* GPUs come first. */
std::vector<device *> devices_of(kz_amp_runtime runtime) {
  auto [name, backend] = runtimes[runtime];
  chosen_program = program();
  chosen_program.runtime = runtime;
  kz_amp_device *found;
  int count;
  device(backend, {}, L"").attempt([&] { count = runtimes[runtime].backend->devices(&chosen_program, &found); });
  std::stable_partition(found, found + count, [](const kz_amp_device &each) { return each.is_gpu; });
  std::vector<device *> devices;
  for (int i = 0; i < count; i++)
    devices.push_back(new device(backend, found[i], widened(name + (":" + std::to_string(found[i].number)))));
  free(found);
  return devices;
}

std::vector<device *> choose_runtime() {
  const char *setting = getenv("CLAMP_RUNTIME");
  std::string forced = setting ? setting : "", reasons;
  for (int runtime = 0; runtime < KZ_AMP_RUNTIMES; runtime++) {
    if (!forced.empty() && strcasecmp(setting, runtimes[runtime].name)) continue;
    try {
      return devices_of((kz_amp_runtime)runtime);
    } catch (const runtime_exception &error) {
      if (!forced.empty()) give_up("CLAMP_RUNTIME is " + forced + ", which cannot run here. " + error.what());
      reasons += std::string("\n  ") + runtimes[runtime].name + ": " + error.what();
    }
  }
  if (!forced.empty()) give_up("CLAMP_RUNTIME is \"" + forced + "\", but must be CUDA, HSA, CL12, CL11 or CPU.");
  give_up("No runtime can run this program." + reasons);
}

const std::vector<device *> &devices() {
  static const auto &chosen = *new std::vector<device *>(choose_runtime());
  return chosen;
}

device &current_default() {
  auto held = lock();
  return chosen_default ? *chosen_default : *devices().front();
}

device &device_at(const std::wstring &path) {
  if (path == accelerator::default_accelerator) return current_default();
  if (path == host().path) return host();
  for (device *each : devices())
    if (each->path == path) return *each;
  throw runtime_exception("No accelerator has that path.", invalid_argument);
}

void end_devices() {
  static bool is_done;
  auto held = lock();
  if (std::exchange(is_done, true)) return;
  try {
    amp_uninitialize();
    for (device *each : devices()) each->end();
  } catch (const runtime_exception &error) {
    fprintf(stderr, "Error: %s\n", error.what());
    fflush(nullptr);
    _Exit(1);
  }
}

void note_time() { worked_until = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }
} // namespace

std::unique_lock<std::recursive_mutex> lock() {
  static auto &mutex = *new std::recursive_mutex;
  return std::unique_lock(mutex);
}

void refuse(const char *message) { throw runtime_exception(message, invalid_argument); }

bool has_ended() { return is_exiting; }

device &host() {
  static auto &cpu = *new device(nullptr, {.name = "CPU accelerator", .shares_memory = true}, accelerator::cpu_accelerator);
  return cpu;
}

device &default_device() {
  auto held = lock();
  is_default_fixed = true;
  return current_default();
}

device::device(const kz_amp_backend *backend, const kz_amp_device &facts, std::wstring path)
    : backend(backend), facts(facts), path(path), default_cpu_access(backend ? access_type_none : access_type_read_write) {}

void device::fail(kz_status status, char *message) {
  std::unique_ptr<char, decltype(&free)> owned(message, free);
  if (status == KZ_OUT_OF_MEMORY) throw out_of_memory(message);
  throw runtime_exception(message, failed);
}

kz_context *device::context() {
  if (context_) return backend->enter(context_), context_;
  context_ = backend->open(&chosen_program, facts.number);
  atexit([] { end_devices(), is_exiting = true; }); /* Only now, so that it comes before the driver's own. */
  return context_;
}

kz_buffer *device::share(void *memory, long bytes) {
  kz_buffer *buffer = nullptr;
  if (facts.shares_memory) attempt([&] { buffer = backend->share(context(), memory, bytes); });
  return buffer;
}

void device::launch(int kernel, long threads, long tile, const kz_argument *arguments) {
  work(&kz_amp_backend::launch, kernel, threads, tile, arguments);
  /* A first launch starts more of the driver's compiler, whose static objects must outlast the last request to it. */
  if (launched_.insert(kernel).second) atexit(end_devices);
}

void device::note_work(bool has_waited) { note_time(), is_busy_ = !has_waited; }

void device::flush() {
  if (is_busy_) call(&kz_amp_backend::flush);
}

void device::finish() {
  if (!is_busy_) return;
  is_busy_ = false;
  call(&kz_amp_backend::finish);
  note_time();
}

void device::end() {
  if (context_) call(&kz_amp_backend::end, worked_until);
}
} // namespace detail

using namespace detail;

completion_future completion_future::ready() {
  std::promise<void> promise;
  promise.set_value();
  completion_future future;
  future.future_ = promise.get_future();
  return future;
}

const wchar_t accelerator::default_accelerator[] = L"default", accelerator::cpu_accelerator[] = L"cpu";

accelerator::accelerator() : device_(&current_default()) {}
accelerator::accelerator(const std::wstring &path) : device_(&device_at(path)) {}

std::vector<accelerator> accelerator::get_all() {
  std::vector<accelerator> all;
  for (device *each : devices()) all.emplace_back(*each);
  all.emplace_back(host());
  return all;
}

bool accelerator::set_default(const std::wstring &path) {
  auto held = lock();
  if (is_default_fixed) return false;
  chosen_default = &device_at(path);
  return is_default_fixed = true;
}

accelerator_view accelerator::get_auto_selection_view() {
  return {&current_default(), accelerator_view::auto_selection, queuing_mode_automatic};
}

accelerator_view accelerator::get_default_view() const { return {device_, accelerator_view::usual, queuing_mode_automatic}; }

accelerator_view accelerator::create_view(queuing_mode mode) const {
  static std::atomic<long> latest = accelerator_view::usual;
  return {device_, ++latest, mode};
}

std::wstring accelerator::get_device_path() const { return device_->path; }
std::wstring accelerator::get_description() const { return widened(device_->facts.name); }
size_t accelerator::get_dedicated_memory() const { return device_->facts.memory_bytes / 1024; }
bool accelerator::get_is_emulated() const { return !device_->backend || device_->backend == &kz_amp_cpu; }
bool accelerator::get_supports_double_precision() const { return device_->facts.has_doubles; }
bool accelerator::get_supports_cpu_shared_memory() const { return device_->facts.shares_memory; }
access_type accelerator::get_default_cpu_access_type() const { return device_->default_cpu_access; }

bool accelerator::set_default_cpu_access_type(access_type type) {
  auto held = lock();
  if (device_->is_cpu_access_fixed || !device_->backend) return false;
  if (type != access_type_auto && type != access_type_none && !device_->facts.shares_memory) return false;
  if (type != access_type_auto) device_->default_cpu_access = type;
  return device_->is_cpu_access_fixed = true;
}

void accelerator_view::flush() const { lock(), device_->flush(); }
void accelerator_view::wait() const { lock(), device_->finish(); }

void amp_uninitialize() {
  auto held = lock();
  for (device *each : devices()) each->finish();
}
} // namespace Concurrency
