/* What generated kernels need of the device, under one set of names for OpenCL C and CUDA. Follows scalar.h. */

#ifdef KZ_OPENCL

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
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

#else

#define KZ_GLOBAL
#define KZ_ALIGNED(bytes) __align__(bytes)

extern __shared__ KZ_ALIGNED(16) u8 kz_shared[];

#define kz_thread() ((i32)threadIdx.x)
#define kz_block_size() ((i32)blockDim.x)
#define kz_block() ((i64)blockIdx.x)
#define kz_block_count() ((i64)gridDim.x)
#define kz_barrier() __syncthreads()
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

/* The plus promotes small types to int. */
#define kz_shuffle_up(x, distance) __shfl_up_sync(~0u, +(x), distance)
#define kz_shuffle_down(x, distance) __shfl_down_sync(~0u, +(x), distance)
#define kz_ballot(condition) __ballot_sync(~0u, condition)
#define kz_any_in_block(flag, condition) (__syncthreads_or(condition) != 0)

#endif

/* ---- Failure, as kenaz.h describes it. These use the kernel's first two parameters. ---- */

#define kz_claim_failure() (kz_compare_and_swap_32((volatile KZ_GLOBAL i32 *)kz_failure, 0, kz_launch) == 0)

/* A failure in this same launch does not count, so that all threads of a block agree. */
#define kz_failed_earlier() kz_is_other_launch(*(KZ_GLOBAL const i32 *)kz_failure, kz_launch)
KZ_FUNCTION bool kz_is_other_launch(i32 failed, i32 launch) { return failed != 0 && failed != launch; }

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

/* `x / divisor`, where `reciprocal` is `(2^64 - 1) / divisor`. The estimate is at most one short. */
KZ_FUNCTION u64 kz_divide(u64 x, u64 divisor, u64 reciprocal) {
  const u64 estimate = KZ_MUL_HI_u64(x, reciprocal);
  return estimate + (x - estimate * divisor >= divisor);
}
