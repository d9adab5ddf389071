/*
 * `fast_math` and `precise_math`. On the host the names are the standard library's. In a kernel each is clang's builtin,
 * which `amp/device/library.ts` turns into the device's own, or is made of those.
 */
#pragma once
#include <amp.h>

#include <cmath>

extern "C" __attribute__((const)) float kz_rsqrtf(float) restrict(amp) noexcept;

/* `define` makes each function for float, under its name and with an `f` after it, and in `precise_math` for double too. */
#define KZ_FLOAT(define, name) define(float, name, name##f) define(float, name##f, name##f)
#define KZ_BOTH(define, name) KZ_FLOAT(define, name) define(double, name, name)
#define KZ_STANDARD(name)                                                                                              \
  using std::name;                                                                                                     \
  using ::name##f;

#define KZ_UNARY(T, name, builtin) inline auto name(T x) restrict(amp) { return __builtin_##builtin(x); }
#define KZ_BINARY(T, name, builtin) inline T name(T x, T y) restrict(amp) { return __builtin_##builtin(x, y); }
#define KZ_TERNARY(T, name, builtin) inline T name(T x, T y, T z) restrict(amp) { return __builtin_##builtin(x, y, z); }
#define KZ_SCALE(T, name, builtin) inline T name(T x, int power) restrict(amp) { return detail::scaled(x, power); }
#define KZ_FREXP(T, name, builtin) inline T name(T x, int *power) restrict(amp) { return detail::fraction(x, power); }
#define KZ_MODF(T, name, builtin) inline T name(T x, T *whole) restrict(amp) { return detail::split(x, whole); }
#define KZ_SINCOS(T, name, builtin)                                                                                    \
  inline void name(T x, T *sine, T *cosine) restrict(amp) { *sine = sin(x), *cosine = cos(x); }
/* For a call such as `pow(x, 2)`, which would otherwise go to the standard library's template, and on to the host's code. */
#define KZ_MIXED(name)                                                                                                 \
  template <class A, class B> mixed<A, B> name(A x, B y) restrict(amp) { return name(mixed<A, B>(x), mixed<A, B>(y)); }
#define KZ_CLASSIFY(T, name) inline int name(T x) restrict(amp) { return detail::name(x); }

/* The functions that both namespaces have, less those that `fast_math` approximates. */
#define KZ_COMMON(each)                                                                                                \
  each(KZ_UNARY, acos) each(KZ_UNARY, asin) each(KZ_UNARY, atan) each(KZ_BINARY, atan2) each(KZ_UNARY, ceil)           \
  each(KZ_UNARY, cosh) each(KZ_UNARY, exp2) each(KZ_UNARY, fabs) each(KZ_UNARY, floor) each(KZ_BINARY, fmax)           \
  each(KZ_BINARY, fmin) each(KZ_BINARY, fmod) each(KZ_FREXP, frexp) each(KZ_SCALE, ldexp) each(KZ_MODF, modf)          \
  each(KZ_BINARY, pow) each(KZ_UNARY, round) each(KZ_UNARY, sinh) each(KZ_UNARY, sqrt) each(KZ_UNARY, tan)             \
  each(KZ_UNARY, tanh) each(KZ_UNARY, trunc)
#define KZ_APPROXIMATED(each)                                                                                          \
  each(KZ_UNARY, cos) each(KZ_UNARY, exp) each(KZ_UNARY, log) each(KZ_UNARY, log10) each(KZ_UNARY, log2) each(KZ_UNARY, sin)
#define KZ_CLASSES(T)                                                                                                  \
  KZ_CLASSIFY(T, isfinite) KZ_CLASSIFY(T, isinf) KZ_CLASSIFY(T, isnan) KZ_CLASSIFY(T, signbit)
#define KZ_STANDARD_REST                                                                                               \
  inline int signbitf(float x) restrict(cpu, amp) { return detail::signbit(x); }                                       \
  using std::isfinite;                                                                                                 \
  using std::isinf;                                                                                                    \
  using std::isnan;                                                                                                    \
  using std::signbit;                                                                                                  \
  using ::sincos;                                                                                                      \
  using ::sincosf;

namespace Concurrency {
namespace detail {
template <class T> bool isnan(T x) restrict(cpu, amp) { return x != x; }
template <class T> bool isinf(T x) restrict(cpu, amp) { return std::fabs(x) == (T)INFINITY; }
template <class T> bool isfinite(T x) restrict(cpu, amp) { return std::fabs(x) < (T)INFINITY; }
inline bool isinf(double x) restrict(cpu, amp) { return __builtin_fabs(x) == INFINITY; }
inline bool isfinite(double x) restrict(cpu, amp) { return __builtin_fabs(x) < INFINITY; }
inline bool signbit(float x) restrict(cpu, amp) { return __builtin_bit_cast(int, x) < 0; }
inline bool signbit(double x) restrict(cpu, amp) { return __builtin_bit_cast(long, x) < 0; }
inline float scaled(float x, int power) restrict(cpu, amp) { return __builtin_ldexpf(x, power); }
inline double scaled(double x, int power) restrict(cpu, amp) { return __builtin_ldexp(x, power); }
inline int exponent(float x) restrict(amp) { return __builtin_ilogbf(x); }
inline int exponent(double x) restrict(amp) { return __builtin_ilogb(x); }

template <class T> T fraction(T x, int *power) restrict(amp) {
  *power = x == 0 || !isfinite(x) ? 0 : exponent(x) + 1;
  return scaled(x, -*power);
}

inline float split(float x, float *whole) restrict(amp) {
  *whole = __builtin_truncf(x);
  return __builtin_copysignf(isinf(x) ? 0 : x - *whole, x);
}
inline double split(double x, double *whole) restrict(amp) {
  *whole = __builtin_trunc(x);
  return __builtin_copysign(isinf(x) ? 0 : x - *whole, x);
}

inline float quick_rsqrt(float x) restrict(amp) { return kz_rsqrtf(x); }
inline float quick_rsqrt(float x) restrict(cpu) { return 1 / std::sqrt(x); }
} // namespace detail

namespace fast_math {
#define KZ_NATIVE(unused, name)                                                                                        \
  extern "C" __attribute__((const)) float kz_native_##name##f(float) restrict(amp) noexcept;                           \
  inline float name(float x) restrict(amp) { return kz_native_##name##f(x); }                                          \
  inline float name##f(float x) restrict(amp) { return kz_native_##name##f(x); }                                       \
  KZ_STANDARD(name)
template <class A, class B> using mixed = std::enable_if_t<std::is_arithmetic<A>{} && std::is_arithmetic<B>{}, float>;
#define KZ_EACH(define, name) KZ_FLOAT(define, name) KZ_STANDARD(name)
KZ_APPROXIMATED(KZ_NATIVE)
KZ_COMMON(KZ_EACH)
KZ_MIXED(atan2) KZ_MIXED(fmax) KZ_MIXED(fmin) KZ_MIXED(fmod) KZ_MIXED(pow)
KZ_FLOAT(KZ_SINCOS, sincos)
KZ_CLASSES(float)
KZ_STANDARD_REST
inline float rsqrt(float x) restrict(cpu, amp) { return detail::quick_rsqrt(x); }
inline float rsqrtf(float x) restrict(cpu, amp) { return detail::quick_rsqrt(x); }
#undef KZ_EACH
#undef KZ_NATIVE
} // namespace fast_math

namespace precise_math {
#define KZ_EACH(define, name) KZ_BOTH(define, name) KZ_STANDARD(name)
KZ_APPROXIMATED(KZ_EACH)
KZ_COMMON(KZ_EACH)
KZ_EACH(KZ_UNARY, acosh) KZ_EACH(KZ_UNARY, asinh) KZ_EACH(KZ_UNARY, atanh) KZ_EACH(KZ_UNARY, cbrt)
KZ_EACH(KZ_BINARY, copysign) KZ_EACH(KZ_UNARY, erf) KZ_EACH(KZ_UNARY, erfc) KZ_EACH(KZ_UNARY, expm1)
KZ_EACH(KZ_BINARY, fdim) KZ_EACH(KZ_TERNARY, fma) KZ_EACH(KZ_BINARY, hypot) KZ_EACH(KZ_UNARY, ilogb)
KZ_EACH(KZ_UNARY, lgamma) KZ_EACH(KZ_UNARY, log1p) KZ_EACH(KZ_UNARY, logb) KZ_EACH(KZ_UNARY, nearbyint)
KZ_EACH(KZ_BINARY, nextafter) KZ_EACH(KZ_BINARY, remainder) KZ_EACH(KZ_SCALE, scalbn) KZ_EACH(KZ_UNARY, tgamma)
template <class A, class B> using mixed = decltype(A() + B() + fast_math::mixed<A, B>());
KZ_MIXED(atan2) KZ_MIXED(fmax) KZ_MIXED(fmin) KZ_MIXED(fmod) KZ_MIXED(pow) KZ_MIXED(copysign) KZ_MIXED(fdim)
KZ_MIXED(hypot) KZ_MIXED(nextafter) KZ_MIXED(remainder)
KZ_BOTH(KZ_SINCOS, sincos)
KZ_BOTH(KZ_UNARY, exp10)
using ::exp10;
using ::exp10f;
KZ_CLASSES(float)
KZ_CLASSES(double)
KZ_STANDARD_REST
#undef KZ_EACH
} // namespace precise_math
} // namespace Concurrency

#include "kenaz-amp/derived-maths.h"

#undef KZ_FLOAT
#undef KZ_BOTH
#undef KZ_STANDARD
#undef KZ_UNARY
#undef KZ_BINARY
#undef KZ_TERNARY
#undef KZ_SCALE
#undef KZ_FREXP
#undef KZ_MODF
#undef KZ_SINCOS
#undef KZ_MIXED
#undef KZ_CLASSIFY
#undef KZ_COMMON
#undef KZ_APPROXIMATED
#undef KZ_CLASSES
#undef KZ_STANDARD_REST
