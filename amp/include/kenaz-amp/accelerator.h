/* Accelerators, their views, and futures. `amp/runtime/accelerators.cc` defines what is only declared. */
#pragma once
#include <future>
#include <vector>

#include "exceptions.h"

namespace Concurrency {
enum access_type {
  access_type_none = 0,
  access_type_read = 1,
  access_type_write = 2,
  access_type_read_write = 3,
  access_type_auto = 1 << 30
};

enum queuing_mode { queuing_mode_immediate, queuing_mode_automatic };

namespace detail {
class device;
}

/* Work on a device runs in the order queued, and results reach the host before a call returns, so each is ready. */
class completion_future {
public:
  completion_future() {}
  static completion_future ready();

  void get() const { future_.get(); }
  bool valid() const { return future_.valid(); }
  void wait() const { future_.wait(); }
  template <class Duration> std::future_status wait_for(const Duration &time) const { return future_.wait_for(time); }
  template <class Time> std::future_status wait_until(const Time &time) const { return future_.wait_until(time); }
  operator std::shared_future<void>() const { return future_; }

  template <class Functor> void then(const Functor &continuation) const {
    wait();
    continuation();
  }

private:
  std::shared_future<void> future_;
};

class accelerator_view;

class accelerator {
public:
  static const wchar_t default_accelerator[], cpu_accelerator[];

  accelerator();
  explicit accelerator(const std::wstring &path);
  explicit accelerator(detail::device &device) : device_(&device) {}

  static std::vector<accelerator> get_all();
  static bool set_default(const std::wstring &path);
  static accelerator_view get_auto_selection_view();

  accelerator_view get_default_view() const;
  accelerator_view create_view(queuing_mode mode = queuing_mode_automatic) const;

  std::wstring get_device_path() const;
  std::wstring get_description() const;
  unsigned get_version() const { return 1 << 16 | 2; }
  std::size_t get_dedicated_memory() const;
  bool get_is_debug() const { return false; }
  bool get_is_emulated() const;
  bool get_has_display() const { return false; }
  bool get_supports_double_precision() const;
  bool get_supports_limited_double_precision() const { return get_supports_double_precision(); }
  bool get_supports_cpu_shared_memory() const;
  access_type get_default_cpu_access_type() const;
  bool set_default_cpu_access_type(access_type type);

  KZ_PROPERTY(std::wstring, device_path);
  KZ_PROPERTY(std::wstring, description);
  KZ_PROPERTY(unsigned, version);
  KZ_PROPERTY(std::size_t, dedicated_memory);
  KZ_PROPERTY(bool, is_debug);
  KZ_PROPERTY(bool, is_emulated);
  KZ_PROPERTY(bool, has_display);
  KZ_PROPERTY(bool, supports_double_precision);
  KZ_PROPERTY(bool, supports_limited_double_precision);
  KZ_PROPERTY(bool, supports_cpu_shared_memory);
  KZ_PROPERTY(access_type, default_cpu_access_type);
  KZ_PROPERTY(accelerator_view, default_view);

  bool operator==(const accelerator &other) const { return device_ == other.device_; }
  bool operator!=(const accelerator &other) const { return !(*this == other); }

private:
  detail::device *device_;
};

/* The views of one accelerator share its queue. */
class accelerator_view {
public:
  Concurrency::accelerator get_accelerator() const { return Concurrency::accelerator(*device_); }
  bool get_is_debug() const { return get_accelerator().get_is_debug(); }
  unsigned get_version() const { return get_accelerator().get_version(); }
  Concurrency::queuing_mode get_queuing_mode() const { return mode_; }
  bool get_is_auto_selection() const { return number_ == auto_selection; }

  KZ_PROPERTY(Concurrency::accelerator, accelerator);
  KZ_PROPERTY(bool, is_debug);
  KZ_PROPERTY(unsigned, version);
  KZ_PROPERTY(Concurrency::queuing_mode, queuing_mode);
  KZ_PROPERTY(bool, is_auto_selection);

  void flush() const;
  void wait() const;
  completion_future create_marker() const { return wait(), completion_future::ready(); }

  bool operator==(const accelerator_view &other) const { return device_ == other.device_ && number_ == other.number_; }
  bool operator!=(const accelerator_view &other) const { return !(*this == other); }

  /* For the runtime. */
  detail::device &device() const { return *device_; }

private:
  friend class Concurrency::accelerator;
  enum { auto_selection = -1, usual };
  accelerator_view(detail::device *device, long number, Concurrency::queuing_mode mode)
      : device_(device), number_(number), mode_(mode) {}

  detail::device *device_;
  long number_;
  Concurrency::queuing_mode mode_;
};

/* Waits for every accelerator. */
void amp_uninitialize();
} // namespace Concurrency
