/* Records what a run does, for the profiler and for -D and -L. `docs/events.md` describes the format. */
#ifndef KENAZ_EVENTS_H
#define KENAZ_EVENTS_H

#include "kenaz.h"

/* The numbers match `native/events.ts`. */
typedef enum {
  KZ_EVENT_STREAM, KZ_EVENT_START_UP, KZ_EVENT_DEVICE_COMPILE, KZ_EVENT_INPUT, KZ_EVENT_OUTPUT,
  KZ_EVENT_BEGIN_REPETITION, KZ_EVENT_END_REPETITION, KZ_EVENT_LAUNCH,
  KZ_EVENT_ALLOCATE, KZ_EVENT_REUSE, KZ_EVENT_FREE, KZ_EVENT_RELEASE,
  KZ_EVENT_COPY_TO_DEVICE, KZ_EVENT_COPY_TO_HOST, KZ_EVENT_COPY_ON_DEVICE, KZ_EVENT_FILL, KZ_EVENT_WAIT,
  KZ_EVENT_DEVICE, KZ_EVENT_KERNEL_RESOURCES, KZ_EVENT_KERNEL_SOURCE, KZ_EVENT_PTX, KZ_EVENT_PROGRAM_BINARY,
  KZ_EVENT_CUBIN, KZ_EVENT_NAME, KZ_EVENT_SIZES, KZ_EVENT_RANGE, KZ_EVENT_WORK, KZ_EVENT_NOTE
} kz_event_kind;

typedef enum { KZ_WARM_UP, KZ_UNTRACED, KZ_SYNCHRONOUS, KZ_TIMELINE } kz_measurement;

enum { KZ_HOST_QUEUE, KZ_DEVICE_QUEUE };
/* Each parameter of each entry point is a site too, counting down in their order. */
enum { KZ_NO_SITE = -1, KZ_THREADS_SITE = -3, KZ_FIRST_PARAMETER_SITE = -4 };
enum { KZ_UNFINISHED = 255 }; /* An event's detail. */

/* A killed process loses about this many nanoseconds of its past. Writing more often would disturb what is measured. */
enum { KZ_FLUSH_INTERVAL = 20 * 1000 * 1000 };

typedef struct {
  uint8_t kind, detail;
  uint16_t queue;
  int32_t reference;
  int64_t start, end, bytes;
  uint64_t address;
  uint32_t blocks[3];
  uint16_t threads[3], reserved;
  uint32_t payload_bytes;
} kz_event;

/* Opens the stream that KENAZ_EVENTS names, if any. A process has one, and it is flushed on exit. */
void kz_open_events(void);
void kz_stream_events_to(int descriptor);
bool kz_has_event_stream(void);

void kz_flush_events(void);

/* For a signal handler: writes the last events and raises the signal, at once or when the stream is next whole. */
void kz_end_events(int signal);
void kz_record_unfinished(kz_event event);

void kz_record(kz_context *context, kz_event event);

/* Records something that the host has been doing from `start` until now. */
void kz_record_span(kz_context *context, kz_event_kind kind, int64_t start, int reference, int64_t bytes);

void kz_record_payload(kz_event_kind kind, const void *payload, size_t bytes);

typedef struct {
  int64_t runs, nanoseconds;
} kz_kernel_total;

void kz_print_kernel_totals(kz_context *context);

#endif
