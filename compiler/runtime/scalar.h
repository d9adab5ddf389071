/*
 * The scalar operations of the core IR, for C, OpenCL C and CUDA. `compiler/core/evaluate.ts` computes the same.
 *
 * OP_TYPE is named after its first argument's type. All are total. Those on 32- and 64-bit integers are always
 * defined; for any other type, define KZ_USES_TYPE first.
 */
#ifndef KENAZ_SCALAR_H
#define KENAZ_SCALAR_H

/* ---- Dialects ---- */

#if defined(__OPENCL_VERSION__)
#define KZ_OPENCL
#define KZ_FUNCTION static inline
typedef char i8;
typedef long i64;
typedef unsigned long u64;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#elif defined(KZ_USES_f64)
#error "The program uses f64, which this device lacks."
#endif
#define KZ_INFINITY INFINITY
#define KZ_NAN NAN
#define KZ_MATH_f32(name) name
#define KZ_MATH_f64(name) name
#define KZ_POPCOUNT(x) popcount(x)
#define KZ_POPCOUNT_LONG(x) popcount(x)
#define KZ_CLZ(x) clz(x)
#define KZ_CLZ_LONG(x) clz(x)
#define KZ_MUL_HI_i64(x, y) mul_hi(x, y)
#define KZ_MUL_HI_u64(x, y) mul_hi(x, y)
#define KZ_IS_CONSTANT(x) 0

#elif defined(__CUDACC_RTC__)
#define KZ_CUDA
#define KZ_FUNCTION static __device__ __forceinline__
typedef signed char i8;
typedef long long i64;
typedef unsigned long long u64;
typedef double f64;
#define KZ_INFINITY __int_as_float(0x7f800000)
#define KZ_NAN __int_as_float(0x7fc00000)
#define KZ_MATH_f32(name) name##f
#define KZ_MATH_f64(name) name
#define KZ_POPCOUNT(x) __popc(x)
#define KZ_POPCOUNT_LONG(x) __popcll(x)
#define KZ_CLZ(x) __clz(x)
#define KZ_CLZ_LONG(x) __clzll(x)
#define KZ_MUL_HI_i64(x, y) __mul64hi(x, y)
#define KZ_MUL_HI_u64(x, y) __umul64hi(x, y)
#define KZ_IS_CONSTANT(x) 0

#else
/* Built-ins stand in for math.h, which takes longer to parse than a small program does to compile. */
#include <stdbool.h>
#define KZ_HOST
#define KZ_FUNCTION static inline
typedef signed char i8;
typedef __INT64_TYPE__ i64;
typedef __UINT64_TYPE__ u64;
typedef double f64;
#define KZ_INFINITY __builtin_inff()
#define KZ_NAN __builtin_nanf("")
#define KZ_MATH_f32(name) __builtin_##name##f
#define KZ_MATH_f64(name) __builtin_##name
#define KZ_POPCOUNT(x) __builtin_popcount(x)
#define KZ_POPCOUNT_LONG(x) __builtin_popcountll(x)
#define KZ_CLZ(x) ((x) ? __builtin_clz(x) : 32)
#define KZ_CLZ_LONG(x) ((x) ? __builtin_clzll(x) : 64)
#define KZ_MUL_HI_i64(x, y) (i64)((__int128)(x) * (y) >> 64)
#define KZ_MUL_HI_u64(x, y) (u64)((unsigned __int128)(x) * (y) >> 64)
#define KZ_IS_CONSTANT(x) __builtin_constant_p(x)
#endif

typedef short i16;
typedef int i32;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef float f32;
typedef float f16; /* Holds a value that is already rounded. Arrays hold its bits, as u16. */

/* ---- Integers. U is T's unsigned twin, and W the unsigned type in which its arithmetic wraps. ---- */

#define KZ_INTEGER(T, U, W)                                                                                            \
  KZ_FUNCTION T add_##T(T x, T y) { return (T)((W)x + (W)y); }                                                         \
  KZ_FUNCTION T sub_##T(T x, T y) { return (T)((W)x - (W)y); }                                                         \
  KZ_FUNCTION T mul_##T(T x, T y) { return (T)((W)x * (W)y); }                                                         \
  KZ_FUNCTION T neg_##T(T x) { return (T)(0 - (W)x); }                                                                 \
  KZ_FUNCTION T min_##T(T x, T y) { return x < y ? x : y; }                                                            \
  KZ_FUNCTION T max_##T(T x, T y) { return x < y ? y : x; }                                                            \
  KZ_FUNCTION T abs_##T(T x) { return max_##T(x, (T)-1 > 0 ? x : neg_##T(x)); }                                        \
  KZ_FUNCTION T sgn_##T(T x) { return (T)(x > 0 ? 1 : x == 0 ? 0 : -1); }                                              \
  KZ_FUNCTION T shl_##T(T x, T y) { return (T)((W)x << (y & (8 * sizeof(W) - 1))); }                                   \
  KZ_FUNCTION T shr_##T(T x, T y) { return (T)(x >> (y & (8 * sizeof(W) - 1))); }                                      \
  KZ_FUNCTION T lshr_##T(T x, T y) { return (T)((W)(U)x >> (y & (8 * sizeof(W) - 1))); }                               \
  KZ_FUNCTION i32 popc_##T(T x) { return (i32)(sizeof(T) == 8 ? KZ_POPCOUNT_LONG((u64)x) : KZ_POPCOUNT((u32)(U)x)); }  \
  KZ_FUNCTION i32 ctz_##T(T x) { return popc_##T((T)(~(W)x & ((W)x - 1))); }                                           \
  KZ_FUNCTION i32 clz_##T(T x) {                                                                                       \
    return sizeof(T) == 8 ? (i32)KZ_CLZ_LONG((u64)x) : (i32)KZ_CLZ((u32)(U)x) - 32 + 8 * (i32)sizeof(T);               \
  }                                                                                                                    \
  KZ_FUNCTION T pow_##T(T x, T y) {                                                                                    \
    W result = 1, square = (W)x;                                                                                       \
    for (U bits = (U)y; bits != 0; bits >>= 1, square *= square) result *= bits & 1 ? square : 1;                      \
    return (T)result;                                                                                                  \
  }

/* Dividing by 0 divides by 1. A 64-bit division is several times slower than a 32-bit one, and seldom needed. */
#define KZ_DIVISION(T, name, operator, otherwise)                                                                      \
  KZ_FUNCTION T name##_##T(T x, T y) {                                                                                 \
    if (sizeof(T) == 8 && !KZ_IS_CONSTANT(y) && ((u64)(x | y) >> 32) == 0)                                             \
      return (T)((u32)x operator max_u32((u32)y, 1));                                                                  \
    return (T)(otherwise);                                                                                             \
  }

#define KZ_UNSIGNED(T, W, high_product)                                                                                \
  KZ_INTEGER(T, T, W)                                                                                                  \
  KZ_DIVISION(T, div, /, x / max_##T(y, 1))                                                                            \
  KZ_DIVISION(T, mod, %, x % max_##T(y, 1))                                                                            \
  KZ_FUNCTION T quot_##T(T x, T y) { return div_##T(x, y); }                                                           \
  KZ_FUNCTION T rem_##T(T x, T y) { return mod_##T(x, y); }                                                            \
  KZ_FUNCTION T wrap_##T(T x, T n) { return x >= n ? sub_##T(x, n) : x; }                                              \
  KZ_FUNCTION T mul_hi_##T(T x, T y) { return (T)(high_product); }

/* The least value over -1 traps on a CPU, so -1 is no divisor either. */
#define KZ_SIGNED(T, U, W, high_product)                                                                               \
  KZ_INTEGER(T, U, W)                                                                                                  \
  KZ_FUNCTION T kz_divisor_##T(T y) { return y == 0 || y == -1 ? 1 : y; }                                              \
  KZ_FUNCTION T kz_quotient_##T(T x, T y) { return (T)((y == -1 ? neg_##T(x) : x) / kz_divisor_##T(y)); }              \
  KZ_FUNCTION T kz_remainder_##T(T x, T y) { return sub_##T(x, mul_##T(kz_quotient_##T(x, y), y == 0 ? 1 : y)); }      \
  KZ_FUNCTION bool kz_rounds_up_##T(T x, T y) {                                                                        \
    return y > 0 ? kz_remainder_##T(x, y) < 0 : kz_remainder_##T(x, y) > 0;                                            \
  }                                                                                                                    \
  KZ_FUNCTION bool kz_is_shift_##T(T y) { return y > 0 && (y & (y - 1)) == 0; }                                        \
  KZ_DIVISION(T, quot, /, kz_quotient_##T(x, y))                                                                       \
  KZ_DIVISION(T, rem, %, kz_remainder_##T(x, y))                                                                       \
  KZ_DIVISION(T, div, /, kz_is_shift_##T(y) ? x >> ctz_##T(y) : kz_quotient_##T(x, y) - kz_rounds_up_##T(x, y))        \
  KZ_DIVISION(T, mod, %, kz_is_shift_##T(y) ? x & (y - 1) : kz_remainder_##T(x, y) + (y & -kz_rounds_up_##T(x, y)))    \
  KZ_FUNCTION T wrap_##T(T x, T n) { return x < 0 ? add_##T(x, n) : x >= n ? sub_##T(x, n) : x; }                      \
  KZ_FUNCTION T mul_hi_##T(T x, T y) { return (T)(high_product); }

KZ_UNSIGNED(u32, u32, (u64)x * y >> 32)
KZ_UNSIGNED(u64, u64, KZ_MUL_HI_u64(x, y))
KZ_SIGNED(i32, u32, u32, (i64)x * y >> 32)
KZ_SIGNED(i64, u64, u64, KZ_MUL_HI_i64(x, y))
#ifdef KZ_USES_u8
KZ_UNSIGNED(u8, u32, (u32)x * y >> 8)
#endif
#ifdef KZ_USES_u16
KZ_UNSIGNED(u16, u32, (u32)x * y >> 16)
#endif
#ifdef KZ_USES_i8
KZ_SIGNED(i8, u8, u32, x * y >> 8)
#endif
#ifdef KZ_USES_i16
KZ_SIGNED(i16, u16, u32, x * y >> 16)
#endif

/* ---- Floats ---- */

/* The operations that every dialect has, each as its name here and its name there. */
#define KZ_EACH_UNARY(F, T)                                                                                            \
  F(T, abs, fabs) F(T, sqrt, sqrt) F(T, cbrt, cbrt) F(T, exp, exp) F(T, log, log) F(T, log2, log2) F(T, log10, log10)  \
  F(T, log1p, log1p) F(T, sin, sin) F(T, cos, cos) F(T, tan, tan) F(T, asin, asin) F(T, acos, acos) F(T, atan, atan)   \
  F(T, sinh, sinh) F(T, cosh, cosh) F(T, tanh, tanh) F(T, asinh, asinh) F(T, acosh, acosh) F(T, atanh, atanh)          \
  F(T, gamma, tgamma) F(T, lgamma, lgamma) F(T, erf, erf) F(T, erfc, erfc) F(T, ceil, ceil) F(T, floor, floor)         \
  F(T, trunc, trunc) F(T, round, rint)
#define KZ_EACH_BINARY(F, T)                                                                                           \
  F(T, mod, fmod) F(T, pow, pow) F(T, atan2, atan2) F(T, hypot, hypot) F(T, copysign, copysign)

#define KZ_UNARY(T, name, native) KZ_FUNCTION T name##_##T(T x) { return KZ_MATH_##T(native)(x); }
#define KZ_BINARY(T, name, native) KZ_FUNCTION T name##_##T(T x, T y) { return KZ_MATH_##T(native)(x, y); }

#ifdef KZ_HOST
/* Taking off the nearest whole number is exact, so whole and half turns give exact results. */
KZ_FUNCTION f64 kz_sinpi(f64 x) {
  f64 whole = __builtin_rint(x), sine = __builtin_sin(3.14159265358979323846 * (x - whole));
  return x == whole ? 0 * x : __builtin_rint(whole / 2) == whole / 2 ? sine : -sine;
}
KZ_FUNCTION f64 kz_cospi(f64 x) {
  f64 whole = __builtin_rint(x), cosine = kz_sinpi(0.5 - __builtin_fabs(x - whole));
  return cosine == 0 || __builtin_rint(whole / 2) == whole / 2 ? cosine : -cosine;
}

/* fmin and fmax are library calls, and comparisons are vector instructions. */
#define KZ_BY_DIALECT(T)                                                                                               \
  KZ_FUNCTION T min_##T(T x, T y) { return y != y ? x : x < y ? x : y; }                                               \
  KZ_FUNCTION T max_##T(T x, T y) { return y != y ? x : x > y ? x : y; }                                               \
  KZ_FUNCTION T rsqrt_##T(T x) { return 1 / sqrt_##T(x); }                                                             \
  KZ_FUNCTION T sinpi_##T(T x) { return (T)kz_sinpi(x); }                                                              \
  KZ_FUNCTION T cospi_##T(T x) { return (T)kz_cospi(x); }
#else
#define KZ_BY_DIALECT(T)                                                                                               \
  KZ_BINARY(T, min, fmin) KZ_BINARY(T, max, fmax)                                                                      \
  KZ_UNARY(T, rsqrt, rsqrt) KZ_UNARY(T, sinpi, sinpi) KZ_UNARY(T, cospi, cospi)
#endif

/* Truncates a finite value, or gives the type's nearest. `limit` is just past its greatest. */
#if defined(KZ_CUDA)
#define KZ_SATURATE(I, x, limit, greatest) KZ_TRUNCATE_##I(x)
#define KZ_TRUNCATE_i32(x) (sizeof(x) == 4 ? __float2int_rz(x) : __double2int_rz(x))
#define KZ_TRUNCATE_i64(x) (sizeof(x) == 4 ? __float2ll_rz(x) : __double2ll_rz(x))
#else
#define KZ_SATURATE(I, x, limit, greatest) (x >= limit ? greatest : (I)(x > -limit ? x : -limit))
#endif

/* NaN and the infinities give 0. Types under 32 bits wrap from i32, and the other unsigned ones from i64. */
#define KZ_TO_INTEGERS(T)                                                                                              \
  KZ_FUNCTION T kz_finite_##T(T x) { return abs_##T(x) < KZ_INFINITY ? x : 0; }                                        \
  KZ_FUNCTION i32 T##_to_i32(T x) { return KZ_SATURATE(i32, kz_finite_##T(x), 0x1p31f, 0x7fffffff); }                  \
  KZ_FUNCTION i64 T##_to_i64(T x) { return KZ_SATURATE(i64, kz_finite_##T(x), 0x1p63f, 0x7fffffffffffffff); }          \
  KZ_FUNCTION u64 T##_to_u64(T x) {                                                                                    \
    return kz_finite_##T(x) < 0x1p63f ? (u64)T##_to_i64(x) : x < 0x1p64f ? (u64)x : ~(u64)0;                           \
  }                                                                                                                    \
  KZ_FUNCTION u32 T##_to_u32(T x) { return (u32)T##_to_i64(x); }                                                       \
  KZ_FUNCTION i16 T##_to_i16(T x) { return (i16)T##_to_i32(x); }                                                       \
  KZ_FUNCTION u16 T##_to_u16(T x) { return (u16)T##_to_i32(x); }                                                       \
  KZ_FUNCTION i8 T##_to_i8(T x) { return (i8)T##_to_i32(x); }                                                          \
  KZ_FUNCTION u8 T##_to_u8(T x) { return (u8)T##_to_i32(x); }

#define KZ_ANY_FLOAT(T)                                                                                                \
  KZ_TO_INTEGERS(T)                                                                                                    \
  KZ_FUNCTION bool T##_to_bool(T x) { return x != 0; }                                                                 \
  KZ_FUNCTION f32 T##_to_f32(T x) { return (f32)x; }                                                                   \
  KZ_FUNCTION bool isnan_##T(T x) { return x != x; }                                                                   \
  KZ_FUNCTION bool isinf_##T(T x) { return abs_##T(x) == KZ_INFINITY; }                                                \
  KZ_FUNCTION T sgn_##T(T x) { return x != x ? x : (T)((x > 0) - (x < 0)); }

#define KZ_FLOAT(T, U, pi)                                                                                             \
  KZ_EACH_UNARY(KZ_UNARY, T)                                                                                           \
  KZ_EACH_BINARY(KZ_BINARY, T)                                                                                         \
  KZ_BINARY(T, nextafter, nextafter)                                                                                   \
  KZ_BY_DIALECT(T)                                                                                                     \
  KZ_ANY_FLOAT(T)                                                                                                      \
  KZ_FUNCTION T tanpi_##T(T x) { return sinpi_##T(x) / (cospi_##T(x) + 0); /* Never -0. */ }                           \
  KZ_FUNCTION T asinpi_##T(T x) { return asin_##T(x) / pi; }                                                           \
  KZ_FUNCTION T acospi_##T(T x) { return acos_##T(x) / pi; }                                                           \
  KZ_FUNCTION T atanpi_##T(T x) { return atan_##T(x) / pi; }                                                           \
  KZ_FUNCTION T atan2pi_##T(T x, T y) { return atan2_##T(x, y) / pi; }                                                 \
  KZ_FUNCTION T mad_##T(T x, T y, T z) { return x * y + z; }                                                           \
  KZ_FUNCTION T fma_##T(T x, T y, T z) { return KZ_MATH_##T(fma)(x, y, z); }                                           \
  KZ_FUNCTION T ldexp_##T(T x, i32 y) { return KZ_MATH_##T(ldexp)(x, y); }                                             \
  KZ_FUNCTION U T##_to_bits(T x) { union { T from; U to; } both = {x}; return both.to; }                               \
  KZ_FUNCTION T T##_from_bits(U x) { union { U from; T to; } both = {x}; return both.to; }

#if defined(KZ_USES_f32) || defined(KZ_USES_f16)
KZ_FLOAT(f32, u32, 3.14159265358979323846f)
#endif

#ifdef KZ_USES_f64
KZ_FLOAT(f64, u64, 3.14159265358979323846)
KZ_FUNCTION f64 f16_to_f64(f16 x) { return x; }
KZ_FUNCTION f64 f32_to_f64(f32 x) { return x; }
#endif

/* ---- f16: computed as f32, then rounded ---- */

#ifdef KZ_USES_f16
#if defined(KZ_CUDA)
KZ_FUNCTION u16 f16_to_bits(f32 x) { u16 bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); return bits; }
KZ_FUNCTION f16 f16_from_bits(u16 bits) { f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
#else
KZ_FUNCTION u16 f16_to_bits(f32 x) {
  u32 sign = f32_to_bits(x) >> 16 & 0x8000, size = f32_to_bits(x) & 0x7fffffff;
  u32 normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
  u32 subnormal = f32_to_bits(abs_f32(x) + 0.5f) - 0x3f000000; /* At 0.5, f32 has the spacing of f16's subnormals. */
  u32 nan = 0x7c00 | max_u32(size >> 13 & 0x3ff, 1);
  return (u16)(sign | (size > 0x7f800000 ? nan : size < 0x38800000 ? subnormal : min_u32(normal, 0x7c00)));
}
KZ_FUNCTION f16 f16_from_bits(u16 bits) {
  u32 size = bits & 0x7fff, shifted = (size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000);
  return f32_from_bits((u32)(bits & 0x8000) << 16 | (size < 0x400 ? f32_to_bits((f32)(i32)size * 0x1p-24f) : shifted));
}
#endif

KZ_FUNCTION f16 f32_to_f16(f32 x) { return f16_from_bits(f16_to_bits(x)); }

#ifdef KZ_USES_f64
/* Rounding twice can miss by one, unless the first rounding marks an inexact result by making it odd. */
KZ_FUNCTION f16 f64_to_f16(f64 x) {
  u64 bits = f64_to_bits(x), dropped = 0x1fffffff;
  return f32_to_f16((f32)f64_from_bits((bits & ~dropped) | (bits & dropped ? dropped + 1 : 0)));
}
#endif

#define KZ_TO_HALF(T) KZ_FUNCTION f16 T##_to_f16(T x) { return f32_to_f16((f32)x); }
KZ_TO_HALF(i8) KZ_TO_HALF(i16) KZ_TO_HALF(i32) KZ_TO_HALF(i64)
KZ_TO_HALF(u8) KZ_TO_HALF(u16) KZ_TO_HALF(u32) KZ_TO_HALF(u64)
KZ_FUNCTION f16 bool_to_f16(bool x) { return x ? 1.0f : 0.0f; }

#define KZ_HALF_UNARY(T, name, native) KZ_FUNCTION T name##_##T(T x) { return f32_to_f16(name##_f32(x)); }
#define KZ_HALF_BINARY(T, name, native) KZ_FUNCTION T name##_##T(T x, T y) { return f32_to_f16(name##_f32(x, y)); }
KZ_EACH_UNARY(KZ_HALF_UNARY, f16)
KZ_EACH_BINARY(KZ_HALF_BINARY, f16)
KZ_HALF_UNARY(f16, rsqrt, ) KZ_HALF_UNARY(f16, sinpi, ) KZ_HALF_UNARY(f16, cospi, ) KZ_HALF_UNARY(f16, tanpi, )
KZ_HALF_UNARY(f16, asinpi, ) KZ_HALF_UNARY(f16, acospi, ) KZ_HALF_UNARY(f16, atanpi, ) KZ_HALF_BINARY(f16, atan2pi, )
KZ_ANY_FLOAT(f16)

KZ_FUNCTION f16 add_f16(f16 x, f16 y) { return f32_to_f16(x + y); }
KZ_FUNCTION f16 sub_f16(f16 x, f16 y) { return f32_to_f16(x - y); }
KZ_FUNCTION f16 mul_f16(f16 x, f16 y) { return f32_to_f16(x * y); }
KZ_FUNCTION f16 div_f16(f16 x, f16 y) { return f32_to_f16(x / y); }
KZ_FUNCTION f16 neg_f16(f16 x) { return -x; }
KZ_FUNCTION f16 min_f16(f16 x, f16 y) { return min_f32(x, y); }
KZ_FUNCTION f16 max_f16(f16 x, f16 y) { return max_f32(x, y); }
KZ_FUNCTION f16 mad_f16(f16 x, f16 y, f16 z) { return f32_to_f16(x * y + z); }
KZ_FUNCTION f16 ldexp_f16(f16 x, i32 y) { return f32_to_f16(ldexp_f32(x, y)); }

/* The product is exact in f32. The sum is made odd if it is not, as in f64_to_f16. */
KZ_FUNCTION f16 fma_f16(f16 x, f16 y, f16 z) {
  f32 product = x * y, sum = product + z, part = sum - product, error = (product - (sum - part)) + (z - part);
  u32 bits = f32_to_bits(sum);
  return f32_to_f16(abs_f32(error) > 0 ? f32_from_bits((bits - ((error < 0) != (sum < 0))) | 1) : sum);
}

KZ_FUNCTION f16 nextafter_f16(f16 x, f16 y) {
  if (x != x || y != y) return x + y;
  if (x == y) return y;
  if (x == 0) return copysign_f32(0x1p-24f, y);
  return f16_from_bits((u16)(f16_to_bits(x) + ((x < y) == (x > 0) ? 1 : -1)));
}
#endif

#endif
