/*
 * One of Kenaz's back ends, as C++ AMP sees it. They all define the same names, so each is linked into an object that
 * shows only this table.
 */
#ifndef KENAZ_AMP_BACKEND_H
#define KENAZ_AMP_BACKEND_H

#include "kenaz.h"
#include "system.h"
#include "unit.h"

/* In order of preference. */
typedef enum { KZ_AMP_CUDA, KZ_AMP_HSA, KZ_AMP_CL12, KZ_AMP_CL11, KZ_AMP_CPU, KZ_AMP_RUNTIMES } kz_amp_runtime;

typedef struct {
  kz_program program;
  const kz_amp_kernel *const *kernels;
  kz_amp_runtime runtime;
} kz_amp_program;

typedef struct {
  char name[256];
  int number;
  int64_t memory_bytes;
  bool is_gpu, has_doubles, shares_memory;
} kz_amp_device;

typedef struct {
  /* The others may throw, and so must be called from `work`. The message is the caller's to free. */
  kz_status (*attempt)(void (*work)(void *), void *closure, char **message);

  /* Those that suit the program and its runtime, or else it throws the reason that none does. */
  int (*devices)(const kz_amp_program *program, kz_amp_device **devices);
  kz_context *(*open)(const kz_amp_program *program, int device);
  /* Makes it the calling thread's until the attempt ends, as CUDA's driver needs. */
  void (*enter)(kz_context *context);
  /* Sends the last events. `worked_until` is when the host last gave work to a device, or waited for one. */
  void (*end)(kz_context *context, int64_t worked_until);

  /* A buffer over the host's memory, or null. A range of it must be handed over each time that its user changes. */
  kz_buffer *(*share)(kz_context *context, void *memory, int64_t bytes);
  void (*hand_over)(kz_context *context, kz_buffer *buffer, char *memory, int64_t offset, int64_t bytes, bool to_device);
  void (*unshare)(kz_buffer *buffer);

  /* `tile` is 0 for a plain launch. */
  void (*launch)(kz_context *context, int kernel, int64_t threads, int64_t tile, const kz_argument *arguments);

  __typeof__(kz_replace) *allocate;
  __typeof__(kz_release) *release;
  __typeof__(kz_read) *read;
  __typeof__(kz_write) *write;
  __typeof__(kz_copy) *copy;
  void (*flush)(kz_context *context), (*finish)(kz_context *context);
} kz_amp_backend;

extern const kz_amp_backend kz_amp_cuda, kz_amp_opencl, kz_amp_cpu;

#endif
