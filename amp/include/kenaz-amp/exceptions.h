#pragma once
#include <exception>
#include <string>

typedef int HRESULT;

/* A read-only property, such as `view.extent`, for the method whose name is `get_` and that. */
#define KZ_PROPERTY(type, name) __declspec(property(get = get_##name)) type name

namespace Concurrency {
namespace detail {
constexpr HRESULT failed = 0x80004005, invalid_argument = 0x80070057, no_memory = 0x8007000e;
}

class runtime_exception : public std::exception {
public:
  runtime_exception(const char *message, HRESULT code) noexcept : message_(message), code_(code) {}
  explicit runtime_exception(HRESULT code) noexcept : runtime_exception("The C++ AMP runtime failed.", code) {}
  const char *what() const noexcept override { return message_.c_str(); }
  HRESULT get_error_code() const noexcept { return code_; }

private:
  std::string message_;
  HRESULT code_;
};

#define KZ_EXCEPTION(name, code, usual_message)                                                                        \
  class name : public runtime_exception {                                                                              \
  public:                                                                                                              \
    explicit name(const char *message) noexcept : runtime_exception(message, detail::code) {}                          \
    name() noexcept : name(usual_message) {}                                                                           \
  }
KZ_EXCEPTION(out_of_memory, no_memory, "The accelerator is out of memory.");
KZ_EXCEPTION(invalid_compute_domain, failed, "The compute domain is not valid.");
KZ_EXCEPTION(unsupported_feature, failed, "The accelerator lacks a feature.");
KZ_EXCEPTION(uninitialized_object, failed, "The object is not initialised.");
#undef KZ_EXCEPTION

class accelerator_view_removed : public runtime_exception {
public:
  accelerator_view_removed(const char *message, HRESULT reason) noexcept
      : runtime_exception(message, detail::failed), reason_(reason) {}
  explicit accelerator_view_removed(HRESULT reason) noexcept
      : accelerator_view_removed("The accelerator view was removed.", reason) {}
  HRESULT get_view_removed_reason() const noexcept { return reason_; }

private:
  HRESULT reason_;
};

namespace detail {
[[noreturn]] void refuse(const char *message);

inline void require(bool holds, const char *message) {
  if (!holds) refuse(message);
}
} // namespace detail
} // namespace Concurrency
