/* What generated kernels need of the device, under one set of names for OpenCL C and CUDA. Follows scalar.h. */

#ifdef KZ_OPENCL

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#ifndef KZ_WARP
#define KZ_WARP 1
#endif

#ifdef cl_nv_pragma_unroll
#define KZ_NVIDIA /* Its OpenCL takes inline PTX. */
#endif

#define KZ_GLOBAL __global
#define KZ_ALIGNED(bytes) __attribute__((aligned(bytes)))

#define kz_thread() ((i32)get_local_id(0))
#define kz_block_size() ((i32)get_local_size(0))
#define kz_block() ((i64)get_group_id(0))
#define kz_block_count() ((i64)get_num_groups(0))
#define kz_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define kz_block_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* OpenCL 1.2 has fences only within a work-group, and that is all that NVIDIA's mem_fence gives. */
#ifdef KZ_NVIDIA
#define kz_fence() asm volatile("membar.gl;" ::: "memory")
#else
#define kz_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

#define kz_atomic_add_32(p, x) atomic_add(p, x)
#define kz_atomic_add_64(p, x) atom_add(p, x)
#define kz_atomic_min_32(p, x) atomic_min(p, x)
#define kz_atomic_max_32(p, x) atomic_max(p, x)
#define kz_atomic_and_32(p, x) atomic_and(p, x)
#define kz_atomic_or_32(p, x) atomic_or(p, x)
#define kz_atomic_xor_32(p, x) atomic_xor(p, x)
#define kz_atomic_read_32(p) atomic_add(p, 0)
#define kz_atomic_read_64(p) atom_add(p, 0)
#define kz_compare_and_swap_32(p, expected, x) atomic_cmpxchg(p, expected, x)
#define kz_compare_and_swap_64(p, expected, x) atom_cmpxchg(p, expected, x)

#define KZ_ADD_BY_SWAPPING(name, space, T, width)                                                                      \
  KZ_FUNCTION void name(volatile space T *p, T x) {                                                                    \
    volatile space u##width *bits = (volatile space u##width *)p;                                                      \
    u##width expected, seen = kz_atomic_read_##width(bits);                                                            \
    do {                                                                                                               \
      expected = seen;                                                                                                 \
      seen = kz_compare_and_swap_##width(bits, expected, T##_to_bits(T##_from_bits(expected) + x));                    \
    } while (seen != expected);                                                                                        \
  }

#ifdef KZ_NVIDIA
#define KZ_ADD_IN_GLOBAL(T, width, kind)                                                                               \
  KZ_FUNCTION void kz_atomic_add_##T##_global(volatile __global T *p, T x) {                                           \
    asm volatile("red.global.add." #T " [%0], %1;" ::"l"(p), kind(x) : "memory");                                      \
  }
#else
#define KZ_ADD_IN_GLOBAL(T, width, kind) KZ_ADD_BY_SWAPPING(kz_atomic_add_##T##_global, __global, T, width)
#endif

#ifdef KZ_USES_f32
KZ_ADD_IN_GLOBAL(f32, 32, "f")
KZ_ADD_BY_SWAPPING(kz_atomic_add_f32_shared, __local, f32, 32)
#endif
#if defined(KZ_USES_f64) && defined(cl_khr_int64_base_atomics)
KZ_ADD_IN_GLOBAL(f64, 64, "d")
KZ_ADD_BY_SWAPPING(kz_atomic_add_f64_shared, __local, f64, 64)
#endif

#define kz_warp_size() KZ_WARP

KZ_FUNCTION bool kz_any_in_block(__local i32 *flag, bool condition) {
  kz_barrier();
  if (kz_thread() == 0) *flag = 0;
  kz_barrier();
  if (condition) atomic_or(flag, 1);
  kz_barrier();
  bool any = *flag != 0;
  kz_barrier();
  return any;
}

#if KZ_WARP > 1
#define kz_warp_barrier(mask) asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory")

KZ_FUNCTION bool kz_any_in_warp(u32 mask, bool condition) {
  u32 votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(votes) : "r"((u32)condition), "r"(mask));
  return (votes & mask) != 0;
}

#define KZ_OVERLOADED KZ_FUNCTION __attribute__((overloadable))
#define KZ_SHUFFLE_AS(name, T, U)                                                                                      \
  KZ_OVERLOADED T name(u32 mask, T x, i32 which, i32 lanes) {                                                          \
    union { T value; U bits; } both = {x};                                                                             \
    both.bits = name(mask, both.bits, which, lanes);                                                                   \
    return both.value;                                                                                                 \
  }
#define KZ_SHUFFLE(name, mode, limit)                                                                                  \
  KZ_OVERLOADED u32 name(u32 mask, u32 x, i32 which, i32 lanes) {                                                      \
    u32 result;                                                                                                        \
    asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                                                          \
                 : "=r"(result) : "r"(x), "r"(which), "r"((32 - lanes) << 8 | limit), "r"(mask));                      \
    return result;                                                                                                     \
  }                                                                                                                    \
  KZ_OVERLOADED u64 name(u32 mask, u64 x, i32 which, i32 lanes) {                                                      \
    return (u64)name(mask, (u32)(x >> 32), which, lanes) << 32 | name(mask, (u32)x, which, lanes);                     \
  }                                                                                                                    \
  KZ_SHUFFLE_AS(name, i32, u32) KZ_SHUFFLE_AS(name, f32, u32) KZ_SHUFFLE_AS(name, i64, u64) KZ_SHUFFLE_AS(name, f64, u64)

KZ_SHUFFLE(kz_shuffle_up, "up", 0)
KZ_SHUFFLE(kz_shuffle_down, "down", 31)
KZ_SHUFFLE(kz_shuffle_lane, "idx", 31)
#else
#define kz_shuffle_up(mask, x, distance, lanes) (x)
#define kz_shuffle_down(mask, x, distance, lanes) (x)
#define kz_shuffle_lane(mask, x, lane, lanes) (x)
#endif

#else

#define KZ_GLOBAL
#define KZ_ALIGNED(bytes) __align__(bytes)

extern __shared__ KZ_ALIGNED(16) u8 kz_shared[];

#define kz_thread() ((i32)threadIdx.x)
#define kz_block_size() ((i32)blockDim.x)
#define kz_block() ((i64)blockIdx.x)
#define kz_block_count() ((i64)gridDim.x)
#define kz_barrier() __syncthreads()
#define kz_block_fence() __threadfence_block()
#define kz_fence() __threadfence()

template <typename T> KZ_FUNCTION T *kz_plain(volatile T *p) { return (T *)p; }

#define kz_atomic_add_32(p, x) atomicAdd(kz_plain(p), x)
#define kz_atomic_min_32(p, x) atomicMin(kz_plain(p), x)
#define kz_atomic_max_32(p, x) atomicMax(kz_plain(p), x)
#define kz_atomic_and_32(p, x) atomicAnd(kz_plain(p), x)
#define kz_atomic_or_32(p, x) atomicOr(kz_plain(p), x)
#define kz_atomic_xor_32(p, x) atomicXor(kz_plain(p), x)
#define kz_atomic_read_32(p) (*(p))
#define kz_compare_and_swap_32(p, expected, x) atomicCAS(kz_plain(p), expected, x)
#define kz_atomic_add_f32_global kz_atomic_add_32
#define kz_atomic_add_f32_shared kz_atomic_add_32
#define kz_atomic_add_f64_global kz_atomic_add_32
#define kz_atomic_add_f64_shared kz_atomic_add_32
#define kz_atomic_add_64 kz_atomic_add_32
#define kz_atomic_min_64 kz_atomic_min_32
#define kz_atomic_max_64 kz_atomic_max_32
#define kz_atomic_and_64 kz_atomic_and_32
#define kz_atomic_or_64 kz_atomic_or_32
#define kz_atomic_xor_64 kz_atomic_xor_32
#define kz_atomic_read_64 kz_atomic_read_32
#define kz_compare_and_swap_64 kz_compare_and_swap_32

#define KZ_WARP 32
#define kz_any_in_block(flag, condition) (__syncthreads_or(condition) != 0)
#define kz_warp_barrier(mask) __syncwarp(mask)
#define kz_any_in_warp(mask, condition) (__any_sync(mask, condition) != 0)
#define kz_ballot(condition) __ballot_sync(~0u, condition)

/* The plus promotes small types to int. */
#define kz_shuffle_up(mask, x, distance, lanes) __shfl_up_sync(mask, +(x), distance, lanes)
#define kz_shuffle_down(mask, x, distance, lanes) __shfl_down_sync(mask, +(x), distance, lanes)
#define kz_shuffle_lane(mask, x, lane, lanes) __shfl_sync(mask, +(x), lane, lanes)

#if __CUDA_ARCH__ >= 700
#define kz_pause() __nanosleep(400)
#define kz_prefetch(p) asm volatile("prefetch.global.L2 [%0];" ::"l"(p))
#else
#define kz_pause()
#define kz_prefetch(p)
#endif

#endif

/* ---- Teams: the threads of a block, or `size` neighbours in a warp. `mask` has a bit for each lane of the team. ---- */

#if KZ_WARP > 1
#define kz_team_mask(size) ((size) >= 32 ? ~0u : ((1u << (size)) - 1) << (kz_thread() & 31 & -(size)))
#define kz_team_barrier(size, mask)                                                                                    \
  do {                                                                                                                 \
    if ((size) > 32) kz_barrier();                                                                                     \
    else kz_warp_barrier(mask);                                                                                        \
  } while (0)
#define kz_any_in_team(size, mask, flag, condition)                                                                    \
  ((size) > 32 ? kz_any_in_block(flag, condition) : kz_any_in_warp(mask, condition))
#else
#define kz_team_mask(size) 1u
#define kz_team_barrier(size, mask) kz_barrier()
#define kz_any_in_team(size, mask, flag, condition) kz_any_in_block(flag, condition)
#endif

/* ---- Failure, as kenaz.h describes it. These use the kernel's first two parameters. ---- */

#define kz_claim_failure() (kz_compare_and_swap_32((volatile KZ_GLOBAL i32 *)kz_failure, 0, kz_launch) == 0)

/* A failure in this same launch does not count, so that all threads of a block agree. */
#define kz_failed_earlier() kz_is_other_launch((KZ_GLOBAL i32 *)kz_failure, kz_launch)
KZ_FUNCTION bool kz_is_other_launch(KZ_GLOBAL i32 *flag, i32 launch) {
  const i32 failed = *flag;
  if (failed == 0 || failed == launch) return false;
  if (failed > 0) kz_compare_and_swap_32((volatile KZ_GLOBAL i32 *)flag, failed, -1);
  return true;
}

/* ---- Sizes that are known when a kernel is compiled. For those, the runtime defines KZ_KNOWN, as assumptions.h says. ---- */

#ifdef KZ_KNOWN
#define kz_assume(name, kernel, at)                                                                                    \
  enum { name##_known = KZ_KNOWN(kernel, at) > 0 && KZ_KNOWN(kernel, at) < 4096 ? KZ_KNOWN(kernel, at) : 4096 };       \
  if (KZ_KNOWN(kernel, at) >= 0) name = KZ_KNOWN(kernel, at)
#define kz_known(name) ((i64)name##_known)
#define KZ_PRAGMA(text) _Pragma(#text)
#define KZ_UNROLL(factor) KZ_PRAGMA(unroll factor)
#define kz_unroll(factor) KZ_UNROLL(((i32)(factor)))
#else
#define kz_assume(name, kernel, at)
#define kz_unroll(factor)
#endif

/* Buffers start on such a boundary. A compiler that knows it joins neighbouring accesses by itself. */
#ifndef KZ_OPENCL
#define kz_assume_aligned(p) p = (decltype(+p))__builtin_assume_aligned(p, 16)
#elif KZ_WARP > 1
#define kz_assume_aligned(p)                                                                                           \
  do {                                                                                                                 \
    __typeof__(&*p) aligned __attribute__((align_value(16))) = p;                                                       \
    p = aligned;                                                                                                       \
  } while (0)
#else
#define kz_assume_aligned(p)
#endif

/* Ends a branch whose reads NVIDIA's compiler would merge with the other branch's, holding every address in registers. */
#if defined(KZ_CUDA) || defined(KZ_NVIDIA)
#define kz_keep_branches_apart() asm volatile("")
#else
#define kz_keep_branches_apart()
#endif

/* ---- Vectors ---- */

#define kz_is_aligned(p, bytes) (((size_t)(p) & ((bytes) - 1)) == 0)

#define KZ_VECTOR(T, lanes) typedef struct KZ_ALIGNED(lanes * sizeof(T)) { T lane[lanes]; } kz_vector

#define kz_load_vector(T, lanes, registers, p)                                                                         \
  do {                                                                                                                 \
    KZ_VECTOR(T, lanes);                                                                                               \
    const kz_vector vector = *(KZ_GLOBAL const kz_vector *)(p);                                                        \
    _Pragma("unroll") for (i32 at = 0; at < lanes; at++)(registers)[at] = vector.lane[at];                             \
  } while (0)

#define kz_store_vector(T, lanes, registers, p)                                                                        \
  do {                                                                                                                 \
    KZ_VECTOR(T, lanes);                                                                                               \
    kz_vector vector;                                                                                                  \
    _Pragma("unroll") for (i32 at = 0; at < lanes; at++) vector.lane[at] = (registers)[at];                            \
    *(KZ_GLOBAL kz_vector *)(p) = vector;                                                                              \
  } while (0)

/* `x / divisor`, where `reciprocal` is `(2^64 - 1) / divisor`, and neither `x + 1` nor the divisor exceeds `bound`. */
KZ_FUNCTION u64 kz_divide(u64 x, u64 divisor, u64 reciprocal, i64 bound) {
  if (bound < 0x7fffffff) return (u32)KZ_MUL_HI_u64((u64)((u32)x + 1), reciprocal);
  const u64 estimate = KZ_MUL_HI_u64(x, reciprocal); /* At most one short. */
  return estimate + (x - estimate * divisor >= divisor);
}

/* ---- Quicker divisions with the same results. Each is one piece of PTX, as a branch would keep vectors from forming. ---- */

#if defined(KZ_CUDA) || defined(KZ_NVIDIA)

/* `1 / sqrt(x)`, rounded twice. Each operation is a few steps of Newton's method, and one test for extremes serves both. */
KZ_FUNCTION f32 kz_over_root(f32 x) {
  f32 result;
  asm("{ .reg .pred p; .reg .b32 bits; .reg .f32 r, s, h, e;\n"
      "mov.b32 bits, %1; sub.u32 bits, bits, 0x0d000000; setp.lt.u32 p, bits, 0x72000000;\n"
      "rsqrt.approx.ftz.f32 r, %1; mul.rn.f32 s, %1, r; mul.rn.f32 h, r, 0f3F000000;\n"
      "neg.f32 e, s; fma.rn.f32 e, e, s, %1; fma.rn.f32 s, e, h, s;\n"
      "rcp.approx.ftz.f32 r, s; neg.f32 e, r; fma.rn.f32 e, e, s, 0f3F800000; fma.rn.f32 r, r, e, r;\n"
      "@p bra DONE; sqrt.rn.f32 s, %1; rcp.rn.f32 r, s; DONE: mov.f32 %0, r; }"
      : "=f"(result) : "f"(x));
  return result;
}

/*
 * `x / y`, given `1 / y`. By Brisebarre, Muller and Raina's theorem on divisors that are known in advance, one step of
 * correction rounds correctly, if nothing overflows or underflows. For an extreme `y`, the host passes NaN.
 */
#define KZ_DIVIDE_BY(T, kind, least, most)                                                                             \
  KZ_FUNCTION T kz_divide_by_##T(T x, T y, T reciprocal) {                                                             \
    T result;                                                                                                          \
    asm("{ .reg .pred p; .reg ." #T " q, size, e;\n"                                                                   \
        "mul.rn." #T " q, %1, %3; abs." #T " size, q;\n"                                                               \
        "setp.gt." #T " p, size, " least "; setp.lt.and." #T " p, size, " most ", p;\n"                                \
        "neg." #T " e, q; fma.rn." #T " e, e, %2, %1; fma.rn." #T " e, e, %3, q; @p bra DONE;\n"                       \
        "setp.eq." #T " p, %1, 0.0; setp.eq.and." #T " p, q, 0.0, p; mov." #T " e, q; @p bra DONE;\n"                  \
        "div.rn." #T " e, %1, %2; DONE: mov." #T " %0, e; }"                                                           \
        : "=" kind(result) : kind(x), kind(y), kind(reciprocal));                                                      \
    return result;                                                                                                     \
  }
KZ_DIVIDE_BY(f32, "f", "0f27800000", "0f57800000")                 /* 2^-48 and 2^48 */
KZ_DIVIDE_BY(f64, "d", "0d26F0000000000000", "0d58F0000000000000") /* 2^-400 and 2^400 */

#else
#define kz_over_root(x) (1.0f / sqrt_f32(x))
#define kz_divide_by_f32(x, y, reciprocal) ((x) / (y))
#define kz_divide_by_f64(x, y, reciprocal) ((x) / (y))
#endif
