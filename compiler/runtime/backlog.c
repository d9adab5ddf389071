#include "backlog.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEFERRED = 64, MOST_THREADS = 8 };

/* Buffers are copies, as the pool may hand the originals out again. It frees their memory only after a wait. */
struct kz_deferred {
  enum { LAUNCH, ZERO, COPY } kind;
  kz_launch_request launch;
  kz_buffer to, from;
  int64_t to_offset, from_offset, bytes;
  int site;
};

static bool defer(kz_context *context, struct kz_deferred work) {
  struct kz_backend_state *gpu = context->backend;
  if (!gpu->backlog) gpu->backlog = kz_owned(context, MOST_DEFERRED, sizeof work);
  gpu->backlog[gpu->deferred++] = work;
  gpu->is_busy = true;
  if (gpu->deferred == MOST_DEFERRED) kz_catch_up(context);
  return true;
}

static bool starts_compiling(kz_context *context, const kz_launch_request *launch) {
  struct kz_backend_state *gpu = context->backend;
  kz_slot *slot = &gpu->slots[launch->kernel];
  /* A library's caller may queue work of its own, and a synchronous repetition times each operation where it stands. */
  bool may_defer = context->options.owns_process && context->measurement != KZ_SYNCHRONOUS && !gpu->is_catching_up;
  if (!may_defer || slot->is_ready || slot->is_foreseen) return false;
  if (gpu->compiling >= kz_min(MOST_THREADS, sysconf(_SC_NPROCESSORS_ONLN))) kz_catch_up(context);
  slot->is_foreseen = true;
  int64_t start = kz_now();
  bool has_started = kz_compile_soon(context, launch->kernel, launch->arguments);
  context->compile_time += kz_now() - start;
  gpu->compiling += has_started;
  if (has_started && context->options.logging)
    fprintf(context->log, "Began to compile %s.\n", context->program->kernels[launch->kernel].name);
  return has_started;
}

bool kz_defer_launch(kz_context *context, const kz_launch_request *launch) {
  if (!starts_compiling(context, launch) && !context->backend->deferred) return false;
  const char *letters = context->program->kernels[launch->kernel].parameters;
  size_t count = strlen(letters);
  kz_argument *arguments = kz_owned(context, count + 1, sizeof *arguments);
  kz_buffer *buffers = kz_owned(context, count + 1, sizeof *buffers);
  for (size_t i = 0; i < count; i++) {
    arguments[i] = launch->arguments[i];
    if (letters[i] == 'b' && arguments[i].buffer) arguments[i].buffer = memcpy(&buffers[i], arguments[i].buffer, sizeof *buffers);
  }
  struct kz_deferred work = {LAUNCH, *launch};
  work.launch.arguments = arguments;
  return defer(context, work);
}

bool kz_defer_zero(kz_context *context, const kz_buffer *buffer, int site) {
  return context->backend->deferred && defer(context, (struct kz_deferred){ZERO, .to = *buffer, .site = site});
}

bool kz_defer_copy(kz_context *context, const kz_buffer *to, int64_t to_offset, const kz_buffer *from,
                   int64_t from_offset, int64_t bytes, int site) {
  return context->backend->deferred &&
         defer(context, (struct kz_deferred){COPY, .to = *to, *from, to_offset, from_offset, bytes, site});
}

void kz_catch_up(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  int count = gpu->deferred;
  if (count == 0) return;
  gpu->deferred = gpu->compiling = 0;
  /* After an error this stays set, and kernels compile one by one. */
  gpu->is_catching_up = true;
  for (struct kz_deferred *work = gpu->backlog; work < gpu->backlog + count; work++) {
    const kz_launch_request *launch = &work->launch;
    if (work->kind == LAUNCH)
      kz_launch(context, launch->kernel, launch->blocks, launch->threads, launch->shared_bytes, launch->arguments);
    else if (work->kind == ZERO) kz_zero(context, &work->to, work->site);
    else kz_copy(context, &work->to, work->to_offset, &work->from, work->from_offset, work->bytes, work->site);
  }
  gpu->is_catching_up = false;
}
