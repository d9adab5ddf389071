/*
 * Lets kernels compile side by side. A launch of one that is not compiled starts a thread for that and joins a backlog,
 * as does the work after it, so the host code runs on and meets further kernels. Any wait first works off the backlog.
 */
#ifndef KENAZ_BACKLOG_H
#define KENAZ_BACKLOG_H

#include "device.h"

/* Each returns false if the work is to be done now, and then there is no backlog. */
bool kz_defer_launch(kz_context *context, const kz_launch_request *launch);
bool kz_defer_zero(kz_context *context, const kz_buffer *buffer, int site);
bool kz_defer_copy(kz_context *context, const kz_buffer *to, int64_t to_offset, const kz_buffer *from,
                   int64_t from_offset, int64_t bytes, int site);

/* Hands the device all that was deferred, in order. */
void kz_catch_up(kz_context *context);

#endif
