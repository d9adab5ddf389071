/*
 * The thin layer over a driver, which `cuda.c` and `opencl.c` each implement along with `kz_backend_devices`,
 * `kz_backend_allocate` and `kz_backend_free`. Work runs in the order queued. A driver's error is thrown.
 */
#ifndef KENAZ_DEVICE_H
#define KENAZ_DEVICE_H

#include <string.h>

#include "assumptions.h"
#include "stopwatch.h"

typedef struct kz_device kz_device;

enum {
  KZ_MOST_BLOCK_THREADS = 256,
  KZ_MOST_SHARED_BYTES = 48 << 10,
  KZ_STATIC_SHARED_BYTES = 4 << 10, /* Kept back for what kernels declare themselves. */
  KZ_STAGING_BYTES = 1 << 20,
};

/* An operation given a timer, from 0 to KZ_TIMERS - 1, notes when it starts and ends on the device. */
enum { KZ_TIMERS = 4096, KZ_NO_TIMER = -1 };

/* `ptx` is CUDA's only, and there `binary` is a cubin, or absent if the driver is to compile the PTX. */
typedef struct {
  kz_bytes binary, ptx;
} kz_code;

/* Kernels that were compiled together. */
typedef struct kz_module {
  void *handle; /* The driver's, once it is compiled or loaded. */
  kz_code code;
  int *kernels, kernel_count;
  const char *assumptions; /* Text that goes before the source. */
  uint64_t key; /* Of a cached one: see `code-cache.c`. */
  bool is_cached, is_listed;
  struct kz_module *next, *next_cached;
} kz_module;

/* Where a kernel's source and code are. */
typedef struct kz_slot {
  kz_bytes section; /* Absent if the source does not set the kernel apart. No zero byte follows it. */
  int next_line;
  struct kz_slot *next_section;
  kz_module *module;
  kz_assumptions assumptions;
  bool is_ready, is_foreseen; /* The second: whether `kz_compile_soon` was asked. */
} kz_slot;

/* The kernels of `cuda-kernels.h` or `opencl-kernels.h` go by one number, after the program's. */
static inline int kz_own_kernels(const kz_context *context) { return context->program->kernel_count; }

/* Whether kernels are compiled with their stopwatches. NVIDIA's OpenCL platform has CUDA in its name too. */
static inline bool kz_is_watched(const kz_context *context) {
  return kz_has_event_stream() && strstr(context->description.platform, "CUDA");
}

struct kz_backend_state {
  kz_device *device;
  char *staging; /* Pinned host memory, which small transfers pass through. Its first `staged` bytes are in use. */
  int64_t staged;
  kz_block failure;
  int32_t launch;
  kz_bytes source;
  bool has_compiled, specialises;
  kz_module *cached;
  kz_slot *slots, *first_section;
  struct kz_deferred *backlog; /* See `backlog.h`. */
  int deferred, compiling;
  bool is_catching_up;
  bool is_busy, may_have_failed; /* Since the last wait. */
  int64_t timed, recorded, last_end; /* The timed operations that are not yet recorded wait in `timings`. */
  kz_event timings[KZ_TIMERS];
  kz_event wait; /* The traced one that the host is in, unless its start is 0. */
};

/* ---- Starting ---- */

/* Opens the device in `context->description`. It may finish doing so while kernels compile. */
kz_device *kz_device_open(kz_context *context);

/* The driver's queue or stream. */
void *kz_device_queue(kz_device *device);

/* Each gives the module a handle. Kernels that were found under an earlier one stay usable. */
void kz_device_compile(kz_device *device, kz_module *module, kz_bytes source);
bool kz_device_load(kz_device *device, kz_module *module);

/* Only CUDA has these. The first starts on a source that `kz_device_compile` will soon be given, if it can. */
__attribute__((weak)) bool kz_device_compile_soon(kz_device *device, kz_bytes source);
__attribute__((weak)) int kz_device_compiler_version(void);

/* What was compiled or loaded. The module owns it. */
kz_code kz_device_code(kz_device *device, kz_module *module);

/* Makes a kernel ready to launch, or returns false if the module lacks it. */
bool kz_device_find_kernel(kz_device *device, kz_module *module, int kernel);

/* Sets the block and shared-memory limits, and returns the staging memory. */
void *kz_device_prepare(kz_device *device);

/* From the most threads and shared memory that the device allows, and the width of its warps. */
static inline void kz_set_block_limits(kz_context *context, int64_t threads, int64_t shared_bytes, int64_t warp) {
  if (context->options.block_threads) threads = kz_min(threads, context->options.block_threads);
  context->limits[KZ_BLOCK_THREADS] = KZ_MOST_BLOCK_THREADS;
  while (context->limits[KZ_BLOCK_THREADS] > kz_max(threads, 1)) context->limits[KZ_BLOCK_THREADS] /= 2;
  context->limits[KZ_WARP_THREADS] = warp;
  context->limits[KZ_SHARED_BYTES] = kz_max(kz_min(shared_bytes, KZ_MOST_SHARED_BYTES) - KZ_STATIC_SHARED_BYTES, 0);
}

typedef struct {
  int registers;
  int64_t static_shared_bytes, private_bytes;
} kz_resources;

kz_resources kz_device_resources(kz_device *device, int kernel);

/* In `device-code.c`. Gets the kernels' source as the options say. An executable exits if it dumps that. */
kz_bytes kz_kernel_source(kz_context *context);

/* In `device-code.c`. Reads the files of code that the options name, and makes their dump. */
void kz_prepare_kernels(kz_context *context);

/* In `device-code.c`. Compiles every kernel that may run on the device, as one module. */
kz_module *kz_compile_all(kz_context *context);

/* In `device-code.c`. Compiles or loads a kernel, for a launch that it is not ready for. */
void kz_require_kernel(kz_context *context, int kernel, const kz_argument *arguments);

/* In `device-code.c`. Starts compiling a kernel for its first launch, unless that is needless or cannot be done. */
bool kz_compile_soon(kz_context *context, int kernel, const kz_argument *arguments);

/* In `device-code.c`. What the device's compiler is given for a module. The caller frees it. */
kz_bytes kz_module_text(kz_context *context, const kz_module *module);

/* Reports time that went on compiling during a repetition, and takes it out of that repetition's. */
static inline void kz_record_compilation(kz_context *context, kz_event event) {
  context->compile_time += event.end - event.start;
  kz_record(context, event);
}

/* ---- Work. Host pointers are into the staging memory, unless there is more than it holds. ---- */

typedef struct {
  int kernel;
  int64_t blocks, threads, shared_bytes;
  const kz_argument *arguments;
  kz_buffer *failure; /* Null for a kernel that ignores failure. */
  int32_t number;
} kz_launch_request;

void kz_device_launch(kz_device *device, const kz_launch_request *launch, int timer);
void kz_device_launch_shaped(kz_device *device, const kz_shaped_launch *launch, int timer);

/* In `gpu.c`. Throws if a launch wants more threads in a block, or more shared memory, than its kernel can have. */
void kz_check_launch(kz_context *context, const kz_shaped_launch *launch, int64_t most_threads, int64_t most_shared_bytes);

void kz_device_write(kz_device *device, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int timer);
void kz_device_read(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int timer);
void kz_device_copy(kz_device *device, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
                    int64_t bytes, int timer);
/* `bytes` is a multiple of 4. */
void kz_device_zero(kz_device *device, kz_buffer *buffer, int64_t bytes, int timer);
void kz_device_wait(kz_device *device);

/* Hands the driver whatever work was held back to go in a batch. */
void kz_device_flush(kz_device *device);

/*
 * Reads a few bytes (or none) and the failure flag, and waits for all work, sooner than the calls above would.
 * Returns false, having done nothing, if the device has no quicker way.
 */
bool kz_device_fetch(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int32_t *failed,
                     int timer);

/* ---- Timing ---- */

/* What to add to the device's times, and when that was last found. */
typedef struct {
  int64_t to_host, compared_at;
} kz_clocks;

/* The host sees an end late and never early, so the least difference is the truest, but for the clocks' drift. */
static inline void kz_compare_clocks(kz_clocks *clocks, int64_t host_time, int64_t device_time) {
  int64_t drifted = clocks->to_host + (host_time - clocks->compared_at) / 10000;
  clocks->to_host = clocks->compared_at ? kz_min(host_time - device_time, drifted) : host_time - device_time;
  clocks->compared_at = host_time;
}

/* Called while the device is idle, when `context->measurement` has changed. */
void kz_device_measure(kz_device *device);

/* Waits for the operation. `event->start` is when it was queued, and is replaced along with `event->end`. */
void kz_device_read_timer(kz_device *device, int timer, kz_event *event);

#endif
