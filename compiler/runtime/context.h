/* The state of a running program, and what each back end (`host.c` or `gpu.c`) provides. */
#ifndef KENAZ_CONTEXT_H
#define KENAZ_CONTEXT_H

#include "events.h"
#include "kenaz.h"
#include "memory.h"
#include "options.h"
#include "report.h"
#include "system.h"

typedef enum { KZ_GPU, KZ_CPU, KZ_OTHER_DEVICE } kz_device_kind;

typedef struct {
  char name[256], platform[256], driver[256];
  kz_device_kind kind;
  int number, platform_number; /* Each counts from 0 across the whole machine. */
  int compute_units;
  int architecture; /* CUDA's compute capability: 90 is 9.0. */
  struct {
    int threads, blocks, registers, shared_bytes, reserved_shared_bytes;
  } unit; /* What one compute unit holds at once. All 0 if the driver does not say. */
  int64_t memory_bytes;
  bool is_exclusive; /* Only one process may have it open. */
  void *handle;
} kz_device_description;

typedef struct kz_possession kz_possession;

struct kz_context {
  bool traces_memory;
  kz_measurement measurement; /* KZ_UNTRACED, unless a traced repetition is running. */
  kz_pool pool;
  const kz_program *program;
  kz_options options;
  kz_device_description description;
  int64_t limits[KZ_SHARED_BYTES + 1];
  kz_kernel_total *kernel_totals;
  int64_t compile_time; /* Nanoseconds of this repetition that went on compiling kernels. */
  struct kz_backend_state *backend;
  kz_report report;
  FILE *log;
  bool captures; /* Whether this repetition writes captured values. */
  struct kz_dumped *dumped;
  kz_possession *possessions;
  struct kz_object *objects; /* Of a library or a server: all that have not been freed. */
  kz_value *constants;       /* Of a library. */
  /* The multicore back end runs chunks in contexts of their own, which are chained from the program's. */
  struct kz_team *team;
  kz_context *next_worker;
  bool is_worker;
};

kz_context kz_new_context(const kz_program *program, kz_options options);

/* Opens the device. The context must stay where it is, and be closed even if this throws. */
void kz_open_context(kz_context *context);

/* Releases all that the context owns, latest first. Throws nothing. */
void kz_close_context(kz_context *context);

typedef void kz_releaser(void *thing);

/* For a driver's function that takes a handle and returns a status. */
#define KZ_RELEASER(function) ((kz_releaser *)(void (*)(void))(function))

/* Puts a thing on a list, which starts as null, and returns the thing. */
void *kz_hold(kz_possession **list, void *thing, kz_releaser *release);

/* Empties a list, latest first. Throws nothing. */
void kz_release_all(kz_possession **list);

/* Has the context release a thing when it is closed. Returns the thing. */
void *kz_own(kz_context *context, void *thing, kz_releaser *release);

/* Zeroed memory that lives as long as the context. */
void *kz_owned(kz_context *context, size_t count, size_t size);

static inline bool kz_is_tracing(const kz_context *context) { return context->measurement != KZ_UNTRACED; }

/* Empty if there is none. */
const char *kz_site_name(const kz_context *context, int site);

/* Chooses a device as the options say, and puts it in `description`. */
void kz_choose_device(kz_context *context);
void kz_print_devices(kz_context *context);

/* Throws one of the program's failures. */
_Noreturn void kz_report_failure(kz_context *context, int failure, const int64_t *arguments);

/* ---- The back end ---- */

extern const kz_backend kz_the_backend;

static inline bool kz_is_on_host(void) { return kz_the_backend & (KZ_BACKEND_C | KZ_BACKEND_MULTICORE); }

/* Returns how many there are, which is at least one. */
int kz_backend_devices(const kz_options *options, kz_device_description **devices);

/* Opens a device, prepares the kernels and sets `limits`. An executable exits if asked for a dump. */
void kz_backend_open(kz_context *context);

/* A library's functions may be called on any thread, and lend it to the driver between these two. */
void kz_backend_enter(kz_context *context);
void kz_backend_leave(void);

/* After the run, gives the compiled kernels to the event stream and the cache file, where they want them. */
void kz_backend_keep_code(kz_context *context);

/* Gives `block->capacity` bytes to the block, or returns false. */
bool kz_backend_allocate(kz_context *context, kz_block *block);
void kz_backend_free(kz_context *context, kz_block *block);

/* Sets all queued work going, without waiting for it. */
void kz_backend_flush(kz_context *context);

/* Waits for all queued work, and reports a kernel's failure. */
void kz_backend_finish(kz_context *context);

/* Records what was still running or queued when the process had to end. Safe in a signal handler. */
void kz_backend_record_unfinished(kz_context *context);

/* Sets `measurement` while the device is idle, and records whatever was timed before. */
void kz_backend_measure(kz_context *context, kz_measurement measurement);

#endif
