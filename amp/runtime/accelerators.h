/* An accelerator, as the rest of the host's runtime sees it. Every call from the headers takes the one lock. */
#pragma once
#include <mutex>
#include <set>
#include <string>

#include "kenaz-amp/storage.h"
extern "C" {
#include "backend.h"
}

namespace Concurrency::detail {
std::unique_lock<std::recursive_mutex> lock();

/* The kernels of all source files. Each argument that is a buffer is a site. */
const kz_amp_program &program();

class device {
public:
  device(const kz_amp_backend *backend, const kz_amp_device &facts, std::wstring path);

  /* Null for the CPU accelerator, which holds arrays and runs no kernels. */
  const kz_amp_backend *backend;
  kz_amp_device facts;
  std::wstring path;
  access_type default_cpu_access;
  bool is_cpu_access_fixed = false;

  /* Calls a function of the back end with the context, and throws its error. */
  template <class Function, class... Arguments> void call(Function kz_amp_backend::*function, Arguments... arguments) {
    attempt([&] { (backend->*function)(context(), arguments...); });
  }

  /* The same, for a launch or a transfer. */
  template <class Function, class... Arguments> void work(Function kz_amp_backend::*function, Arguments... arguments) {
    call(function, arguments...);
    note_work((const void *)(backend->*function) == (const void *)backend->read);
  }

  kz_buffer *share(void *memory, long bytes);
  void launch(int kernel, long threads, long tile, const kz_argument *arguments);
  void finish();
  void flush();
  void end();

  /* `action` may be left by a jump, so it must own nothing. */
  template <class Action> void attempt(const Action &action) const {
    char *message;
    auto run = [](void *closure) { (*(const Action *)closure)(); };
    if (kz_status status = backend->attempt(run, (void *)&action, &message)) fail(status, message);
  }

private:
  kz_context *context_ = nullptr;
  bool is_busy_ = false;
  std::set<int> launched_;

  /* Opens it at first, and enters it. */
  kz_context *context();
  void note_work(bool has_waited);
  [[noreturn]] static void fail(kz_status status, char *message);
};

device &host();

/* The default accelerator, which can no longer be changed. */
device &default_device();

/* Whether the process is exiting, and drivers may be gone. */
bool has_ended();

/* ---- In `storage.cc` ---- */

/* Where an array must be used, or null for a view of the host's memory. */
const accelerator_view *owner_of(const window &place);

/* Makes the elements current there. `is_shared` is set if the buffer is the host's memory. */
kz_buffer *buffer_on(const region &elements, device &device, bool writes, int site, bool &is_shared);
} // namespace Concurrency::detail
