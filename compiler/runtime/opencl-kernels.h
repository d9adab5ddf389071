/* The runtime's own OpenCL kernel. Without it `opencl.c` times a timeline by events. Follows stopwatch.h. */
// begin kernel mark
#ifdef KZ_WATCHED
/* Notes when the commands before it have ended. */
__kernel void kz_mark(__global u64 *kz_stamps, i32 kz_column) { kz_stamps[kz_column] = kz_clock(); }
#endif
// end kernel
