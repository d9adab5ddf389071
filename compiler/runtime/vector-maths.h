/* What loops on the host need to run as vectors, or without branches. Follows scalar.h. */
#ifndef KENAZ_VECTOR_MATHS_H
#define KENAZ_VECTOR_MATHS_H

/* A choice that no processor could predict. On x86, C compilers would make a branch of it. */
KZ_FUNCTION u64 kz_blend(bool condition, u64 yes, u64 no) {
#ifdef __x86_64__
  __asm__("testb %b1, %b1\n\tcmovne %2, %0" : "+r"(no) : "r"(condition), "r"(yes) : "cc");
  return no;
#else
  return condition ? yes : no;
#endif
}

#define kz_store_if(condition, place, value)                                                                           \
  do {                                                                                                                 \
    __typeof__(*(place)) unused;                                                                                       \
    *(__typeof__(place))kz_blend(condition, (u64)(place), (u64)&unused) = value;                                       \
  } while (0)

/*
 * GCC calls glibc's functions for vectors, given their declarations. They are off by up to four units in the last place,
 * so only f32 uses them, and through f64.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)
#define KZ_FOR_VECTORS(name, parameters)                                                                               \
  __attribute__((simd("notinbranch"), const, nothrow, leaf, visibility("default")))                                    \
  extern f64 kz_many_##name parameters __asm__(#name);
#define KZ_MANY(name) kz_many_##name
#else
#define KZ_FOR_VECTORS(name, parameters)
#define KZ_MANY(name) KZ_MATH_f32(name)
#endif

#define KZ_VECTOR_UNARY(name)                                                                                          \
  KZ_FOR_VECTORS(name, (f64))                                                                                          \
  KZ_FUNCTION f32 kz_vector_##name(f32 x) { return (f32)KZ_MANY(name)(x); }

KZ_VECTOR_UNARY(exp) KZ_VECTOR_UNARY(log) KZ_VECTOR_UNARY(sin) KZ_VECTOR_UNARY(cos)
KZ_VECTOR_UNARY(tanh) KZ_VECTOR_UNARY(erf) KZ_VECTOR_UNARY(erfc)
KZ_FOR_VECTORS(pow, (f64, f64))
KZ_FUNCTION f32 kz_vector_pow(f32 x, f32 y) { return (f32)KZ_MANY(pow)(x, y); }

#endif
