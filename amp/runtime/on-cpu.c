/* The CPU runtime, on the multicore back end. Where a kernel has barriers, each thread of a tile is a fibre. */
#undef _FORTIFY_SOURCE /* Its longjmp refuses to change stacks. */
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "bridge.h"
#include "multicore.h"

const char *kz_amp_examine(const kz_amp_program *program, const kz_device_description *found, kz_amp_device *device) {
  device->has_doubles = device->shares_memory = true;
  for (int i = 0; i < program->program.kernel_count; i++)
    if (!program->kernels[i]->on_host) return "The program was built without code for the CPU.";
  return NULL;
}

kz_buffer *kz_amp_share(kz_context *context, void *memory, int64_t bytes) {
  kz_buffer *buffer = kz_zeroed(1, sizeof *buffer);
  *buffer = (kz_buffer){1, bytes, memory};
  return buffer;
}

void kz_amp_hand_over(kz_context *context, kz_buffer *buffer, char *memory, int64_t offset, int64_t bytes, bool to_device) {}
void kz_amp_unshare(kz_buffer *buffer) { free(buffer); }

typedef struct {
  const kz_amp_kernel *kernel;
  const uint64_t *arguments;
  int64_t tile;
} launch;

/* ---- Tiles with barriers ---- */

typedef struct {
  jmp_buf place;
  bool has_ended;
} fibre;

typedef struct {
  const launch *launch;
  int64_t first_tile, end_tile;
  fibre *fibres, *running;
  jmp_buf scheduler;
} team;

static _Thread_local team *current;

static void wait_for_tile(void) {
  team *own = current;
  if (!_setjmp(own->running->place)) _longjmp(own->scheduler, 1);
}

/* Kernels call this. */
void kz_amp_cpu_barrier(void) { wait_for_tile(); }

static void run_fibre(void) {
  team *own = current;
  fibre *self = own->running;
  for (int64_t tile = own->first_tile; tile < own->end_tile; tile++) {
    wait_for_tile(); /* The last tile's threads must be done with its memory. */
    int64_t thread = tile * own->launch->tile + (self - own->fibres);
    own->launch->kernel->on_host(own->launch->arguments, thread, thread + 1);
  }
  self->has_ended = true;
  _longjmp(own->scheduler, 1);
}

static void start(team *own, char *stack, size_t stack_bytes) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = stack_bytes};
  makecontext(&context, run_fibre, 0);
  if (!_setjmp(own->scheduler)) setcontext(&context);
}

static __attribute__((noinline)) void resume(team *own) {
  if (!_setjmp(own->scheduler)) _longjmp(own->running->place, 1);
}

static void run_as_fibres(const launch *launch, int64_t first_tile, int64_t end_tile) {
  enum { SPARE_STACK = (64 << 10) + 448 }; /* No multiple of a page, or all stacks would share their cache sets. */
  size_t stack_bytes = SPARE_STACK + (launch->kernel->private_bytes + 63) / 64 * 64;
  char *stacks = kz_resized(NULL, launch->tile * stack_bytes);
  team own = {launch, first_tile, end_tile, kz_zeroed(launch->tile, sizeof(fibre))};
  fibre *end = own.fibres + launch->tile;
  current = &own;
  for (own.running = own.fibres; own.running < end; own.running++)
    start(&own, stacks + (own.running - own.fibres) * stack_bytes, stack_bytes);
  for (bool is_live = true; is_live;)
    for (own.running = own.fibres, is_live = false; own.running < end; own.running++)
      if (!own.running->has_ended) resume(&own), is_live = true;
  free(own.fibres);
  free(stacks);
}

/* ---- Launching ---- */

static void run_chunk(kz_context *context, const kz_argument *captured, int64_t chunk, int64_t first, int64_t end) {
  const launch *work = (const launch *)captured->u64;
  if (work->kernel->has_barriers) run_as_fibres(work, first, end);
  else work->kernel->on_host(work->arguments, first * work->tile, end * work->tile);
}

void kz_amp_launch(kz_context *context, int kernel, int64_t threads, int64_t tile, const kz_argument *arguments) {
  enum { GUESSED_WORK = 1000 }; /* Of a thread, in operations. A high guess costs less than a low one. */
  const kz_amp_kernel *described = kz_amp_program_of(context)->kernels[kernel];
  uint64_t words[strlen(described->parameters)];
  for (int i = 0; described->parameters[i]; i++)
    words[i] = described->parameters[i] == 'b' ? (uintptr_t)arguments[i].buffer->data : arguments[i].u64;
  launch work = {described, words, kz_max(tile, 1)};
  int64_t width = threads / work.tile, chunks = kz_chunk_count(context, width, (double)threads * GUESSED_WORK, false);
  kz_begin_kernel(context, kernel);
  kz_run_chunks(context, run_chunk, width, chunks, chunks, &(kz_argument){.u64 = (uintptr_t)&work});
  kz_end_kernel(context, kernel);
}
