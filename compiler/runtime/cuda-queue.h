/*
 * Kernel launches on their way to a CUDA stream. A launch costs the host several microseconds, and a graph of any size
 * about as much as one. So launches wait here and go in batches, and a batch that comes a second time becomes a graph.
 */
#ifndef KENAZ_CUDA_QUEUE_H
#define KENAZ_CUDA_QUEUE_H

#include "context.h"
#include "cuda-api.h"

typedef struct kz_launch_queue kz_launch_queue;

typedef struct {
  CUfunction kernel;
  uint32_t blocks, threads, shared_bytes;
  uint16_t argument_count;
  /* The kernel calls `kz_begin` before it touches memory, so it may start before the one ahead of it has ended. */
  uint16_t may_overlap;
} kz_cuda_launch;

/* `library` is the driver. */
kz_launch_queue *kz_open_launch_queue(kz_context *context, void *library, CUstream stream);

/* Each argument is in the low bytes of a word, whose other bytes are 0. Returns whether the batch should go now. */
bool kz_queue_launch(kz_launch_queue *queue, kz_cuda_launch launch, const uint64_t *arguments);

/* Must come before anything else is put on the stream or asked of it. */
void kz_flush_launches(kz_launch_queue *queue);

/* Bypasses batches and graphs. */
void kz_launch_now(kz_launch_queue *queue, kz_cuda_launch launch, const uint64_t *arguments);

/* As does this. */
void kz_launch_shaped_now(kz_launch_queue *queue, CUfunction kernel, const kz_shaped_launch *launch);

/* In `cuda.c`. Throws unless the driver succeeded. */
void kz_check_cuda(unsigned status, const char *action);

#endif
