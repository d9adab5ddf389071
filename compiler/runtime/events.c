#include "events.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

_Static_assert(sizeof(kz_event) == 64, "The format fixes an event's size.");

enum { FORMAT_VERSION = 1 };
static const uint64_t stream_magic = 0x5a414e454b; /* "KENAZ" */

static struct {
  int descriptor;
  size_t used;
  int64_t flushed_at;
  kz_context *repeating;
  volatile sig_atomic_t is_writing, put_off_signal;
  char waiting[1 << 18];
} stream = {.descriptor = -1};

bool kz_has_event_stream(void) { return stream.descriptor >= 0; }

static void send(const void *data, size_t bytes) {
  if (kz_has_event_stream() && !kz_write_all(stream.descriptor, data, bytes)) stream.descriptor = -1;
}

static void flush(void) {
  send(stream.waiting, stream.used);
  stream.used = 0;
  stream.flushed_at = kz_now();
}

static inline void append_bytes(const void *data, size_t bytes) {
  if (stream.used + bytes > sizeof stream.waiting) flush();
  if (bytes > sizeof stream.waiting) return send(data, bytes);
  memcpy(stream.waiting + stream.used, data, bytes);
  stream.used += bytes;
}

static inline void set_writing(bool is_writing) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  stream.is_writing = is_writing;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (!is_writing && stream.put_off_signal) kz_end_events(stream.put_off_signal);
}

static void append(kz_event event, const void *payload) {
  set_writing(true);
  append_bytes(&event, sizeof event);
  if (event.payload_bytes) append_bytes(payload, event.payload_bytes);
  if (event.end - stream.flushed_at > KZ_FLUSH_INTERVAL) flush();
  set_writing(false);
}

void kz_flush_events(void) {
  set_writing(true);
  flush();
  set_writing(false);
}

void kz_record_unfinished(kz_event event) {
  event.detail = KZ_UNFINISHED;
  if (kz_has_event_stream()) append(event, NULL);
}

static void write_last_events(void) {
  kz_context *context = stream.repeating;
  stream.repeating = NULL;
  if (context) kz_backend_record_unfinished(context);
  kz_flush_events();
}

void kz_end_events(int signal) {
  stream.put_off_signal = stream.is_writing ? signal : 0;
  if (stream.is_writing) return;
  write_last_events();
  raise(signal);
}

void kz_open_events(void) {
  const char *chosen = getenv("KENAZ_EVENTS");
  if (!chosen) return;
  int descriptor = atoi(chosen);
  if (descriptor < 1 || fcntl(descriptor, F_SETFD, descriptor > 2 ? FD_CLOEXEC : 0))
    kz_die("KENAZ_EVENTS is \"%s\", which is not an open file descriptor.", chosen);
  kz_stream_events_to(descriptor);
}

void kz_stream_events_to(int descriptor) {
  stream.descriptor = descriptor;
  atexit(write_last_events);
  int64_t now = kz_now();
  append((kz_event){KZ_EVENT_STREAM, .reference = FORMAT_VERSION, .start = now, .end = now, .address = stream_magic},
         NULL);
}

void kz_record_payload(kz_event_kind kind, const void *payload, size_t bytes) {
  if (!kz_has_event_stream() || bytes == 0) return;
  int64_t now = kz_now();
  append((kz_event){kind, .start = now, .end = now, .payload_bytes = bytes}, payload);
}

void kz_note_sizes(kz_context *context, int kernel, int count, const int64_t *sizes) {
  if (context->measurement != KZ_SYNCHRONOUS || !kz_has_event_stream()) return;
  append((kz_event){KZ_EVENT_SIZES, .reference = kernel, .payload_bytes = count * sizeof *sizes}, sizes);
}

/* ---- The log ---- */

static const char *const descriptions[] = {
  [KZ_EVENT_START_UP] = "Opened the device",
  [KZ_EVENT_DEVICE_COMPILE] = "Prepared the device",
  [KZ_EVENT_INPUT] = "Read the input",
  [KZ_EVENT_OUTPUT] = "Printed the results",
  [KZ_EVENT_ALLOCATE] = "Allocated",
  [KZ_EVENT_REUSE] = "Allocated from the pool",
  [KZ_EVENT_FREE] = "Freed",
  [KZ_EVENT_RELEASE] = "Released from the pool",
  [KZ_EVENT_COPY_TO_DEVICE] = "Copied to the device",
  [KZ_EVENT_COPY_TO_HOST] = "Copied to the host",
  [KZ_EVENT_COPY_ON_DEVICE] = "Copied",
  [KZ_EVENT_FILL] = "Zeroed",
};

static void log_event(kz_context *context, kz_event event) {
  FILE *log = context->log;
  double microseconds = (event.end - event.start) / 1e3;
  if (event.kind == KZ_EVENT_LAUNCH) {
    fprintf(log, "Ran kernel %s", context->program->kernels[event.reference].name);
    if (event.blocks[0]) fprintf(log, " as %u blocks of %u threads", event.blocks[0], event.threads[0]);
    fprintf(log, " in %.1f us.\n", microseconds);
  } else if (event.kind == KZ_EVENT_DEVICE_COMPILE && event.reference >= 0) {
    const char *name = context->program->kernels[event.reference].name;
    if (microseconds >= 1000) fprintf(log, "Prepared kernel %s in %.1f ms.\n", name, microseconds / 1e3);
  } else if (event.kind == KZ_EVENT_END_REPETITION) {
    fprintf(log, "Finished a run in %.1f us, with at most %" PRId64 " bytes live.\n", microseconds, event.bytes);
  } else if (event.kind >= KZ_COUNT(descriptions) || !descriptions[event.kind]) {
    return;
  } else if (event.kind < KZ_EVENT_ALLOCATE) {
    fprintf(log, "%s in %.1f ms.\n", descriptions[event.kind], microseconds / 1e3);
  } else {
    const char *site = kz_site_name(context, event.reference);
    fprintf(log, "%s: %" PRId64 " bytes%s%s.\n", descriptions[event.kind], event.bytes, *site ? " for " : "", site);
  }
}

void kz_record(kz_context *context, kz_event event) {
  if (context->options.profiling && kz_is_tracing(context)) kz_add_to_report(context, event);
  if (kz_has_event_stream()) {
    if (event.kind == KZ_EVENT_BEGIN_REPETITION) stream.repeating = context;
    append(event, NULL);
    if (event.kind == KZ_EVENT_END_REPETITION) stream.repeating = NULL;
  }
  if (event.kind == KZ_EVENT_LAUNCH) {
    context->kernel_totals[event.reference].runs++;
    context->kernel_totals[event.reference].nanoseconds += event.end - event.start;
  }
  if (event.kind < KZ_EVENT_LAUNCH ? context->options.logging : context->options.debugging) log_event(context, event);
}

void kz_record_span(kz_context *context, kz_event_kind kind, int64_t start, int reference, int64_t bytes) {
  kz_record(context, (kz_event){kind, .reference = reference, .start = start, .end = kz_now(), .bytes = bytes});
}

static int by_time_descending(const void *a, const void *b) {
  int64_t x = (*(kz_kernel_total *const *)a)->nanoseconds, y = (*(kz_kernel_total *const *)b)->nanoseconds;
  return (x < y) - (x > y);
}

void kz_print_kernel_totals(kz_context *context) {
  const kz_program *program = context->program;
  kz_kernel_total **rows = kz_zeroed(program->kernel_count, sizeof *rows);
  int count = 0, width = strlen("Kernel");
  for (int i = 0; i < program->kernel_count; i++) {
    if (context->kernel_totals[i].runs == 0) continue;
    rows[count++] = &context->kernel_totals[i];
    width = kz_max(width, strlen(program->kernels[i].name));
  }
  qsort(rows, count, sizeof *rows, by_time_descending);
  fprintf(stderr, "\n%-*s %10s %14s %14s\n", width, "Kernel", "Runs", "Total (us)", "Average (us)");
  for (int i = 0; i < count; i++) {
    const char *name = program->kernels[rows[i] - context->kernel_totals].name;
    double total = rows[i]->nanoseconds / 1e3;
    fprintf(stderr, "%-*s %10" PRId64 " %14.1f %14.1f\n", width, name, rows[i]->runs, total, total / rows[i]->runs);
  }
  free(rows);
}
