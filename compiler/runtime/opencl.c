/* The device layer over OpenCL. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "opencl-api.h"

const kz_backend kz_the_backend = KZ_BACKEND_OPENCL;

enum { KZ_OPENCL_CONSTANTS(KZ_DEFINE_CONSTANT) };
KZ_OPENCL_FUNCTIONS(KZ_DECLARE_FUNCTION)

/* Some drivers queue without limit, and keep about a kilobyte for each command. */
enum { MOST_QUEUED = 1 << 14 };

/* An operation is timed by the driver's event, or as `stopwatch.h` says. */
typedef struct {
  enum { BY_EVENT, BY_STAMPS, BY_MARK, BY_HOST } method;
  cl_event event;
  int64_t number;  /* How many operations without an event came before. */
  int64_t seen_at; /* When the host saw it end. */
} stopwatch;

/* Each timer has a column of stamps, and one more serves to compare the clocks. */
enum { TABLE_STAMPS = KZ_STAMP_COLUMNS * KZ_STAMP_ROWS, STAMP_BYTES = 8 * (KZ_TIMERS / KZ_STAMP_COLUMNS * TABLE_STAMPS + 1) };

struct kz_device {
  kz_context *context;
  cl_device_id id;
  cl_context opencl;
  cl_command_queue queue, plain_queue, timing_queue; /* `queue` is one of the others. Timing slows each command. */
  int queued;
  cl_mem staging;
  cl_kernel *kernels;
  uint32_t *parameter_counts;
  kz_resources *resources;
  bool is_first_launch; /* Of the kernel that was just found, on a CPU. */
  stopwatch timers[KZ_TIMERS], *awaited;
  cl_kernel mark;
  cl_mem stamps;
  int64_t *collected_stamps, stamped, collected, last_end;
  kz_clocks clocks;
};

static void check(int32_t status, const char *action) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    kz_throw(KZ_OUT_OF_MEMORY, kz_format("Out of memory: the OpenCL driver has too little to %s.", action));
  if (status == CL_OUT_OF_RESOURCES)
    kz_die("The OpenCL driver failed to %s (error %d). The device ran out of memory or registers, or a kernel reached "
           "outside its buffers.", action, status);
  if (status) kz_die("The OpenCL driver failed to %s (error %d).", action, status);
}

/* ---- Starting ---- */

#define ASK_DEVICE(id, what, answer) check(clGetDeviceInfo(id, what, sizeof answer, &answer, NULL), "describe a device")

/* A text may have any length, and a driver gives none of it where all does not fit. */
#define ASK_TEXT(ask, subject, what, answer)                          \
  do {                                                                \
    size_t size;                                                      \
    check(ask(subject, what, 0, NULL, &size), "describe a device");   \
    char text[size + 1];                                              \
    check(ask(subject, what, size, text, NULL), "describe a device"); \
    snprintf(answer, sizeof answer, "%.*s", (int)size, text);         \
  } while (0)

static void describe(kz_device_description *device, cl_platform_id platform, cl_device_id id) {
  uint64_t type;
  ASK_TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME, device->platform);
  ASK_TEXT(clGetDeviceInfo, id, CL_DEVICE_NAME, device->name);
  ASK_TEXT(clGetDeviceInfo, id, CL_DRIVER_VERSION, device->driver);
  ASK_DEVICE(id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units);
  ASK_DEVICE(id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes);
  ASK_DEVICE(id, CL_DEVICE_TYPE, type);
  device->kind = type & CL_DEVICE_TYPE_GPU ? KZ_GPU : type & CL_DEVICE_TYPE_CPU ? KZ_CPU : KZ_OTHER_DEVICE;
  device->handle = id;
}

static void load_driver(void) {
  static const char owner[] = "The OpenCL loader";
  /* Looking in the whole process lets a preloaded library, such as Oclgrind or a tracer, stand in for the loader. */
  void *library = RTLD_DEFAULT;
  if (!dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL) && !dlsym(library, "clGetPlatformIDs"))
    kz_die("OpenCL is not installed: libOpenCL.so.1 was not found. Install your GPU's driver, or PoCL for the CPU.");
  KZ_OPENCL_FUNCTIONS(KZ_LOAD_FUNCTION)
}

#define ASK_QUEUE(queue, what, answer) \
  check(clGetCommandQueueInfo(queue, what, sizeof answer, &answer, NULL), "describe a queue")

static kz_device_description *device_of(cl_command_queue queue) {
  uint64_t properties;
  cl_device_id id;
  cl_platform_id platform;
  ASK_QUEUE(queue, CL_QUEUE_PROPERTIES, properties);
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) kz_die("The command queue must run its work in order.");
  ASK_QUEUE(queue, CL_QUEUE_DEVICE, id);
  ASK_DEVICE(id, CL_DEVICE_PLATFORM, platform);
  kz_device_description *device = kz_zeroed(1, sizeof *device);
  describe(device, platform, id);
  return device;
}

int kz_backend_devices(const kz_options *options, kz_device_description **devices) {
  enum { MOST = 64 };
  load_driver();
  if (options->command_queue) {
    *devices = device_of(options->command_queue);
    return 1;
  }
  cl_platform_id platforms[MOST];
  uint32_t platform_count = 0;
  int count = 0;
  if (clGetPlatformIDs(MOST, platforms, &platform_count)) platform_count = 0;
  *devices = NULL;
  for (int p = 0; p < kz_min(platform_count, MOST); p++) {
    cl_device_id ids[MOST];
    uint32_t id_count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, ids, &id_count)) continue;
    for (int d = 0; d < kz_min(id_count, MOST); d++, count++) {
      *devices = kz_resized(*devices, (count + 1) * sizeof **devices);
      (*devices)[count] = (kz_device_description){.number = count, .platform_number = p};
      describe(&(*devices)[count], platforms[p], ids[d]);
    }
  }
  if (count == 0) kz_die("No OpenCL driver offers a device. Install your GPU's driver, or PoCL for the CPU.");
  return count;
}

static cl_command_queue new_queue(kz_device *device, uint64_t properties) {
  int32_t status;
  cl_command_queue queue = clCreateCommandQueue(device->opencl, device->id, properties, &status);
  check(status, "create a queue");
  return kz_own(device->context, queue, KZ_RELEASER(clReleaseCommandQueue));
}

static cl_context new_context(kz_device *device) {
  cl_platform_id platform;
  ASK_DEVICE(device->id, CL_DEVICE_PLATFORM, platform);
  int32_t status;
  intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
  cl_context opencl = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
  check(status, "open the device");
  return kz_own(device->context, opencl, KZ_RELEASER(clReleaseContext));
}

kz_device *kz_device_open(kz_context *context) {
  kz_device *device = kz_owned(context, 1, sizeof *device);
  cl_command_queue given = context->options.command_queue;
  device->context = context;
  device->id = context->description.handle;
  if (given) ASK_QUEUE(given, CL_QUEUE_CONTEXT, device->opencl);
  else device->opencl = new_context(device);
  device->queue = device->plain_queue = given ? given : new_queue(device, 0);
  device->kernels = kz_owned(context, context->program->kernel_count, sizeof *device->kernels);
  device->parameter_counts = kz_owned(context, context->program->kernel_count, sizeof *device->parameter_counts);
  device->resources = kz_owned(context, context->program->kernel_count, sizeof *device->resources);
  return device;
}

/* OpenCL keeps no state for each thread. */
void kz_backend_enter(kz_context *context) {}
void kz_backend_leave(void) {}

void *kz_device_queue(kz_device *device) { return device->plain_queue; }

/* NVIDIA's driver says how wide its warps are. From Volta on, parts of one can also wait for each other. */
static int warp_threads(kz_device *device) {
  size_t size;
  check(clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, 0, NULL, &size), "describe a device");
  char extensions[size];
  ASK_DEVICE(device->id, CL_DEVICE_EXTENSIONS, extensions);
  if (!strstr(extensions, "cl_nv_device_attribute_query")) return 1;
  uint32_t warp, major;
  ASK_DEVICE(device->id, CL_DEVICE_WARP_SIZE_NV, warp);
  ASK_DEVICE(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
  return warp == 32 && major >= 7 ? 32 : 1;
}

static int32_t build(kz_device *device, cl_program program) {
  const kz_options *options = &device->context->options;
  uint64_t floats;
  ASK_DEVICE(device->id, CL_DEVICE_SINGLE_FP_CONFIG, floats);
  bool rounds_correctly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT && !device->context->program->is_written;
  char *flags = kz_format("-w -DKZ_WARP=%d%s%s", warp_threads(device),
                          rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                          kz_is_watched(device->context) ? " -nv-line-info" : " -DKZ_UNWATCHED");
  for (int i = 0; i < options->compiler_option_count; i++) {
    char *shorter = flags;
    flags = kz_format("%s %s", shorter, options->compiler_options[i]);
    free(shorter);
  }
  kz_own(device->context, flags, free);
  kz_own(device->context, program, KZ_RELEASER(clReleaseProgram));
  int32_t status = clBuildProgram(program, 1, &device->id, flags, NULL, NULL);
  if (status == CL_INVALID_BUILD_OPTIONS) kz_die("The OpenCL compiler does not accept the options \"%s\".", flags);
  return status;
}

void kz_device_compile(kz_device *device, kz_module *module, kz_bytes source) {
  int32_t status;
  cl_program program = clCreateProgramWithSource(device->opencl, 1, (const char **)&source.data, &source.size, &status);
  check(status, "take the kernels' source");
  module->handle = (status = build(device, program)) ? NULL : program;
  if (module->handle) return;
  size_t size = 0;
  clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = kz_owned(device->context, size + 1, 1);
  clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  kz_die("The OpenCL compiler rejected the kernels (error %d):\n%s", status, log);
}

bool kz_device_load(kz_device *device, kz_module *module) {
  int32_t status;
  const size_t *size = &module->code.binary.size;
  const unsigned char *binary = (unsigned char *)module->code.binary.data;
  cl_program program = clCreateProgramWithBinary(device->opencl, 1, &device->id, size, &binary, NULL, &status);
  if (status || build(device, program)) return false;
  module->handle = program;
  return true;
}

kz_code kz_device_code(kz_device *device, kz_module *module) {
  kz_bytes *binary = &module->code.binary;
  if (!binary->data) {
    const char *action = "give the program's binary";
    check(clGetProgramInfo(module->handle, CL_PROGRAM_BINARY_SIZES, sizeof binary->size, &binary->size, NULL), action);
    binary->data = kz_owned(device->context, binary->size + 1, 1);
    check(clGetProgramInfo(module->handle, CL_PROGRAM_BINARIES, sizeof binary->data, &binary->data, NULL), action);
  }
  return module->code;
}

static int64_t ask_kernel(kz_device *device, int kernel, uint32_t what) {
  uint64_t answer;
  check(clGetKernelWorkGroupInfo(device->kernels[kernel], device->id, what, sizeof answer, &answer, NULL),
        "describe a kernel");
  return answer;
}

static cl_kernel kernel_named(kz_device *device, kz_module *module, const char *name) {
  int32_t status;
  cl_kernel kernel = clCreateKernel(module->handle, name, &status);
  if (status == CL_INVALID_KERNEL_NAME) return NULL;
  check(status, "create a kernel");
  return kz_own(device->context, kernel, KZ_RELEASER(clReleaseKernel));
}

bool kz_device_find_kernel(kz_device *device, kz_module *module, int kernel) {
  if (kernel == kz_own_kernels(device->context)) return (device->mark = kernel_named(device, module, "kz_mark"));
  device->kernels[kernel] = kernel_named(device, module, device->context->program->kernels[kernel].name);
  if (!device->kernels[kernel]) return false;
  uint32_t *count = &device->parameter_counts[kernel];
  check(clGetKernelInfo(device->kernels[kernel], CL_KERNEL_NUM_ARGS, sizeof *count, count, NULL), "describe a kernel");
  device->is_first_launch = device->context->description.kind == KZ_CPU;
  /* Asked now, as the answer includes run-time sized local memory once that is set. */
  device->resources[kernel].static_shared_bytes = ask_kernel(device, kernel, CL_KERNEL_LOCAL_MEM_SIZE);
  device->resources[kernel].private_bytes = ask_kernel(device, kernel, CL_KERNEL_PRIVATE_MEM_SIZE);
  return true;
}

static void unmap_staging(void *closing) {
  kz_device *device = closing;
  clEnqueueUnmapMemObject(device->plain_queue, device->staging, device->context->backend->staging, 0, NULL, NULL);
  clFinish(device->plain_queue);
}

static void *pinned_memory(kz_device *device, size_t bytes) {
  int32_t status;
  cl_mem buffer = clCreateBuffer(device->opencl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
  check(status, "allocate host memory");
  device->staging = kz_own(device->context, buffer, KZ_RELEASER(clReleaseMemObject));
  void *memory =
    clEnqueueMapBuffer(device->queue, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &status);
  check(status, "map host memory");
  kz_own(device->context, device, unmap_staging);
  return memory;
}

void *kz_device_prepare(kz_device *device) {
  int64_t threads, shared_bytes;
  ASK_DEVICE(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, threads);
  /* Generated blocks have one dimension, whose own limit may be lower than that of a whole block. */
  uint32_t dimensions;
  ASK_DEVICE(device->id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, dimensions);
  size_t widths[dimensions];
  ASK_DEVICE(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, widths);
  threads = kz_min(threads, widths[0]);
  ASK_DEVICE(device->id, CL_DEVICE_LOCAL_MEM_SIZE, shared_bytes);
  kz_set_block_limits(device->context, threads, shared_bytes, warp_threads(device));
  return pinned_memory(device, KZ_STAGING_BYTES);
}

kz_resources kz_device_resources(kz_device *device, int kernel) { return device->resources[kernel]; }

/* ---- Memory. A CPU device is given ours, which has huge pages and cannot fail later. ---- */

bool kz_backend_allocate(kz_context *context, kz_block *block) {
  void *contents = NULL;
  block->host_memory = NULL;
  if (context->description.kind == KZ_CPU && !(contents = kz_host_allocate(block->capacity, &block->host_memory)))
    return false;
  int32_t status;
  uint64_t flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_USE_HOST_PTR : 0);
  block->buffer.data = clCreateBuffer(context->backend->device->opencl, flags, block->capacity, contents, &status);
  if (!status) return true;
  free(block->host_memory);
  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_RESOURCES && status != CL_OUT_OF_HOST_MEMORY &&
      status != CL_INVALID_BUFFER_SIZE)
    check(status, "allocate a buffer");
  return false;
}

void kz_backend_free(kz_context *context, kz_block *block) {
  check(clReleaseMemObject(block->buffer.data), "free a buffer");
  free(block->host_memory);
}

/* ---- Work ---- */

void kz_device_wait(kz_device *device) {
  check(clFinish(device->queue), "finish its work");
  device->queued = 0;
  if (device->awaited) device->awaited->seen_at = kz_now();
  device->awaited = NULL;
}

/* Nothing is held back. */
void kz_device_flush(kz_device *device) {}

static bool has_stamps(kz_device *device) { return device->context->measurement == KZ_TIMELINE && device->mark; }

/* Counts a command, and gives the place for its event. `method` times it where there are stamps. */
static cl_event *event_for(kz_device *device, int timer, int method) {
  if (++device->queued > MOST_QUEUED) kz_device_wait(device);
  if (timer == KZ_NO_TIMER) return NULL;
  stopwatch *watch = &device->timers[timer];
  if (!has_stamps(device)) return watch->method = BY_EVENT, &watch->event;
  *watch = (stopwatch){method, .number = device->stamped++};
  if (method == BY_HOST) device->awaited = watch;
  return NULL;
}

static void set_buffer(cl_kernel kernel, int position, const kz_buffer *buffer) {
  check(clSetKernelArg(kernel, position, sizeof(cl_mem), buffer ? &buffer->data : NULL), "pass a buffer to a kernel");
}

static void set_bytes(cl_kernel kernel, int position, size_t bytes, const void *value) {
  check(clSetKernelArg(kernel, position, bytes, value), "pass an argument to a kernel");
}

static int32_t column_of(int timer) { return timer / KZ_STAMP_COLUMNS * TABLE_STAMPS + timer % KZ_STAMP_COLUMNS; }

/* A kernel's last two arguments. */
static void set_stamps(kz_device *device, cl_kernel kernel, int position, int timer) {
  int32_t column = timer != KZ_NO_TIMER && has_stamps(device) ? column_of(timer) : -1;
  set_bytes(kernel, position, sizeof(cl_mem), &device->stamps);
  set_bytes(kernel, position + 1, sizeof column, &column);
}

/* Follows a command that cannot read the clock itself. */
static void mark_end(kz_device *device, int timer) {
  if (timer == KZ_NO_TIMER || !has_stamps(device)) return;
  size_t one = 1;
  set_stamps(device, device->mark, 0, timer);
  check(clEnqueueNDRangeKernel(device->queue, device->mark, 1, NULL, &one, &one, 0, NULL, NULL), "time a command");
}

static cl_command_queue timing_queue(kz_device *device) {
  if (!device->timing_queue) device->timing_queue = new_queue(device, CL_QUEUE_PROFILING_ENABLE);
  return device->timing_queue;
}

static int64_t timestamp(cl_event event, uint32_t which) {
  int64_t time;
  check(clGetEventProfilingInfo(event, which, sizeof time, &time, NULL), "time a command");
  return time;
}

/* A driver for CPUs finishes compiling a kernel at its first launch, before that starts. The device is then idle. */
static int32_t enqueue(kz_device *device, int kernel, int rank, const size_t *global, const size_t *local, cl_event *timer) {
  cl_kernel handle = device->kernels[kernel];
  if (!device->is_first_launch) return clEnqueueNDRangeKernel(device->queue, handle, rank, NULL, global, local, 0, NULL, timer);
  device->is_first_launch = false;
  kz_event delay = {KZ_EVENT_DEVICE_COMPILE, .reference = kernel, .start = kz_now()};
  cl_event command;
  int32_t status = clEnqueueNDRangeKernel(timing_queue(device), handle, rank, NULL, global, local, 0, NULL, &command);
  if (status) return status;
  check(clWaitForEvents(1, &command), "finish a command");
  int64_t running = timestamp(command, CL_PROFILING_COMMAND_END) - timestamp(command, CL_PROFILING_COMMAND_START);
  delay.end = kz_max(kz_now() - running, delay.start);
  kz_record_compilation(device->context, delay);
  if (timer) *timer = command;
  else clReleaseEvent(command);
  return 0;
}

void kz_device_launch(kz_device *device, const kz_launch_request *launch, int timer) {
  const kz_kernel *description = &device->context->program->kernels[launch->kernel];
  cl_kernel kernel = device->kernels[launch->kernel];
  int position = 0;
  if (launch->failure) {
    set_buffer(kernel, position++, launch->failure);
    set_bytes(kernel, position++, sizeof launch->number, &launch->number);
  }
  const kz_argument *argument = launch->arguments;
  for (const char *letter = description->parameters; *letter; letter++, argument++) {
    if (*letter == 'b') set_buffer(kernel, position++, argument->buffer);
    else set_bytes(kernel, position++, *letter - '0', argument);
  }
  if (description->uses_shared) set_bytes(kernel, position++, kz_max(launch->shared_bytes, 16), NULL);
  /* Those of C++ AMP have no stopwatch. */
  if (position < device->parameter_counts[launch->kernel]) set_stamps(device, kernel, position, timer);
  size_t local = launch->threads, global = launch->blocks * local;
  int32_t status = enqueue(device, launch->kernel, 1, &global, &local, event_for(device, timer, BY_STAMPS));
  if (!status) return;
  int most = ask_kernel(device, launch->kernel, CL_KERNEL_WORK_GROUP_SIZE);
  if (launch->threads > most)
    kz_die("This device runs %s with at most %d threads in a block. Pass --default-group-size=%d.", description->name,
           most, most);
  check(status, kz_own(device->context, kz_format("launch %s", description->name), free));
}

/* A driver may run larger blocks than it promises for a kernel, so that figure only explains a refusal. */
void kz_device_launch_shaped(kz_device *device, const kz_shaped_launch *launch, int timer) {
  int64_t most_threads, most_shared_bytes;
  ASK_DEVICE(device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, most_threads);
  ASK_DEVICE(device->id, CL_DEVICE_LOCAL_MEM_SIZE, most_shared_bytes);
  kz_check_launch(device->context, launch, most_threads, most_shared_bytes);
  for (int i = 0; i < launch->argument_count; i++) {
    const kz_written_argument *argument = &launch->arguments[i];
    if (argument->buffer) set_buffer(device->kernels[launch->kernel], i, argument->buffer);
    else set_bytes(device->kernels[launch->kernel], i, argument->bytes, argument->value);
  }
  size_t global[3], local[3];
  for (int i = 0; i < 3; i++) global[i] = launch->blocks[i] * kz_max(launch->threads[i], 1), local[i] = launch->threads[i];
  int32_t status =
    enqueue(device, launch->kernel, launch->dimensions, global, local[0] ? local : NULL, event_for(device, timer, BY_EVENT));
  if (!status) return;
  kz_check_launch(device->context, launch, ask_kernel(device, launch->kernel, CL_KERNEL_WORK_GROUP_SIZE), most_shared_bytes);
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
    kz_die("Bad launch: %s cannot run this kernel in blocks of %zu by %zu by %zu threads.",
           device->context->description.name, local[0], local[1], local[2]);
  check(status, "launch the kernel");
}

void kz_device_write(kz_device *device, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int timer) {
  cl_event *event = event_for(device, timer, BY_MARK);
  check(clEnqueueWriteBuffer(device->queue, to->data, false, offset, bytes, from, 0, NULL, event), "write to a buffer");
  mark_end(device, timer);
}

/* The host always waits for a read, and so sees it end. */
void kz_device_read(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int timer) {
  cl_event *event = event_for(device, timer, BY_HOST);
  check(clEnqueueReadBuffer(device->queue, from->data, false, offset, bytes, to, 0, NULL, event), "read a buffer");
}

void kz_device_copy(kz_device *device, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
                    int64_t bytes, int timer) {
  cl_event *event = event_for(device, timer, BY_MARK);
  check(clEnqueueCopyBuffer(device->queue, from->data, to->data, from_offset, to_offset, bytes, 0, NULL, event),
        "copy a buffer");
  mark_end(device, timer);
}

void kz_device_zero(kz_device *device, kz_buffer *buffer, int64_t bytes, int timer) {
  static const int32_t zero = 0;
  cl_event *event = event_for(device, timer, BY_MARK);
  check(clEnqueueFillBuffer(device->queue, buffer->data, &zero, sizeof zero, 0, bytes, 0, NULL, event),
        "fill a buffer");
  mark_end(device, timer);
}

/* OpenCL promises that a kernel's writes reach the host only through a command. */
bool kz_device_fetch(kz_device *device, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int32_t *failed,
                     int timer) {
  return false;
}

/* ---- Timing ---- */

/* Moves all the stamps to the host. The device is then idle, which suits a comparison of the clocks. */
static void collect_stamps(kz_device *device) {
  kz_device_wait(device);
  mark_end(device, KZ_TIMERS);
  kz_device_wait(device);
  int64_t seen_at = kz_now();
  check(clEnqueueReadBuffer(device->queue, device->stamps, true, 0, STAMP_BYTES, device->collected_stamps, 0, NULL, NULL),
        "read its times");
  kz_compare_clocks(&device->clocks, seen_at, device->collected_stamps[column_of(KZ_TIMERS)]);
  device->collected = device->stamped;
  kz_device_zero(device, &(kz_buffer){.data = device->stamps}, STAMP_BYTES, KZ_NO_TIMER);
}

static void start_stamping(kz_device *device) {
  enum { COMPARISONS = 3 };
  int32_t status;
  device->collected_stamps = kz_owned(device->context, STAMP_BYTES, 1);
  cl_mem stamps = clCreateBuffer(device->opencl, CL_MEM_READ_WRITE, STAMP_BYTES, NULL, &status);
  check(status, "time its kernels");
  device->stamps = kz_own(device->context, stamps, KZ_RELEASER(clReleaseMemObject));
  for (int i = 0; i < COMPARISONS; i++) collect_stamps(device);
}

void kz_device_measure(kz_device *device) {
  device->queue = kz_is_tracing(device->context) && !has_stamps(device) ? timing_queue(device) : device->plain_queue;
  if (has_stamps(device) && !device->stamps) start_stamping(device);
}

/* A transfer starts when it is queued and the device is free. An edited kernel may have no stopwatch. */
static void read_stamps(kz_device *device, int timer, kz_event *event) {
  const stopwatch *watch = &device->timers[timer];
  if (watch->number >= device->collected) collect_stamps(device);
  const int64_t *column = device->collected_stamps + column_of(timer);
  int64_t latest = 0, to_host = device->clocks.to_host;
  for (int row = 0; row < KZ_STAMP_ROWS; row++) latest = kz_max(latest, column[KZ_STAMP_COLUMNS * row]);
  event->start = watch->method == BY_STAMPS && *column ? *column + to_host : kz_max(event->start, device->last_end);
  device->last_end = event->end = kz_max(event->start, *column ? latest + to_host : watch->seen_at);
}

void kz_device_read_timer(kz_device *device, int timer, kz_event *event) {
  if (device->timers[timer].method != BY_EVENT) return read_stamps(device, timer, event);
  cl_event command = device->timers[timer].event;
  check(clWaitForEvents(1, &command), "finish a command");
  int64_t to_host_clock = event->start - timestamp(command, CL_PROFILING_COMMAND_QUEUED);
  event->start = timestamp(command, CL_PROFILING_COMMAND_START) + to_host_clock;
  event->end = timestamp(command, CL_PROFILING_COMMAND_END) + to_host_clock;
  clReleaseEvent(command);
}
