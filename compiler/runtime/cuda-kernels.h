/* The runtime's own CUDA kernels. `cuda.c` does without them if they are missing, and shares their constants. Follows stopwatch.h. */

/* A launch's column of stamps, unlike a running count, repeats from one turn of a loop to the next. */
enum { KZ_COLLECTED_STAMPS = 4096 };

enum { KZ_FILL_THREADS = 256 };

#ifdef __cplusplus

#ifdef __CUDACC__
/*
 * Every kernel starts with `if (kz_begin()) return;`. From Hopper on, it may have been started early, and waits here for
 * the kernel before it. The result is always false, but no compiler knows that, so none moves a read above the wait.
 * No kernel lets the next start before its own blocks end: that one's blocks would crowd onto the idle multiprocessors.
 */
__device__ inline bool kz_begin() {
  u32 depth = 1;
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; mov.u32 %0, %%nctaid.z;" : "=r"(depth)::"memory");
#endif
  return depth == 2;
}
#endif
// begin kernel pair

/* Appends the starts and ends of `count` columns to a ring in host memory. The ring's place follows the stamps. */
extern "C" __global__ void kz_collect(u64 *stamps, u32 count, volatile u64 *ring) {
  if (kz_begin()) return;
  const u64 place = stamps[KZ_STAMP_COLUMNS * KZ_STAMP_ROWS];
  __syncthreads();
  if (threadIdx.x == KZ_STAMP_COLUMNS - 1) stamps[KZ_STAMP_COLUMNS * KZ_STAMP_ROWS] = place + count;
  if (threadIdx.x >= count) return;
  u64 start = stamps[threadIdx.x], end = start;
#pragma unroll
  for (i32 row = 1; row < KZ_STAMP_ROWS; row++) {
    const u64 seen = stamps[KZ_STAMP_COLUMNS * row + threadIdx.x];
    if (seen > end) end = seen;
  }
  stamps[threadIdx.x] = 0;
  /* Zero would mean "not yet". An edited kernel may have no stopwatch. */
  volatile u64 *entry = ring + 2 * ((place + threadIdx.x) % KZ_COLLECTED_STAMPS);
  entry[0] = start ? start : 1;
  entry[1] = start ? end : 1;
}

/*
 * Sends up to 8 bytes and the failure flag to host memory, where the host is watching for them. Each word carries
 * a mark beside its data, so no fence is needed.
 */
extern "C" __global__ void kz_fetch(volatile u64 *words, const u8 *from, i32 bytes, const u32 *failure, u64 *stamps) {
  if (kz_begin()) return;
  const kz_stopwatch stopwatch(stamps);
  u64 value = 0, mark = (u64)1 << 32, failed = *failure;
#pragma unroll
  for (i32 i = 0; i < 8; i++) value |= (u64)(i < bytes ? from[i] : 0) << 8 * i;
  words[0] = mark | (u32)value;
  words[1] = mark | value >> 32;
  words[2] = mark | failed;
}

/* Small transfers and fills are kernels too, so that they can be part of a batch. */
extern "C" __global__ void kz_put(u8 *to, const volatile u8 *from, u64 *stamps) {
  if (kz_begin()) return;
  const kz_stopwatch stopwatch(stamps);
  to[threadIdx.x] = from[threadIdx.x];
}

extern "C" __global__ void kz_fill(u32 *words, u32 count, u64 *stamps) {
  if (kz_begin()) return;
  const kz_stopwatch stopwatch(stamps);
  const u32 at = blockIdx.x * KZ_FILL_THREADS + threadIdx.x;
  if (at < count) words[at] = 0;
}

/* Holds the stream while the host queues what it will time. It gives up soon, as queueing may itself wait. */
extern "C" __global__ void kz_hold(const volatile u32 *gate, u32 ticket) {
  for (i64 start = clock64(); (i32)(*gate - ticket) < 0 && clock64() - start < 500000;) continue;
}
// end kernel
#endif
