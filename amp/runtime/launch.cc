/* `parallel_for_each`: from the bytes of a function object to a kernel's arguments, by the driver's tables. */
#include <climits>
#include <cstring>
#include <optional>

#include "accelerators.h"

extern "C" const kz_amp_kernel *const __start_kz_amp_kernels[] __attribute__((weak));
extern "C" const kz_amp_kernel *const __stop_kz_amp_kernels[] __attribute__((weak));

namespace Concurrency::detail {
namespace {
struct catalogue {
  std::vector<kz_kernel> kernels;
  std::vector<const char *> sites;
  std::vector<int> first_sites;
  kz_amp_program whole{.kernels = __start_kz_amp_kernels};

  catalogue() {
    for (auto listed = whole.kernels; listed != __stop_kz_amp_kernels; listed++) {
      const kz_amp_kernel &kernel = **listed;
      kernels.push_back({.name = kernel.name, .parameters = kernel.parameters, .source = ""});
      first_sites.push_back(sites.size());
      for (int i = 0; kernel.parameters[i]; i++)
        if (kernel.parameters[i] == 'b') sites.push_back(kernel.arguments[i].name);
    }
    whole.program.kernel_count = kernels.size(), whole.program.kernels = kernels.data();
    whole.program.site_count = sites.size(), whole.program.site_names = sites.data();
  }
};

const catalogue &everything() {
  static const auto &made = *new catalogue;
  return made;
}

[[noreturn]] void refuse_domain(const std::string &reason) {
  throw invalid_compute_domain(("parallel_for_each cannot use this compute domain: " + reason + ".").c_str());
}

/* In all, and in a tile. */
std::pair<long, long> count_threads(int rank, const int *domain, const int *tile) {
  long threads = 1, in_tile = tile ? 1 : 0;
  for (int i = 0; i < rank; i++) {
    auto dimension = [&] { return "dimension " + std::to_string(i) + " is " + std::to_string(domain[i]); };
    if (domain[i] <= 0) refuse_domain(dimension() + ", and must be positive");
    if (tile && domain[i] % tile[i]) refuse_domain(dimension() + ", which the tile's " + std::to_string(tile[i]) + " does not divide");
    if ((threads *= domain[i]) > UINT_MAX) refuse_domain("it has more than 4,294,967,295 threads");
    if (tile) in_tile *= tile[i];
  }
  return {threads, in_tile};
}

struct call {
  const kz_amp_kernel &kernel;
  const char *captures, *domain;
  int argument_count = strlen(kernel.parameters);

  const char *address(const kz_amp_argument &argument) const {
    if (argument.holder == KZ_AMP_IN_DOMAIN) return domain + argument.offset;
    return (argument.holder == KZ_AMP_IN_CAPTURES ? captures : *(const char **)(captures + argument.holder)) + argument.offset;
  }

  region elements(const kz_amp_argument &view) const {
    auto place = (const window *)address(view);
    auto extent = (const int *)(place + 1);
    return {*place, view.bytes, view.rank, extent, extent + view.rank};
  }

  /* A captured array decides, or must agree. Otherwise a view of one does. */
  device &choose_device(const accelerator_view *asked) const {
    if (asked && asked->get_is_auto_selection()) asked = nullptr;
    const accelerator_view *suggested = nullptr;
    for (const kz_amp_argument *argument = kernel.arguments; argument < kernel.arguments + argument_count; argument++) {
      const accelerator_view *owner = argument->kind == KZ_AMP_VIEW ? owner_of(elements(*argument).place) : nullptr;
      if (!owner) continue;
      if (!suggested && owner->device().backend) suggested = owner;
      if (argument->holder == KZ_AMP_IN_CAPTURES) continue;
      if (!asked) asked = owner;
      if (&asked->device() == &owner->device()) continue;
      refuse((std::string("The array `") + argument->name + "` is not on the accelerator that is to run the kernel.").c_str());
    }
    return asked ? asked->device() : suggested ? suggested->device() : default_device();
  }
};

/* Holds captures that are too many to be arguments. */
struct spilled_bytes {
  device &place;
  kz_buffer *buffer = nullptr;
  ~spilled_bytes() {
    if (buffer) place.call(&kz_amp_backend::release, &buffer);
  }
};
} // namespace

const kz_amp_program &program() { return everything().whole; }

int find_kernel(const kz_amp_unit *unit, const char *symbol) {
  for (int i = 0; i < program().program.kernel_count; i++)
    if (program().kernels[i]->unit == unit && !strcmp(program().kernels[i]->symbol, symbol)) return i;
  throw runtime_exception("The program has no device code for this kernel.", failed);
}

void launch(int number, const void *captures, const accelerator_view *view, int rank, const int *domain, const int *tile) {
  auto [threads, in_tile] = count_threads(rank, domain, tile);
  auto held = lock();
  call wanted{*program().kernels[number], (const char *)captures, (const char *)domain};
  device &place = wanted.choose_device(view);
  require(place.backend, "The CPU accelerator holds arrays, and cannot run parallel_for_each.");

  std::vector<kz_argument> arguments(wanted.argument_count, kz_argument{.u64 = 0});
  spilled_bytes spilled{place};
  bool shares_memory = false;
  for (int i = 0, site = everything().first_sites[number]; i < wanted.argument_count; i++) {
    const kz_amp_argument &argument = wanted.kernel.arguments[i];
    if (argument.kind == KZ_AMP_SCALAR) memcpy(&arguments[i], wanted.address(argument), argument.bytes);
    else if (argument.kind == KZ_AMP_VIEW)
      arguments[i].buffer = buffer_on(wanted.elements(argument), place, argument.writes, site++, shares_memory);
    else {
      place.call(&kz_amp_backend::allocate, &spilled.buffer, argument.bytes, site);
      place.work(&kz_amp_backend::write, spilled.buffer, 0, captures, argument.bytes, site++);
      arguments[i].buffer = spilled.buffer;
    }
  }
  place.launch(number, threads, in_tile, arguments.data());
  /* The program may change or free its own memory as soon as this returns. */
  if (shares_memory) place.finish();
  else place.flush();
}
} // namespace Concurrency::detail
