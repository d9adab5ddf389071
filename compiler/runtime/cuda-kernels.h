/* The runtime's own CUDA kernels. `cuda.c` does without them if they are missing. */
// begin kernel pair

/*
 * Sends up to 8 bytes and the failure flag to host memory, where the host is watching for them. Each word carries
 * the ticket beside its data, so no fence is needed.
 */
extern "C" __global__ void kz_fetch(volatile u64 *words, const u8 *from, i32 bytes, const u32 *failure, u32 ticket) {
  u64 value = 0, mark = (u64)ticket << 32, failed = *failure;
#pragma unroll
  for (i32 i = 0; i < 8; i++) value |= (u64)(i < bytes ? from[i] : 0) << 8 * i;
  words[0] = mark | (u32)value;
  words[1] = mark | value >> 32;
  words[2] = mark | failed;
}

/* Holds the stream while the host queues what it will time. It gives up soon, as queueing may itself wait. */
extern "C" __global__ void kz_hold(const volatile u32 *gate, u32 ticket) {
  for (i64 start = clock64(); (i32)(*gate - ticket) < 0 && clock64() - start < 500000;) continue;
}
// end kernel
