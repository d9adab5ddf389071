/* What -P gathers, and `futhark_context_report` gives: the peak of memory, and the time of each kernel and copy. */
#ifndef KENAZ_REPORT_H
#define KENAZ_REPORT_H

#include "events.h"

typedef struct {
  kz_event *events;
  int64_t count, room;
} kz_report;

/* Ignores the kinds of events that a report does not show. */
void kz_add_to_report(kz_context *context, kz_event event);

/* One line of JSON, for the caller to free. The next report starts afresh. The device must be idle. */
char *kz_take_report(kz_context *context);

#endif
