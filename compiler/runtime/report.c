#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "context.h"

static const char *const transfer_names[] = {
  [KZ_EVENT_COPY_TO_DEVICE] = "copy_host_to_dev",
  [KZ_EVENT_COPY_TO_HOST] = "copy_dev_to_host",
  [KZ_EVENT_COPY_ON_DEVICE] = "copy_dev_to_dev",
  [KZ_EVENT_FILL] = "fill",
};

void kz_add_to_report(kz_context *context, kz_event event) {
  if (event.kind != KZ_EVENT_LAUNCH && (event.kind >= KZ_COUNT(transfer_names) || !transfer_names[event.kind])) return;
  kz_report *report = &context->report;
  if (report->count == report->room) {
    report->events = kz_resized(report->events, (2 * report->room + 64) * sizeof event);
    report->room = 2 * report->room + 64;
  }
  report->events[report->count++] = event;
}

/* In microseconds, from `origin`. The fraction is printed by hand, as the host program's locale may have a comma. */
static void print_event(FILE *file, const kz_context *context, const kz_event *event, int64_t origin) {
  int64_t duration = event->end - event->start;
  fprintf(file, "{\"start\":%" PRId64 ",\"end\":%" PRId64 ",\"duration\":%" PRId64 ".%03d",
          (event->start - origin) / 1000, (event->end - origin) / 1000, duration / 1000, (int)(duration % 1000));
  const kz_kernel *kernel = event->kind == KZ_EVENT_LAUNCH ? &context->program->kernels[event->reference] : NULL;
  kz_print_json_field(file, "name", kernel ? kernel->name : transfer_names[event->kind]);
  kz_print_json_field(file, "provenance", kernel && kernel->source ? kernel->source : "unknown");
  if (!kernel) fprintf(file, ",\"details\":{\"bytes\":%" PRId64 "}}", event->bytes);
  else if (!event->blocks[0]) fputs(",\"details\":{}}", file);
  else
    fprintf(file, ",\"details\":{\"grid\":[%u,1,1],\"block\":[%u,1,1],\"shared memory\":%" PRId64 "}}",
            event->blocks[0], event->threads[0], event->bytes);
}

char *kz_take_report(kz_context *context) {
  kz_backend_measure(context, context->measurement);
  kz_report *report = &context->report;
  kz_bytes json;
  FILE *file = kz_open_text(&json);
  const char *space = kz_is_on_host() ? "default space" : "space 'device'";
  fprintf(file, "{\"memory\":{\"%s\":%" PRId64 "},\"events\":[", space, context->pool.peak_bytes);
  for (int64_t i = 0; i < report->count; i++) {
    if (i > 0) fputc(',', file);
    print_event(file, context, &report->events[i], report->events[0].start);
  }
  fputs("]}", file);
  fclose(file);
  report->count = 0;
  return json.data;
}
