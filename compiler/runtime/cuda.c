/* The device layer over CUDA's driver. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda-compiler.h"
#include "cuda-kernels.h"
#include "cuda-queue.h"

const kz_backend kz_the_backend = KZ_BACKEND_CUDA;

enum { KZ_CUDA_CONSTANTS(KZ_DEFINE_CONSTANT) };
KZ_CUDA_FUNCTIONS(KZ_DECLARE_FUNCTION)

/* Host memory that the kernels of `cuda-kernels.h` reach directly. */
typedef struct {
  volatile uint64_t fetched[8];
  volatile uint32_t gate;
  struct {
    volatile int64_t start, end;
  } stamps[KZ_COLLECTED_STAMPS];
} mailbox;

_Static_assert((int)KZ_COLLECTED_STAMPS >= KZ_TIMERS, "A stamp must last until its timer is read.");

/* An operation is timed by a pair of events, or by its own stamps. */
typedef struct {
  CUevent start, end;
  int64_t stamp;   /* How many stamped launches came before, or -1. */
  int64_t seen_at; /* When the host saw it end, if it was watching. */
} stopwatch;

typedef struct {
  CUfunction handle;
  bool may_overlap;
  int64_t checked_threads, checked_shared_bytes; /* The largest block of `kz_launch_shaped` that was found to fit. */
} function;

struct kz_device {
  kz_context *context;
  CUdevice id;
  CUcontext cuda;
  pthread_t opener;
  bool is_opening;
  unsigned opening_status;
  CUstream stream;
  kz_compilation *compilations;
  kz_launch_queue *launches;
  function *kernels, fetch, hold, collect, put, fill;
  uint64_t *arguments; /* Room for those of any kernel. */
  mailbox *mailbox;
  CUdeviceptr mailbox_address;
  CUevent origin; /* Reached at `origin_time` on the device's clock. */
  int64_t origin_time;
  kz_clocks clocks;
  CUdeviceptr stamps;
  int64_t stamped, collected;
  stopwatch timers[KZ_TIMERS];
};

void kz_check_cuda(unsigned status, const char *action) {
  if (!status) return;
  if (status == CUDA_ERROR_OUT_OF_MEMORY)
    kz_throw(KZ_OUT_OF_MEMORY, kz_format("Out of memory: the GPU has too little to %s.", action));
  const char *reason = NULL;
  cuGetErrorString(status, &reason);
  kz_die("The CUDA driver failed to %s: %s (error %u).", action, reason ? reason : "unknown error", status);
}

static void check(unsigned status, const char *action) { kz_check_cuda(status, action); }

/* ---- Starting ---- */

static void *open_driver(void) { return dlopen("libcuda.so.1", RTLD_NOW); }

static int driver_version(void) {
  int version;
  check(cuDriverGetVersion(&version), "give its version");
  return version;
}

static int ask_device(CUdevice id, unsigned what) {
  int answer;
  check(cuDeviceGetAttribute(&answer, what, id), "describe a device");
  return answer;
}

int kz_backend_devices(const kz_options *options, kz_device_description **devices) {
  static const char owner[] = "The NVIDIA driver";
  /* A context is made sooner with fewer work queues, and one stream needs only one. The user's settings stand. */
  if (options->owns_process) {
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    setenv("CUDA_MODULE_LOADING", "LAZY", false);
  }
  void *library = open_driver();
  if (!library) kz_die("No NVIDIA driver is installed: libcuda.so.1 was not found.");
  KZ_CUDA_FUNCTIONS(KZ_LOAD_FUNCTION)
  int count = 0, version = driver_version();
  unsigned status = cuInit(0);
  if (status != CUDA_ERROR_NO_DEVICE) check(status ? status : cuDeviceGetCount(&count), "start");
  if (count == 0) kz_die("The NVIDIA driver finds no GPU.");
  /* Tools ask what they can run on. */
  if (options->list_devices == KZ_LIST_JSON && !options->load_binary) kz_load_cuda_compiler(version);

  *devices = kz_zeroed(count, sizeof **devices);
  for (int i = 0; i < count; i++) {
    kz_device_description *device = &(*devices)[i];
    *device = (kz_device_description){.platform = "CUDA", .kind = KZ_GPU, .number = i};
    CUdevice id;
    size_t bytes;
    check(cuDeviceGet(&id, i), "find a device");
    check(cuDeviceGetName(device->name, sizeof device->name, id), "name a device");
    check(cuDeviceTotalMem_v2(&bytes, id), "describe a device");
    sprintf(device->driver, "%d.%d", version / 1000, version % 1000 / 10);
    device->memory_bytes = bytes;
    device->architecture = 10 * ask_device(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           ask_device(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    device->is_exclusive = ask_device(id, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) != 0;
    device->compute_units = ask_device(id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    device->unit.threads = ask_device(id, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    device->unit.blocks = ask_device(id, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    device->unit.registers = ask_device(id, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
    device->unit.shared_bytes = ask_device(id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    device->unit.reserved_shared_bytes = ask_device(id, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  }
  return count;
}

static void *create_context(void *opening) {
  kz_device *device = opening;
  /* Only a preference, so its result is ignored. */
  if (device->context->options.owns_process) cuDevicePrimaryCtxSetFlags_v2(device->id, CU_CTX_SCHED_SPIN);
  device->opening_status = cuDevicePrimaryCtxRetain(&device->cuda, device->id);
  return NULL;
}

/* Also runs on exit: the driver must not be torn down under the thread that is creating a context. */
static void await_opener(int status, void *opening) {
  kz_device *device = opening;
  if (device->is_opening) pthread_join(device->opener, NULL);
  device->is_opening = false;
}

static void release_context(void *closing) {
  kz_device *device = closing;
  await_opener(0, device);
  if (!device->opening_status) cuDevicePrimaryCtxRelease_v2(device->id);
}

/* Creating a context is slow, so NVRTC is loaded and compiles the first kernels meanwhile. */
kz_device *kz_device_open(kz_context *context) {
  kz_device *device = kz_owned(context, 1, sizeof *device);
  device->context = context;
  device->kernels = kz_owned(context, context->program->kernel_count, sizeof *device->kernels);
  check(cuDeviceGet(&device->id, context->description.number), "find the device");
  device->is_opening = !pthread_create(&device->opener, NULL, create_context, device);
  if (!device->is_opening) create_context(device);
  if (context->options.owns_process) on_exit(await_opener, device);
  return kz_own(context, device, release_context);
}

/* What the host program had made current on this thread. */
static _Thread_local struct {
  bool is_displaced;
  CUcontext context;
} host_choice;

void kz_backend_enter(kz_context *context) {
  kz_device *device = context->backend ? context->backend->device : NULL;
  if (!device || device->is_opening || device->opening_status || host_choice.is_displaced) return;
  cuCtxGetCurrent(&host_choice.context);
  host_choice.is_displaced = host_choice.context != device->cuda && !cuCtxSetCurrent(device->cuda);
}

void kz_backend_leave(void) {
  if (host_choice.is_displaced) cuCtxSetCurrent(host_choice.context);
  host_choice.is_displaced = false;
}

void *kz_device_queue(kz_device *device) { return device->stream; }

static void finish_opening(kz_device *device) {
  await_opener(0, device);
  check(device->opening_status, "open the device");
  kz_backend_enter(device->context);
}

static unsigned load_module(kz_device *device, kz_module *module) {
  finish_opening(device);
  char log[4096] = "";
  unsigned keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  const char *image = module->code.binary.size ? module->code.binary.data : module->code.ptx.data;
  CUmodule handle;
  unsigned status = cuModuleLoadDataEx(&handle, image, KZ_COUNT(keys), keys, values);
  if (!status) module->handle = kz_own(device->context, handle, KZ_RELEASER(cuModuleUnload));
  if (status && *log) fprintf(device->context->log, "%s\n", log);
  return status;
}

void kz_device_compile(kz_device *device, kz_module *module, kz_bytes source) {
  int architecture = device->context->description.architecture;
  if (!kz_finish_compiling(device->compilations, source, &module->code))
    module->code = kz_compile_cuda(source, &device->context->options, architecture, driver_version());
  kz_own(device->context, module->code.binary.data, free);
  kz_own(device->context, module->code.ptx.data, free);
  check(load_module(device, module), "load the kernels");
}

bool kz_device_compile_soon(kz_device *device, kz_bytes source) {
  return kz_begin_compiling(device->context, &device->compilations, source, driver_version());
}

int kz_device_compiler_version(void) { return kz_cuda_compiler_version(driver_version()); }

bool kz_device_load(kz_device *device, kz_module *module) { return !load_module(device, module); }

kz_code kz_device_code(kz_device *device, kz_module *module) { return module->code; }

static int ask_kernel(kz_device *device, int kernel, unsigned what) {
  int answer;
  check(cuFuncGetAttribute(&answer, what, device->kernels[kernel].handle), "describe a kernel");
  return answer;
}

kz_resources kz_device_resources(kz_device *device, int kernel) {
  return (kz_resources){ask_kernel(device, kernel, CU_FUNC_ATTRIBUTE_NUM_REGS),
                        ask_kernel(device, kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                        ask_kernel(device, kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

/* This also loads the kernel, where modules are loaded lazily. */
static function find_kernel(kz_device *device, kz_module *module, const char *name) {
  function kernel = {0};
  unsigned status = cuModuleGetFunction(&kernel.handle, module->handle, name);
  if (status == CUDA_ERROR_NOT_FOUND) return (function){0};
  check(status, "load a kernel");
  int architecture;
  check(cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel.handle), "describe a kernel");
  /* Code from the user need not call `kz_begin`. */
  const kz_options *options = &device->context->options;
  kernel.may_overlap = architecture >= 90 && !options->load_source && !options->source_text && !options->load_binary;
  return kernel;
}

bool kz_device_find_kernel(kz_device *device, kz_module *module, int kernel) {
  if (kernel != kz_own_kernels(device->context)) {
    device->kernels[kernel] = find_kernel(device, module, device->context->program->kernels[kernel].name);
    return device->kernels[kernel].handle;
  }
  device->fetch = find_kernel(device, module, "kz_fetch");
  device->hold = find_kernel(device, module, "kz_hold");
  device->collect = find_kernel(device, module, "kz_collect");
  device->put = find_kernel(device, module, "kz_put");
  device->fill = find_kernel(device, module, "kz_fill");
  return true;
}

void *kz_device_prepare(kz_device *device) {
  finish_opening(device);
  check(cuStreamCreate(&device->stream, CU_STREAM_NON_BLOCKING), "create a stream");
  kz_own(device->context, device->stream, KZ_RELEASER(cuStreamDestroy_v2));
  device->launches = kz_open_launch_queue(device->context, open_driver(), device->stream);
  kz_set_block_limits(device->context, KZ_MOST_BLOCK_THREADS, KZ_MOST_SHARED_BYTES, 32);
  const kz_program *program = device->context->program;
  int64_t most_parameters = 0;
  for (int i = 0; i < program->kernel_count; i++)
    most_parameters = kz_max(most_parameters, strlen(program->kernels[i].parameters));
  device->arguments = kz_owned(device->context, most_parameters + 3, sizeof *device->arguments);

  void *pinned;
  check(cuMemHostAlloc(&pinned, KZ_STAGING_BYTES + sizeof(mailbox), CU_MEMHOSTALLOC_DEVICEMAP), "pin host memory");
  kz_own(device->context, pinned, KZ_RELEASER(cuMemFreeHost));
  check(cuMemHostGetDevicePointer_v2(&device->mailbox_address, pinned, 0), "map host memory");
  device->mailbox_address += KZ_STAGING_BYTES;
  device->mailbox = memset((char *)pinned + KZ_STAGING_BYTES, 0, sizeof(mailbox));
  return pinned;
}

/* ---- Memory ---- */

static CUdeviceptr address(const kz_buffer *buffer, int64_t offset) { return (uintptr_t)buffer->data + offset; }

bool kz_backend_allocate(kz_context *context, kz_block *block) {
  CUdeviceptr memory = 0;
  unsigned status = context->options.unified_memory ? cuMemAllocManaged(&memory, block->capacity, CU_MEM_ATTACH_GLOBAL)
                                                    : cuMemAlloc_v2(&memory, block->capacity);
  if (status != CUDA_ERROR_OUT_OF_MEMORY) check(status, "allocate a buffer");
  block->buffer.data = (void *)(uintptr_t)memory;
  return !status;
}

void kz_backend_free(kz_context *context, kz_block *block) {
  check(cuMemFree_v2(address(&block->buffer, 0)), "free a buffer");
}

/* ---- Timing ---- */

static kz_cuda_launch launch_of(function kernel, int64_t blocks, int64_t threads, int argument_count) {
  return (kz_cuda_launch){kernel.handle, blocks, threads, 0, argument_count, kernel.may_overlap};
}

/* Sends the launches that are waiting. Their stamps follow them to the host, which frees their columns. */
void kz_device_flush(kz_device *device) {
  uint64_t count = device->stamped - device->collected;
  uint64_t arguments[] = {device->stamps, count, device->mailbox_address + offsetof(mailbox, stamps)};
  if (count > 0) kz_queue_launch(device->launches, launch_of(device->collect, 1, KZ_STAMP_COLUMNS, 3), arguments);
  device->collected = device->stamped;
  kz_flush_launches(device->launches);
}

static void mark(kz_device *device, CUevent *event) {
  if (!*event) {
    check(cuEventCreate(event, 0), "create an event");
    kz_own(device->context, *event, KZ_RELEASER(cuEventDestroy_v2));
  }
  check(cuEventRecord(*event, device->stream), "record an event");
}

/* An idle device would reach the first event long before the work arrives, so it is held until both are queued. */
static void start_timer(kz_device *device, int timer) {
  kz_device_flush(device);
  if (timer == KZ_NO_TIMER) return;
  if (device->context->measurement == KZ_SYNCHRONOUS && device->hold.handle) {
    uint64_t arguments[] = {device->mailbox_address + offsetof(mailbox, gate), device->mailbox->gate + 1};
    kz_launch_now(device->launches, launch_of(device->hold, 1, 1, 2), arguments);
  }
  device->timers[timer].stamp = -1;
  mark(device, &device->timers[timer].start);
}

static void stop_timer(kz_device *device, int timer) {
  if (timer == KZ_NO_TIMER) return;
  mark(device, &device->timers[timer].end);
  device->mailbox->gate++;
}

static bool has_stamps(kz_device *device) {
  return device->context->measurement == KZ_TIMELINE && device->collect.handle;
}

/* A kernel's last argument: where it is to note its times, or 0. */
static CUdeviceptr stamp_column(kz_device *device, int timer) {
  if (timer == KZ_NO_TIMER || !has_stamps(device)) return 0;
  if (device->stamped - device->collected == KZ_STAMP_COLUMNS) kz_device_flush(device);
  int entry = device->stamped % KZ_COLLECTED_STAMPS;
  device->mailbox->stamps[entry].start = device->mailbox->stamps[entry].end = 0;
  device->timers[timer].stamp = device->stamped;
  device->timers[timer].seen_at = 0;
  return device->stamps + 8 * (device->stamped++ - device->collected);
}

static void read_stamp(kz_device *device, const stopwatch *timer, kz_event *event) {
  __typeof__(&*device->mailbox->stamps) stamp = &device->mailbox->stamps[timer->stamp % KZ_COLLECTED_STAMPS];
  if (timer->stamp >= device->collected) kz_device_flush(device);
  while (!stamp->start || !stamp->end) {
    unsigned status = cuStreamQuery(device->stream);
    if (status != CUDA_ERROR_NOT_READY) check(status, "finish its work");
    if (!status && !stamp->end) kz_die("The GPU finished without sending its times.");
  }
  if (timer->seen_at) kz_compare_clocks(&device->clocks, timer->seen_at, stamp->end);
  event->start = stamp->start + device->clocks.to_host;
  event->end = stamp->end + device->clocks.to_host;
}

static void start_stamping(kz_device *device) {
  enum { WORDS = 2 * (KZ_STAMP_COLUMNS * KZ_STAMP_ROWS + 1), COMPARISONS = 3 };
  if (!device->stamps) {
    check(cuMemAlloc_v2(&device->stamps, 4 * WORDS), "time its kernels");
    kz_own(device->context, (void *)(uintptr_t)device->stamps, KZ_RELEASER(cuMemFree_v2));
    check(cuMemsetD32Async(device->stamps, 0, WORDS, device->stream), "fill a buffer");
  }
  for (int timer = 0; timer < COMPARISONS; timer++) kz_device_fetch(device, NULL, NULL, 0, 0, &(int32_t){0}, timer);
  for (int timer = 0; timer < COMPARISONS; timer++) read_stamp(device, &device->timers[timer], &(kz_event){0});
}

void kz_device_measure(kz_device *device) {
  kz_device_flush(device);
  if (!kz_is_tracing(device->context)) return;
  if (has_stamps(device)) start_stamping(device);
  mark(device, &device->origin);
  check(cuEventSynchronize(device->origin), "reach an event");
  device->origin_time = kz_now() - device->clocks.to_host;
}

static int64_t nanoseconds_between(CUevent start, CUevent end) {
  float milliseconds;
  check(cuEventElapsedTime(&milliseconds, start, end), "time an operation");
  return milliseconds * 1e6 + 0.5;
}

void kz_device_read_timer(kz_device *device, int timer, kz_event *event) {
  if (device->timers[timer].stamp >= 0) return read_stamp(device, &device->timers[timer], event);
  CUevent start = device->timers[timer].start, end = device->timers[timer].end;
  check(cuEventSynchronize(end), "finish its work");
  event->start = device->origin_time + device->clocks.to_host + nanoseconds_between(device->origin, start);
  event->end = event->start + nanoseconds_between(start, end);
}

/* ---- Work ---- */

/* Fills in the last argument. Only a launch that is timed by events goes to the stream at once. */
static void launch_timed(kz_device *device, kz_cuda_launch launch, uint64_t *arguments, int timer) {
  if ((arguments[launch.argument_count - 1] = stamp_column(device, timer)) || timer == KZ_NO_TIMER) {
    if (kz_queue_launch(device->launches, launch, arguments)) kz_device_flush(device);
    return;
  }
  start_timer(device, timer);
  kz_launch_now(device->launches, launch, arguments);
  stop_timer(device, timer);
}

void kz_device_launch(kz_device *device, const kz_launch_request *request, int timer) {
  const char *letters = device->context->program->kernels[request->kernel].parameters;
  int count = 0;
  if (request->failure) {
    device->arguments[count++] = address(request->failure, 0);
    device->arguments[count++] = request->number;
  }
  for (int i = 0; letters[i]; i++) device->arguments[count++] = kz_argument_bits(letters[i], &request->arguments[i]);
  kz_cuda_launch launch = launch_of(device->kernels[request->kernel], request->blocks, request->threads, count + 1);
  launch.shared_bytes = request->shared_bytes;
  launch_timed(device, launch, device->arguments, timer);
}

/* Such a kernel notes no times of its own, so events time it. More than 48 KiB of shared memory has to be asked for. */
void kz_device_launch_shaped(kz_device *device, const kz_shaped_launch *launch, int timer) {
  function *kernel = &device->kernels[launch->kernel];
  int64_t threads = launch->threads[0] * launch->threads[1] * launch->threads[2];
  if (threads > kernel->checked_threads || launch->shared_bytes > kernel->checked_shared_bytes)
    kz_check_launch(device->context, launch, ask_kernel(device, launch->kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                    ask_device(device->id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  if (launch->shared_bytes > kernel->checked_shared_bytes)
    check(cuFuncSetAttribute(kernel->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, launch->shared_bytes),
          "give a kernel its shared memory");
  kernel->checked_threads = kz_max(kernel->checked_threads, threads);
  kernel->checked_shared_bytes = kz_max(kernel->checked_shared_bytes, launch->shared_bytes);
  start_timer(device, timer);
  kz_launch_shaped_now(device->launches, kernel->handle, launch);
  stop_timer(device, timer);
}

void kz_device_write(kz_device *device, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int timer) {
  if (device->put.handle && bytes <= KZ_MOST_BLOCK_THREADS) {
    CUdeviceptr staged = device->mailbox_address + ((const char *)from - (const char *)device->mailbox);
    return launch_timed(device, launch_of(device->put, 1, bytes, 3), (uint64_t[]){address(to, offset), staged, 0}, timer);
  }
  start_timer(device, timer);
  check(cuMemcpyHtoDAsync_v2(address(to, offset), from, bytes, device->stream), "write to a buffer");
  stop_timer(device, timer);
}

void kz_device_read(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int timer) {
  start_timer(device, timer);
  check(cuMemcpyDtoHAsync_v2(to, address(from, offset), bytes, device->stream), "read a buffer");
  stop_timer(device, timer);
}

void kz_device_copy(kz_device *device, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
                    int64_t bytes, int timer) {
  start_timer(device, timer);
  check(cuMemcpyDtoDAsync_v2(address(to, to_offset), address(from, from_offset), bytes, device->stream),
        "copy a buffer");
  stop_timer(device, timer);
}

void kz_device_zero(kz_device *device, kz_buffer *buffer, int64_t bytes, int timer) {
  if (device->fill.handle && bytes <= KZ_STAGING_BYTES) {
    kz_cuda_launch launch = launch_of(device->fill, (bytes / 4 - 1) / KZ_FILL_THREADS + 1, KZ_FILL_THREADS, 3);
    return launch_timed(device, launch, (uint64_t[]){address(buffer, 0), bytes / 4, 0}, timer);
  }
  start_timer(device, timer);
  check(cuMemsetD32Async(address(buffer, 0), 0, bytes / 4, device->stream), "fill a buffer");
  stop_timer(device, timer);
}

void kz_device_wait(kz_device *device) {
  kz_device_flush(device);
  check(cuStreamSynchronize(device->stream), "finish its work");
}

static uint32_t await_word(kz_device *device, int position) {
  enum { SPINS_BETWEEN_QUERIES = 1 << 18 }; /* A kernel that crashes sends nothing, so the driver is asked too. */
  for (bool is_idle = false;;) {
    for (int spin = 0; spin < SPINS_BETWEEN_QUERIES; spin++) {
      uint64_t word = device->mailbox->fetched[position];
      if (word) return word;
    }
    if (is_idle) kz_die("The GPU finished without sending its result.");
    unsigned status = cuStreamQuery(device->stream);
    if (status != CUDA_ERROR_NOT_READY) check(status, "finish its work");
    is_idle = !status;
  }
}

/* One small launch takes the place of two copies and a wait. */
bool kz_device_fetch(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int32_t *failed,
                     int timer) {
  if (!device->fetch.handle || bytes > 8 || (timer != KZ_NO_TIMER && !has_stamps(device))) return false;
  CUdeviceptr failure = address(&device->context->backend->failure.buffer, 0);
  uint64_t arguments[] = {device->mailbox_address, bytes ? address(from, offset) : 0, bytes, failure, 0};
  for (int i = 0; i < 3; i++) device->mailbox->fetched[i] = 0;
  launch_timed(device, launch_of(device->fetch, 1, 1, KZ_COUNT(arguments)), arguments, timer);
  kz_device_flush(device);
  uint32_t value[] = {await_word(device, 0), await_word(device, 1)};
  *failed = await_word(device, 2);
  if (timer != KZ_NO_TIMER) device->timers[timer].seen_at = kz_now();
  if (bytes) memcpy(to, value, bytes);
  return true;
}
