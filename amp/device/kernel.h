/* What printed kernels see. A driver takes them as OpenCL C, and clang makes PTX, AMD's code and the CPU's of the same text. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifndef KZ_WITHOUT_BUILTINS

#define kz_global_id() get_global_id(0)
#define kz_group_id() get_group_id(0)
#define kz_local_id() get_local_id(0)
#define KZ_MEMORIES(which) ((which & 1 ? CLK_LOCAL_MEM_FENCE : 0) | (which & 2 ? CLK_GLOBAL_MEM_FENCE : 0))
#define kz_barrier(memories) barrier(KZ_MEMORIES(memories))
#define kz_fence(memories) mem_fence(KZ_MEMORIES(memories))
#define KZ_ATOMIC(name, builtin, place, value) atomic_##name(place, value)
#define kz_atomic_cmpxchg(place, expected, value) atomic_cmpxchg(place, expected, value)
#define KZ_F32(name) name
#define KZ_F64(name) name
#define KZ_NATIVE(name) native_##name
#define KZ_DECLARE(declaration)
#define KZ_FUNCTION

#else

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
#define as_int(x) __builtin_bit_cast(int, x)
#define as_long(x) __builtin_bit_cast(long, x)
#define as_float(x) __builtin_bit_cast(float, x)
#define as_double(x) __builtin_bit_cast(double, x)
#define clz(x) ((x) == 0 ? 8 * sizeof(x) : sizeof(x) == 8 ? __builtin_clzl(x) : __builtin_clz(x))
#define KZ_ATOMIC(name, builtin, place, value) __atomic_##builtin(place, value, __ATOMIC_RELAXED)
#define kz_atomic_cmpxchg(place, expected, value) __sync_val_compare_and_swap(place, expected, value)
#define KZ_DECLARE(declaration) __attribute__((const)) declaration;
#define KZ_FUNCTION static

#if defined __NVPTX__
#define kz_group_id() (uint)__nvvm_read_ptx_sreg_ctaid_x()
#define kz_local_id() (uint)__nvvm_read_ptx_sreg_tid_x()
#define kz_global_id() (kz_group_id() * __nvvm_read_ptx_sreg_ntid_x() + kz_local_id())
#define kz_barrier(memories) __syncthreads()
#define kz_fence(memories) __nvvm_membar_cta()
#define KZ_F32(name) __nv_##name##f
#define KZ_F64(name) __nv_##name
#define KZ_NATIVE(name) __nv_fast_##name##f

#elif defined __AMDGCN__
#define kz_group_id() __builtin_amdgcn_workgroup_id_x()
#define kz_local_id() __builtin_amdgcn_workitem_id_x()
#define kz_global_id() (kz_group_id() * __builtin_amdgcn_workgroup_size_x() + kz_local_id())
#define kz_fence(memories) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup")
#define kz_barrier(memories) (kz_fence(memories), __builtin_amdgcn_s_barrier(), kz_fence(memories))
#define KZ_F32(name) __ocml_##name##_f32
#define KZ_F64(name) __ocml_##name##_f64
#define KZ_NATIVE(name) __ocml_native_##name##_f32

#else
#define __kernel static inline __attribute__((always_inline))
#define __global
#define __local
#define __private
#define __constant const
#define KZ_TILE_STATIC static _Thread_local
#define KZ_TABLE static const
#define KZ_TILE_SIZE(threads)
#define KZ_THREAD , uint kz_thread, uint kz_tile_size
#define kz_global_id() kz_thread
#define kz_group_id() (kz_thread / kz_tile_size)
#define kz_local_id() (kz_thread % kz_tile_size)
void kz_amp_cpu_barrier(void);
#define kz_barrier(memories) (kz_fence(memories), kz_amp_cpu_barrier(), kz_fence(memories))
#define kz_fence(memories) __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define KZ_F32(name) name##f
#define KZ_F64(name) name
#define KZ_NATIVE(name) name##f
static inline float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
#endif

#endif

#ifndef KZ_THREAD
#define KZ_TILE_STATIC __local
#define KZ_TABLE __constant
#define KZ_TILE_SIZE(threads) __attribute__((reqd_work_group_size(threads, 1, 1)))
#define KZ_THREAD
#endif

#define kz_atomic_add(place, value) KZ_ATOMIC(add, fetch_add, place, value)
#define kz_atomic_sub(place, value) KZ_ATOMIC(sub, fetch_sub, place, value)
#define kz_atomic_and(place, value) KZ_ATOMIC(and, fetch_and, place, value)
#define kz_atomic_or(place, value) KZ_ATOMIC(or, fetch_or, place, value)
#define kz_atomic_xor(place, value) KZ_ATOMIC(xor, fetch_xor, place, value)
#define kz_atomic_max(place, value) KZ_ATOMIC(max, fetch_max, place, value)
#define kz_atomic_min(place, value) KZ_ATOMIC(min, fetch_min, place, value)
#define kz_atomic_xchg(place, value) KZ_ATOMIC(xchg, exchange_n, place, value)
#define kz_atomic_umax kz_atomic_max
#define kz_atomic_umin kz_atomic_min
