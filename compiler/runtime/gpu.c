/* The CUDA and OpenCL back ends, above the driver: staging, failure, waits and timing. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backlog.h"

typedef struct kz_backend_state state;

static int64_t failure_bytes(kz_context *context) { return 8 * (2 + context->program->most_failure_arguments); }

static void free_failure(void *context) { kz_backend_free(context, &((kz_context *)context)->backend->failure); }

/* Only CUDA has it, and the option for it. */
__attribute__((weak)) void kz_compile_for_elsewhere(kz_bytes source, const kz_options *options);

void kz_backend_open(kz_context *context) {
  kz_bytes source = kz_kernel_source(context);
  if (context->options.compile_for) kz_compile_for_elsewhere(source, &context->options);
  int64_t start = kz_now();
  kz_choose_device(context);
  state *gpu = context->backend = kz_owned(context, 1, sizeof *gpu);
  gpu->source = source;
  gpu->device = kz_device_open(context);
  kz_record_span(context, KZ_EVENT_START_UP, start, 0, 0);

  start = kz_now();
  const char *forced = getenv("KENAZ_GPU_SHAPES");
  context->limits[KZ_COOPERATIVE] = context->description.kind == KZ_GPU || (forced && !strcmp(forced, "1"));
  context->limits[KZ_COMPUTE_UNITS] = context->description.compute_units;
  kz_prepare_kernels(context);
  gpu->staging = kz_device_prepare(gpu->device);
  gpu->failure.capacity = failure_bytes(context);
  if (!kz_backend_allocate(context, &gpu->failure)) kz_die("Out of memory on %s.", context->description.name);
  kz_own(context, context, free_failure);
  /* Kernels that come without source never look at it, and theirs may be an OpenCL 1.1 device, which cannot fill. */
  if (source.size > 0) kz_device_zero(gpu->device, &gpu->failure.buffer, gpu->failure.capacity, KZ_NO_TIMER);
  gpu->is_busy = true;
  kz_record_span(context, KZ_EVENT_DEVICE_COMPILE, start, -1, 0);
}

/* ---- Timing ---- */

static void record_oldest_timing(kz_context *context) {
  state *gpu = context->backend;
  int timer = gpu->recorded % KZ_TIMERS;
  kz_event event = gpu->timings[timer];
  int64_t queued_at = event.start, earliest = kz_max(queued_at, gpu->last_end);
  kz_device_read_timer(gpu->device, timer, &event);
  gpu->recorded++;
  /* The two clocks agree only roughly, but work cannot start before it is queued, nor overlap in one queue. */
  int64_t shift = kz_max(earliest - event.start, 0);
  event.start += shift;
  gpu->last_end = event.end += shift;
  if (event.kind == KZ_EVENT_LAUNCH) event.address = kz_max(event.start - queued_at, 1);
  kz_record(context, event);
}

static void record_timings(kz_context *context) {
  while (context->backend->recorded < context->backend->timed) record_oldest_timing(context);
}

/* Reading times delays the host, so a timeline does it seldom, and only when the device has finished. */
static void record_stale_timings(kz_context *context, int64_t now) {
  state *gpu = context->backend;
  if (gpu->recorded == gpu->timed || now - gpu->timings[gpu->recorded % KZ_TIMERS].start < KZ_FLUSH_INTERVAL) return;
  record_timings(context);
}

/* The driver may be what crashed, so it is not asked for times. */
void kz_backend_record_unfinished(kz_context *context) {
  state *gpu = context->backend;
  for (; gpu->recorded < gpu->timed; gpu->recorded++) {
    kz_event event = gpu->timings[gpu->recorded % KZ_TIMERS];
    event.start = event.end = kz_max(event.start, gpu->last_end);
    kz_record_unfinished(event);
  }
  gpu->wait.end = kz_now();
  if (gpu->wait.start) kz_record_unfinished(gpu->wait);
}

static int start_timer(kz_context *context, kz_event event) {
  state *gpu = context->backend;
  if (gpu->timed - gpu->recorded == KZ_TIMERS) record_oldest_timing(context);
  int timer = gpu->timed % KZ_TIMERS;
  event.queue = KZ_DEVICE_QUEUE;
  event.start = kz_now();
  gpu->timings[timer] = event;
  gpu->timed++;
  return timer;
}

static int transfer_timer(kz_context *context, kz_event_kind kind, kz_buffer *buffer, int64_t bytes, int site) {
  if (!kz_is_tracing(context)) return KZ_NO_TIMER;
  return start_timer(context, (kz_event){kind, .reference = site, .bytes = bytes, .address = (uintptr_t)buffer->data});
}

/* Follows each operation that is queued. */
static void queued(kz_context *context) {
  context->backend->is_busy = true;
  if (context->measurement == KZ_SYNCHRONOUS) record_oldest_timing(context);
}

void kz_backend_measure(kz_context *context, kz_measurement measurement) {
  state *gpu = context->backend;
  kz_catch_up(context);
  record_timings(context);
  if (context->measurement == measurement) return;
  context->measurement = measurement;
  kz_device_measure(gpu->device);
}

/* ---- Waiting ---- */

/* Clears the record, so that the next entry point can run. */
static _Noreturn void report_kernel_failure(kz_context *context) {
  state *gpu = context->backend;
  kz_device_read(gpu->device, gpu->staging, &gpu->failure.buffer, 0, failure_bytes(context), KZ_NO_TIMER);
  kz_device_zero(gpu->device, &gpu->failure.buffer, gpu->failure.capacity, KZ_NO_TIMER);
  kz_device_wait(gpu->device);
  const int64_t *failure = (int64_t *)gpu->staging;
  kz_report_failure(context, failure[1], failure + 2);
}

/* The last bytes of the staging memory receive the failure flag. */
enum { STAGING_ROOM = KZ_STAGING_BYTES - 64 };

/* Reads bytes, if any, and learns of a failure, in one wait. Reading may overwrite staged writes, as it comes later. */
static void settle(kz_context *context, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int site) {
  state *gpu = context->backend;
  kz_catch_up(context);
  int32_t *failed = (int32_t *)(gpu->staging + STAGING_ROOM);
  *failed = 0;
  bool is_tracing = kz_is_tracing(context);
  if (is_tracing) gpu->wait = (kz_event){KZ_EVENT_WAIT, .reference = site, .start = kz_now()};
  int timer = bytes > 0 ? transfer_timer(context, KZ_EVENT_COPY_TO_HOST, from, bytes, site) : KZ_NO_TIMER;
  if (context->measurement == KZ_SYNCHRONOUS || !kz_device_fetch(gpu->device, to, from, offset, bytes, failed, timer)) {
    bool is_staged = bytes <= STAGING_ROOM;
    if (bytes > 0) {
      kz_device_read(gpu->device, is_staged ? gpu->staging : to, from, offset, bytes, timer);
      queued(context);
    }
    if (gpu->may_have_failed) kz_device_read(gpu->device, failed, &gpu->failure.buffer, 0, sizeof *failed, KZ_NO_TIMER);
    kz_device_wait(gpu->device);
    if (bytes > 0 && is_staged) memcpy(to, gpu->staging, bytes);
  }
  if (is_tracing) {
    gpu->wait.end = kz_now();
    kz_record(context, gpu->wait);
    gpu->wait.start = 0;
    record_stale_timings(context, gpu->wait.end);
  }
  gpu->is_busy = gpu->may_have_failed = false;
  gpu->staged = gpu->launch = 0;
  if (*failed) report_kernel_failure(context);
}

void kz_backend_flush(kz_context *context) {
  kz_catch_up(context);
  kz_device_flush(context->backend->device);
}

void kz_backend_finish(kz_context *context) {
  if (context->backend->is_busy) settle(context, NULL, NULL, 0, 0, KZ_NO_SITE);
}

/* ---- Work ---- */

void kz_read(kz_context *context, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int site) {
  if (bytes > 0) settle(context, to, from, offset, bytes, site);
}

/* A driver moves a large array sooner by itself, as it fills its own buffers while it empties them. */
void kz_write(kz_context *context, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int site) {
  if (bytes <= 0) return;
  state *gpu = context->backend;
  kz_catch_up(context);
  bool is_staged = bytes <= STAGING_ROOM;
  if (is_staged) {
    if (gpu->staged + bytes > STAGING_ROOM) settle(context, NULL, NULL, 0, 0, site);
    from = memcpy(gpu->staging + gpu->staged, from, bytes);
    gpu->staged += (bytes + 15) & -16;
  }
  int timer = transfer_timer(context, KZ_EVENT_COPY_TO_DEVICE, to, bytes, site);
  kz_device_write(gpu->device, to, offset, from, bytes, timer);
  queued(context);
  if (!is_staged) settle(context, NULL, NULL, 0, 0, site);
}

void kz_copy(kz_context *context, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
             int64_t bytes, int site) {
  if (bytes <= 0 || (to == from && to_offset == from_offset)) return;
  if (to == from && llabs(to_offset - from_offset) < bytes) {
    /* Neither driver copies between ranges that overlap. */
    kz_buffer *between = NULL;
    kz_replace(context, &between, bytes, site);
    kz_copy(context, between, 0, from, from_offset, bytes, site);
    kz_copy(context, to, to_offset, between, 0, bytes, site);
    kz_release(context, &between);
    return;
  }
  if (kz_defer_copy(context, to, to_offset, from, from_offset, bytes, site)) return;
  int timer = transfer_timer(context, KZ_EVENT_COPY_ON_DEVICE, to, bytes, site);
  kz_device_copy(context->backend->device, to, to_offset, from, from_offset, bytes, timer);
  queued(context);
}

void kz_zero(kz_context *context, kz_buffer *buffer, int site) {
  if (buffer->bytes == 0 || kz_defer_zero(context, buffer, site)) return;
  int timer = transfer_timer(context, KZ_EVENT_FILL, buffer, buffer->bytes, site);
  kz_device_zero(context->backend->device, buffer, (buffer->bytes + 3) & -4, timer);
  queued(context);
}

void kz_launch(kz_context *context, int kernel, int64_t blocks, int64_t threads, int64_t shared_bytes,
               const kz_argument *arguments) {
  if (blocks <= 0) return;
  state *gpu = context->backend;
  const kz_kernel *description = &context->program->kernels[kernel];
  if (blocks > INT32_MAX) {
    kz_backend_finish(context);
    kz_die("Kernel %s needs %" PRId64 " blocks, and a launch has at most %d.", description->name, blocks, INT32_MAX);
  }
  const kz_slot *slot = &gpu->slots[kernel];
  kz_launch_request launch = {kernel, blocks, threads, shared_bytes, arguments};
  if ((!slot->is_ready || gpu->deferred) && kz_defer_launch(context, &launch)) return;
  if (!slot->is_ready || !kz_assumptions_hold(&slot->assumptions, description, arguments)) {
    record_timings(context); /* Compiling waits for the device in any case. */
    kz_require_kernel(context, kernel, arguments);
  }
  if (description->safety != KZ_IGNORES_FAILURE) {
    launch.failure = &gpu->failure.buffer;
    launch.number = gpu->launch = gpu->launch % 2 + 1;
    gpu->may_have_failed |= description->safety == KZ_CAN_FAIL;
  }
  int timer = KZ_NO_TIMER;
  if (kz_is_tracing(context))
    timer = start_timer(context, (kz_event){KZ_EVENT_LAUNCH, .reference = kernel, .bytes = shared_bytes,
                                            .blocks = {blocks, 1, 1}, .threads = {threads, 1, 1}});
  kz_device_launch(gpu->device, &launch, timer);
  queued(context);
}

void kz_check_launch(kz_context *context, const kz_shaped_launch *launch, int64_t most_threads, int64_t most_shared_bytes) {
  const char *device = context->description.name;
  int64_t threads = launch->threads[0] * launch->threads[1] * launch->threads[2];
  int64_t shared_bytes = launch->shared_bytes + kz_device_resources(context->backend->device, launch->kernel).static_shared_bytes;
  if (threads > most_threads)
    kz_die("Bad launch: a block has %" PRId64 " threads, and this kernel can have %" PRId64 " on %s.", threads,
           most_threads, device);
  if (shared_bytes > most_shared_bytes)
    kz_die("Bad launch: a block needs %" PRId64 " bytes of shared memory, and can have %" PRId64 " on %s.",
           shared_bytes, most_shared_bytes, device);
}

void kz_launch_shaped(kz_context *context, const kz_shaped_launch *launch) {
  kz_catch_up(context);
  if (!context->backend->slots[launch->kernel].is_ready) kz_require_kernel(context, launch->kernel, NULL);
  kz_event event = {KZ_EVENT_LAUNCH, .reference = launch->kernel, .bytes = launch->shared_bytes};
  for (int i = 0; i < 3; i++) event.blocks[i] = launch->blocks[i], event.threads[i] = launch->threads[i];
  int timer = kz_is_tracing(context) ? start_timer(context, event) : KZ_NO_TIMER;
  kz_device_launch_shaped(context->backend->device, launch, timer);
  queued(context);
}
