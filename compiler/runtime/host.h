/* How the two back ends that share `host.c` differ. `one-core.c` and `multicore.c` each provide this. */
#ifndef KENAZ_HOST_H
#define KENAZ_HOST_H

#include "context.h"

/* Recursion in the program is recursion in C, so every thread asks for this much stack. */
enum { KZ_STACK_BYTES = 1 << 30 };

int kz_thread_count(const kz_options *options);

/* In `host.c`. Records a thread's share of the kernel that is running. */
void kz_record_work(kz_context *context, int thread, int64_t start, int64_t end);

/* Once the context is otherwise ready. */
void kz_start_threads(kz_context *context);

#endif
