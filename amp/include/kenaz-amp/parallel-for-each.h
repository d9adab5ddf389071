/* Launching kernels, and what they see of their tile. Every launch is one-dimensional, and a tile is a block. */
#pragma once
#include "accelerator.h"
#include "coordinates.h"

/* `amp/device/kernel.h` defines these for each target. */
extern "C" {
__attribute__((const)) unsigned kz_global_id() restrict(amp) noexcept;
__attribute__((const)) unsigned kz_group_id() restrict(amp) noexcept;
__attribute__((const)) unsigned kz_local_id() restrict(amp) noexcept;
void kz_barrier(int memories) restrict(amp) noexcept;
void kz_fence(int memories) restrict(amp) noexcept;
}

struct kz_amp_unit;

namespace Concurrency {
namespace detail {
enum { tile_memory = 1, global_memory = 2 };
struct in_kernel {};

/* `tile_static T x` becomes a reference into one of these, since no constructor or destructor is to run. */
template <class T> union unconstructed {
  static_assert(!std::is_pointer<std::remove_all_extents_t<T>>::value, "A tile_static variable cannot be a pointer.");
  T value;
  unconstructed() restrict(cpu, amp) {}
  ~unconstructed() restrict(cpu, amp) {}
};
} // namespace detail

class tile_barrier {
public:
  explicit tile_barrier(detail::in_kernel) restrict(amp) {}
  void wait() const restrict(amp) { wait_with_all_memory_fence(); }
  void wait_with_all_memory_fence() const restrict(amp) { kz_barrier(detail::tile_memory | detail::global_memory); }
  void wait_with_global_memory_fence() const restrict(amp) { kz_barrier(detail::global_memory); }
  void wait_with_tile_static_memory_fence() const restrict(amp) { kz_barrier(detail::tile_memory); }
};

inline void all_memory_fence(const tile_barrier &) restrict(amp) { kz_fence(detail::tile_memory | detail::global_memory); }
inline void global_memory_fence(const tile_barrier &) restrict(amp) { kz_fence(detail::global_memory); }
inline void tile_static_memory_fence(const tile_barrier &) restrict(amp) { kz_fence(detail::tile_memory); }

template <int D0, int D1 = 0, int D2 = 0> class tiled_index : public detail::tile_shape<D0, D1, D2> {
public:
  static constexpr int rank = detail::tile_rank(D1, D2);
  const index<rank> global, local, tile, tile_origin;
  const tile_barrier barrier;
  KZ_PROPERTY(extent<rank>, tile_extent);

  tiled_index(const index<rank> &global, const index<rank> &local, const index<rank> &tile,
              const index<rank> &tile_origin, const tile_barrier &barrier) restrict(cpu, amp)
      : global(global), local(local), tile(tile), tile_origin(tile_origin), barrier(barrier) {}

  operator index<rank>() const restrict(cpu, amp) { return global; }
};

namespace detail {
template <int N> index<N> unflatten(unsigned position, const extent<N> &size) restrict(amp) {
  index<N> place;
  for (int i = N - 1; i > 0; i--) place[i] = position % size[i], position /= size[i];
  place[0] = position;
  return place;
}

template <class Kernel, int N> void run_thread(const Kernel &kernel, const extent<N> &domain) restrict(amp) {
  if (kz_global_id() < domain.size()) kernel(unflatten(kz_global_id(), domain));
}

template <class Kernel, int D0, int D1, int D2>
void run_thread(const Kernel &kernel, const tiled_extent<D0, D1, D2> &domain) restrict(amp) {
  constexpr int rank = tile_rank(D1, D2);
  extent<rank> size = domain.get_tile_extent(), tiles;
  for (int i = 0; i < rank; i++) tiles[i] = (unsigned)domain[i] / size[i];
  index<rank> local = unflatten(kz_local_id(), size), tile = unflatten(kz_group_id(), tiles), origin;
  local[0] = (unsigned)local[0] % size[0]; /* It is less already, but now the optimiser knows. */
  for (int i = 0; i < rank; i++) origin[i] = tile[i] * size[i];
  kernel(tiled_index<D0, D1, D2>(origin + local, local, tile, origin, tile_barrier(in_kernel())));
}

/* `amp/device/captures.ts` finds each instance, and makes a kernel that fills in both objects and calls it. */
template <class Kernel, class Domain> __attribute__((global)) void kernel_entry(const Kernel &kernel, const Domain &domain) {
  run_thread(kernel, domain);
}

/* The kernels of this source file. The driver adds the definition. */
static const kz_amp_unit *this_unit();

int find_kernel(const kz_amp_unit *unit, const char *symbol);

/* `view` may be null. `tile` is null for a plain launch. */
void launch(int kernel, const void *captures, const accelerator_view *view, int rank, const int *domain, const int *tile);

template <class Kernel, class Domain>
void launch(const accelerator_view *view, const Domain &domain, const Kernel &kernel, const int *tile = nullptr) {
  static_assert(std::is_class<Kernel>::value, "A kernel must be a lambda or a function object.");
  static const int number = find_kernel(this_unit(), __builtin_get_device_side_mangled_name(kernel_entry<Kernel, Domain>));
  launch(number, __builtin_addressof(kernel), view, Domain::rank, domain.components(), tile);
}

template <class Kernel, int D0, int D1, int D2>
void launch_tiles(const accelerator_view *view, const tiled_extent<D0, D1, D2> &domain, const Kernel &kernel) {
  static_assert(1LL * D0 * (D1 ? D1 : 1) * (D2 ? D2 : 1) <= 1024, "A tile has at most 1024 threads.");
  const int tile[] = {D0, D1, D2};
  launch(view, domain, kernel, tile);
}
} // namespace detail

template <int N, class Kernel> void parallel_for_each(const extent<N> &domain, const Kernel &kernel) {
  detail::launch(nullptr, domain, kernel);
}
template <int N, class Kernel>
void parallel_for_each(const accelerator_view &view, const extent<N> &domain, const Kernel &kernel) {
  detail::launch(&view, domain, kernel);
}
template <int D0, int D1, int D2, class Kernel>
void parallel_for_each(const tiled_extent<D0, D1, D2> &domain, const Kernel &kernel) {
  detail::launch_tiles(nullptr, domain, kernel);
}
template <int D0, int D1, int D2, class Kernel>
void parallel_for_each(const accelerator_view &view, const tiled_extent<D0, D1, D2> &domain, const Kernel &kernel) {
  detail::launch_tiles(&view, domain, kernel);
}
} // namespace Concurrency
