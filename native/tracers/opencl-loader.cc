// Preloading reaches the programs that are linked with a loader. Those that `dlopen` one ask it for each function by
// `dlsym`, so that is stood in for too. Neither way needs layers, which only some loaders have.
#include "opencl-loader.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <initializer_list>

namespace {

using Lookup = void* (*)(void*, const char*);

// Sanitizers and allocators call `dlsym` before any constructor has run, so these need none.
std::atomic<Lookup> system_lookup;
std::atomic<void*> opened_loader;

Lookup SystemLookup() {
  // A symbol has the version in which glibc came to the processor: x86-64, or else ARM and POWER. All have the last too.
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.34"})
    if (!system_lookup) system_lookup = reinterpret_cast<Lookup>(dlvsym(RTLD_NEXT, "dlsym", version));
  return system_lookup;
}

void* OwnLibrary() {
  Dl_info own;
  dladdr(&opened_loader, &own);
  return dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

__attribute__((noinline)) void* StandIn(void* library, const char* name) {
  static void* const own_library = OwnLibrary();
  void* const ours = SystemLookup()(own_library, name);
  void* const theirs = SystemLookup()(library, name);  // Last, so that `dlerror` speaks of it.
  if (!ours || !theirs || ours == theirs) return theirs;
  void* none = nullptr;
  opened_loader.compare_exchange_strong(none, library);
  return opened_loader == library ? ours : theirs;
}

// A plug-in's loader is out of the global scope, and Python's wheels rename theirs to libOpenCL-1a2b3c.so.
void* PrivateLoader() {
  const char* path = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* found) {
        if (!strstr(library->dlpi_name, "/libOpenCL")) return 0;
        *static_cast<const char**>(found) = library->dlpi_name;
        return 1;
      },
      &path);
  return path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

}  // namespace

void* FindInLoader(const char* name) {
  if (opened_loader) return SystemLookup()(opened_loader, name);
  if (void* next = SystemLookup()(RTLD_NEXT, name)) return next;
  void* const loader = PrivateLoader();
  return loader ? SystemLookup()(loader, name) : nullptr;
}

// RTLD_NEXT and RTLD_DEFAULT depend on who asks. The last call must compile to a jump, which leaves that unchanged.
extern "C" __attribute__((visibility("default"))) void* dlsym(void* library, const char* name) noexcept {
  const bool is_opened = library != RTLD_NEXT && library != RTLD_DEFAULT;
  if (is_opened && name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z') return StandIn(library, name);
  return reinterpret_cast<void* (*)(void*, const char*) noexcept>(SystemLookup())(library, name);
}
