/* The functions of `precise_math` that not every device's library has. Part of `amp_math.h`. */
#pragma once

namespace Concurrency {
namespace detail {
namespace derived {
using namespace precise_math;

template <class T> T rsqrt(T x) restrict(cpu, amp) { return 1 / sqrt(x); }
template <class T> T rcbrt(T x) restrict(cpu, amp) { return 1 / cbrt(x); }
template <class T> T phi(T x) restrict(cpu, amp) { return erfc(-x * (T)M_SQRT1_2) / 2; }

/* Taking away whole turns first is exact, and keeps the zeros where they belong. */
template <class T> T sinpi(T x) restrict(cpu, amp) {
  T turn = remainder(x, (T)2);
  return sin((T)M_PI * (fabs(turn) > (T)0.5 ? copysign((T)1, turn) - turn : turn));
}
template <class T> T cospi(T x) restrict(cpu, amp) { return derived::sinpi((T)0.5 - fabs(remainder(x, (T)2))); }
template <class T> T tanpi(T x) restrict(cpu, amp) { return derived::sinpi(x) / derived::cospi(x); }

/* The root for erf(root) = x, given also `tail`, which is 1 - |x| and may be known more exactly. */
template <class T> T inverse_erf(T x, T tail) restrict(cpu, amp) {
  if (!(tail > 0)) return tail == 0 ? copysign((T)INFINITY, x) : (T)NAN;
  /* Winitzki's approximation starts Halley's method. Near 0 the first term of the series is better. */
  const T a = 0.147, slope = M_2_SQRTPI, spread = log(tail * (2 - tail)), middle = 2 / ((T)M_PI * a) + spread / 2;
  T root = tail > (T)0.9 ? fabs(x) / slope : sqrt(sqrt(middle * middle - spread / a) - middle);
  for (int step = 0; step < 4; step++) {
    T change = (tail > (T)0.5 ? erf(root) - fabs(x) : tail - erfc(root)) / (slope * exp(-root * root));
    if (detail::isfinite(change)) root -= change / (1 + root * change);
  }
  return copysign(root, x);
}
template <class T> T erfinv(T x) restrict(cpu, amp) { return inverse_erf(x, 1 - fabs(x)); }
template <class T> T erfcinv(T x) restrict(cpu, amp) { return inverse_erf(1 - x, x > 1 ? 2 - x : x); }
template <class T> T probit(T x) restrict(cpu, amp) { return -(T)M_SQRT2 * derived::erfcinv(2 * x); }

template <class T> T scalb(T x, T power) restrict(amp) {
  if (!detail::isfinite(power)) return power < 0 ? x / -power : x * power;
  return power == trunc(power) ? scaled(x, (int)fmin(fmax(power, (T)-9999), (T)9999)) : (T)NAN;
}

template <class T> T signed_lgamma(T x, int *sign) restrict(cpu, amp) {
  *sign = detail::signbit(x) && (x == 0 || (x != floor(x) && fmod(floor(x), (T)2) != 0)) ? -1 : 1;
  return lgamma(x);
}

/* As in C, the quotient has its sign and its lowest three bits. */
template <class T> T with_quotient(T x, T y, int *quotient) restrict(amp) {
  T rest = remainder(x, y), near = fmod(x, 8 * y);
  *quotient = rest == rest ? (int)round(near / y - rest / y) : 0;
  return rest;
}

template <class T> int classify(T x) restrict(amp) {
  const T least_normal = sizeof(T) == sizeof(float) ? __FLT_MIN__ : (T)__DBL_MIN__;
  if (!detail::isfinite(x)) return x == x ? FP_INFINITE : FP_NAN;
  return x == 0 ? FP_ZERO : fabs(x) < least_normal ? FP_SUBNORMAL : FP_NORMAL;
}
} // namespace derived
} // namespace detail

namespace precise_math {
#define KZ_DERIVED(T, name, same) inline T name(T x) restrict(cpu, amp) { return detail::derived::same(x); }
#define KZ_EACH(name) KZ_DERIVED(float, name, name) KZ_DERIVED(float, name##f, name) KZ_DERIVED(double, name, name)
KZ_EACH(rsqrt) KZ_EACH(rcbrt) KZ_EACH(phi) KZ_EACH(sinpi) KZ_EACH(cospi) KZ_EACH(tanpi)
KZ_EACH(erfinv) KZ_EACH(erfcinv) KZ_EACH(probit)
#undef KZ_EACH
#undef KZ_DERIVED

#define KZ_REST(T, f)                                                                                                  \
  inline T scalb##f(T x, T power) restrict(amp) { return detail::derived::scalb(x, power); }                           \
  inline T lgamma##f(T x, int *sign) restrict(cpu, amp) { return detail::derived::signed_lgamma(x, sign); }            \
  inline T remquo##f(T x, T y, int *quotient) restrict(amp) { return detail::derived::with_quotient(x, y, quotient); } \
  inline int fpclassify##f(T x) restrict(amp) { return detail::derived::classify(x); }                                 \
  inline int isnormal##f(T x) restrict(amp) { return fpclassify(x) == FP_NORMAL; }
KZ_REST(double, ) KZ_REST(float, ) KZ_REST(float, f)
#undef KZ_REST

inline double nan(int) restrict(cpu, amp) { return NAN; }
inline float nanf(int) restrict(cpu, amp) { return NAN; }
KZ_STANDARD(remquo)
using ::scalb;
using ::scalbf;
using std::fpclassify;
using std::isnormal;
} // namespace precise_math
} // namespace Concurrency
