/* The C and multicore back ends: buffers are in host memory, and kernels are loops in the generated code. */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct kz_backend_state {
  int64_t kernel_started; /* 0 outside a traced kernel. */
  int kernel;
};

int kz_backend_devices(const kz_options *options, kz_device_description **devices) {
  int threads = kz_thread_count(options);
  kz_device_description *host = *devices = kz_zeroed(1, sizeof *host);
  *host = (kz_device_description){"CPU", .kind = KZ_CPU, .memory_bytes = kz_host_memory_bytes()};
  host->compute_units = threads;
  FILE *file = fopen("/proc/cpuinfo", "r");
  if (!file) return 1;
  char line[512];
  while (fgets(line, sizeof line, file) && sscanf(line, "model name : %255[^\n]", host->name) != 1) continue;
  fclose(file);
  return 1;
}

static void deepen_stack(void) {
  const rlim_t wanted = KZ_STACK_BYTES;
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) || stack.rlim_cur >= wanted) return;
  stack.rlim_cur = stack.rlim_max < wanted ? stack.rlim_max : wanted;
  setrlimit(RLIMIT_STACK, &stack);
}

void kz_backend_open(kz_context *context) {
  int64_t start = kz_now();
  kz_choose_device(context);
  if (context->options.owns_process) deepen_stack();
  context->backend = kz_owned(context, 1, sizeof *context->backend);
  context->limits[KZ_COMPUTE_UNITS] = context->description.compute_units;
  context->limits[KZ_BLOCK_THREADS] = 1;
  kz_start_threads(context);
  kz_record_span(context, KZ_EVENT_START_UP, start, 0, 0);
}

bool kz_backend_allocate(kz_context *context, kz_block *block) {
  return (block->buffer.data = kz_host_allocate(block->capacity, &block->host_memory)) != NULL;
}

void kz_backend_free(kz_context *context, kz_block *block) { free(block->host_memory); }

void kz_backend_record_unfinished(kz_context *context) {
  struct kz_backend_state *host = context->backend;
  if (!host->kernel_started) return;
  kz_record_unfinished((kz_event){KZ_EVENT_LAUNCH, .reference = host->kernel, host->kernel_started, kz_now()});
  host->kernel_started = 0;
}

void kz_backend_measure(kz_context *context, kz_measurement measurement) {
  context->measurement = measurement;
  if (!context->is_worker) kz_backend_record_unfinished(context); /* A failure may have cut a kernel short. */
}

/* Nothing is ever queued, and nothing is compiled at run time. */
void kz_backend_finish(kz_context *context) {}
void kz_backend_keep_code(kz_context *context) {}
void kz_backend_enter(kz_context *context) {}
void kz_backend_leave(void) {}
void kz_backend_flush(kz_context *context) {}

void kz_begin_kernel(kz_context *context, int kernel) {
  if (!kz_is_tracing(context)) return;
  context->backend->kernel = kernel;
  context->backend->kernel_started = kz_now();
}

void kz_record_work(kz_context *context, int thread, int64_t start, int64_t end) {
  kz_record(context, (kz_event){KZ_EVENT_WORK, .queue = 1 + thread, context->backend->kernel, start, end});
}

void kz_end_kernel(kz_context *context, int kernel) {
  if (!kz_is_tracing(context)) return;
  kz_record_span(context, KZ_EVENT_LAUNCH, context->backend->kernel_started, kernel, 0);
  context->backend->kernel_started = 0;
}

void kz_read(kz_context *context, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int site) {
  if (bytes > 0) memcpy(to, (char *)from->data + offset, bytes);
}

void kz_write(kz_context *context, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int site) {
  if (bytes > 0) memcpy((char *)to->data + offset, from, bytes);
}

/* The time, if an operation that starts now is to be recorded, or 0. What a kernel does is part of that kernel. */
static int64_t start_timing(kz_context *context) {
  return kz_is_tracing(context) && !context->backend->kernel_started ? kz_now() : 0;
}

void kz_copy(kz_context *context, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
             int64_t bytes, int site) {
  if (bytes <= 0) return;
  int64_t start = start_timing(context);
  memmove((char *)to->data + to_offset, (char *)from->data + from_offset, bytes);
  if (start) kz_record_span(context, KZ_EVENT_COPY_ON_DEVICE, start, site, bytes);
}

void kz_zero(kz_context *context, kz_buffer *buffer, int site) {
  int64_t start = start_timing(context);
  memset(buffer->data, 0, buffer->bytes);
  if (start) kz_record_span(context, KZ_EVENT_FILL, start, site, buffer->bytes);
}
