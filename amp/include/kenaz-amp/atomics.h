#pragma once

/* `amp/device/kernel.h` defines each function whose name starts with `kz_`, for each target. */
extern "C" int kz_atomic_cmpxchg(int *place, int expected, int value) restrict(amp) noexcept;

#define KZ_ATOMIC(name, on_int, on_unsigned)                                                                           \
  extern "C" int kz_atomic_##on_int(int *place, int value) restrict(amp) noexcept;                                     \
  extern "C" int kz_atomic_##on_unsigned(int *place, int value) restrict(amp) noexcept;                                \
  namespace Concurrency {                                                                                              \
  inline int name(int *place, int value) restrict(amp) { return kz_atomic_##on_int(place, value); }                    \
  inline unsigned name(unsigned *place, unsigned value) restrict(amp) {                                                \
    return kz_atomic_##on_unsigned((int *)place, value);                                                               \
  }                                                                                                                    \
  }
KZ_ATOMIC(atomic_exchange, xchg, xchg)
KZ_ATOMIC(atomic_fetch_add, add, add)
KZ_ATOMIC(atomic_fetch_sub, sub, sub)
KZ_ATOMIC(atomic_fetch_max, max, umax)
KZ_ATOMIC(atomic_fetch_min, min, umin)
KZ_ATOMIC(atomic_fetch_and, and, and)
KZ_ATOMIC(atomic_fetch_or, or, or)
KZ_ATOMIC(atomic_fetch_xor, xor, xor)
#undef KZ_ATOMIC

namespace Concurrency {
inline float atomic_exchange(float *place, float value) restrict(amp) {
  return __builtin_bit_cast(float, kz_atomic_xchg((int *)place, __builtin_bit_cast(int, value)));
}

inline bool atomic_compare_exchange(int *place, int *expected, int value) restrict(amp) {
  int wanted = *expected;
  return (*expected = kz_atomic_cmpxchg(place, wanted, value)) == wanted;
}
inline bool atomic_compare_exchange(unsigned *place, unsigned *expected, unsigned value) restrict(amp) {
  return atomic_compare_exchange((int *)place, (int *)expected, (int)value);
}

inline int atomic_fetch_inc(int *place) restrict(amp) { return atomic_fetch_add(place, 1); }
inline int atomic_fetch_dec(int *place) restrict(amp) { return atomic_fetch_sub(place, 1); }
inline unsigned atomic_fetch_inc(unsigned *place) restrict(amp) { return atomic_fetch_add(place, 1u); }
inline unsigned atomic_fetch_dec(unsigned *place) restrict(amp) { return atomic_fetch_sub(place, 1u); }
} // namespace Concurrency
