/*
 * For a timeline, kernels on NVIDIA's GPUs note their own times, as the driver's events would cost more than a launch. A
 * table of stamps has a column for each of a few launches: its start, and then the ends that different multiprocessors
 * saw. The host shares the constants. Follows kernel.h.
 */
enum { KZ_STAMP_COLUMNS = 64, KZ_STAMP_ROWS = 33 };

#ifdef KZ_GLOBAL

#if !defined(KZ_UNWATCHED) && (!defined(KZ_OPENCL) || defined(KZ_NVIDIA))
#define KZ_WATCHED
#endif

#if defined(__CUDACC__) || defined(KZ_NVIDIA)
KZ_FUNCTION u64 kz_clock() {
  u64 nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

KZ_FUNCTION u32 kz_multiprocessor() {
  u32 number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}
#endif

/*
 * `column` is null except in a timeline. A program that no profiler watches is spared even the test for that. Where
 * blocks take equally long, the last to end is among the last to start, so the others leave the clock alone.
 */
#ifdef KZ_WATCHED
KZ_FUNCTION KZ_GLOBAL u64 *kz_start_stopwatch(KZ_GLOBAL u64 *column, bool is_even) {
  enum { MORE_THREADS_THAN_RUN_AT_ONCE = 1 << 19 };
  if (column && ((u32)kz_block() | kz_thread()) == 0) *column = kz_clock();
  const u64 threads_left = (u64)(u32)(kz_block_count() - kz_block()) * (u32)kz_block_size();
  return is_even && threads_left > MORE_THREADS_THAN_RUN_AT_ONCE ? 0 : column;
}

/* Choosing the row by block takes fewer instructions, but slows a kernel that is bound by memory more. */
KZ_FUNCTION void kz_stop_stopwatch(KZ_GLOBAL u64 *column) {
  if (column) column[KZ_STAMP_COLUMNS * (1 + kz_multiprocessor() % (KZ_STAMP_ROWS - 1))] = kz_clock();
}
#else
#define kz_start_stopwatch(column, is_even) 0
#define kz_stop_stopwatch(column)
#endif

#ifdef KZ_OPENCL
/* An argument cannot point into a buffer, so a kernel gets the tables and a place in them. */
#define KZ_START_STOPWATCH(is_even)                                                                                    \
  __global u64 *const kz_timed = kz_start_stopwatch(kz_column < 0 ? 0 : kz_stamps + kz_column, is_even)
#else
struct kz_stopwatch {
  u64 *const column;
  __device__ kz_stopwatch(u64 *given, bool is_even = false) : column(kz_start_stopwatch(given, is_even)) {}
  __device__ ~kz_stopwatch() { kz_stop_stopwatch(column); }
};
#endif

#endif
