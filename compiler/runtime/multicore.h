/* What generated code sees of the multicore back end, beside `kenaz.h`. */
#ifndef KENAZ_MULTICORE_H
#define KENAZ_MULTICORE_H

#include "kenaz.h"

/* ---- Chunks. How a sweep is cut depends on its sizes and the number of threads, and never on timing. ---- */

/* `work` estimates the operations of all `width` iterations. `is_uneven` says that some may take far longer. */
int64_t kz_chunk_count(kz_context *context, int64_t width, double work, bool is_uneven);

/* How many of the chunks to keep, each with a copy of a histogram's bins; or 0 if sharing the bins is better. */
int64_t kz_copy_count(kz_context *context, int64_t width, int64_t chunks, double work, double bins);

/* Whether so few iterations leave threads over, and a sweep inside them has the work to occupy these. */
bool kz_should_nest(kz_context *context, int64_t width, double inner_work);

/* Runs the iterations from `start` up to `end`. The buffers that it allocates must not outlive it. */
typedef void kz_task(kz_context *context, const kz_argument *captured, int64_t chunk, int64_t start, int64_t end);

/*
 * Cuts `width` iterations evenly into chunks, and returns when the first `wanted` of them have run. A task may call
 * this too. If chunks fail, the earliest one's failure becomes the caller's.
 */
void kz_run_chunks(kz_context *context, kz_task *task, int64_t width, int64_t chunks, int64_t wanted,
                   const kz_argument *captured);

/* A task's own header for a captured buffer, so that threads never share a count. This one never runs out. */
#define KZ_BORROW(buffer) (&(kz_buffer){INT64_MAX / 2, 0, (buffer)->data})

/* ---- Histograms that threads share ---- */

/* A thread holds at most one lock. Failure releases it. */
void kz_lock(kz_context *context, const void *element);
void kz_unlock(kz_context *context);

#define kz_atomic_read_32(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define kz_atomic_read_64 kz_atomic_read_32

/* Minima and maxima seldom change, and not writing leaves the cache line shared. */
#define kz_compare_and_swap_32(place, expected, next) \
  ((expected) == (next) ? (expected) : __sync_val_compare_and_swap(place, expected, next))
#define kz_compare_and_swap_64 kz_compare_and_swap_32

#endif
