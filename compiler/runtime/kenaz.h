/* What generated host code sees of the runtime. The same on every back end. */
#ifndef KENAZ_H
#define KENAZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct kz_context kz_context;

/* ---- Memory. Buffers are in host memory on the CPU back ends, and in device memory on the others. ---- */

/* The runtime's own fields follow these. Contents start on a 64-byte boundary and are padded to one. */
typedef struct kz_buffer {
  int64_t references;
  int64_t bytes;
  void *data; /* Only the CPU back ends' code may look through it. */
} kz_buffer;

/* A `site` is a position in the program map's `sites`. */

/* Drops the reference in `*slot`, if any, and puts a new buffer there. Fails cleanly when memory is short. */
void kz_replace(kz_context *context, kz_buffer **slot, int64_t bytes, int site);

/* Drops the reference in `*slot`, if any, and clears it. Work already queued may still use the buffer. */
void kz_release(kz_context *context, kz_buffer **slot);

static inline void kz_allocate(kz_context *context, kz_buffer **slot, int64_t bytes, int site) {
  if (!*slot || (*slot)->references != 1 || (*slot)->bytes != bytes) kz_replace(context, slot, bytes, site);
}

static inline void kz_share(kz_context *context, kz_buffer **slot, kz_buffer *buffer) {
  if (*slot == buffer) return;
  buffer->references++;
  kz_release(context, slot);
  *slot = buffer;
}

/* A product of sizes that saturates, so that an absurd size is refused and never wraps round to a small one. */
static inline int64_t kz_times(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/* Offsets and lengths are in bytes, and a length may be 0. Only kz_read waits for the device. */
void kz_read(kz_context *context, void *to, kz_buffer *from, int64_t offset, int64_t bytes, int site);
void kz_write(kz_context *context, kz_buffer *to, int64_t offset, const void *from, int64_t bytes, int site);
void kz_copy(kz_context *context, kz_buffer *to, int64_t to_offset, kz_buffer *from, int64_t from_offset,
             int64_t bytes, int site);
void kz_zero(kz_context *context, kz_buffer *buffer, int site);

/* ---- Failure ---- */

typedef struct {
  const char *format;    /* Each "{}" stands for the next argument, in decimal. */
  const char *backtrace; /* Ready to print, one call per line. */
} kz_failure;

/* Abandons the entry point and releases its buffers. A queued kernel's failure came first, so it takes precedence. */
_Noreturn void kz_fail(kz_context *context, int failure, const int64_t *arguments);

/* ---- Kernels ---- */

typedef union {
  bool boolean;
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32; /* Also holds an f16 scalar. In arrays, f16 elements are 16 bits. */
  double f64;
  kz_buffer *buffer;
} kz_argument;

/*
 * A kernel that does not ignore failure has two parameters before its own: `i64 *failure` and `i32 launch`.
 * `launch` is 1 and 2 by turns. The low 32 bits of `failure[0]` are 0 until a thread fails. The first to do so sets
 * them to `launch`, and the next kernel to -1, which no launch takes for its own. That thread also puts a position in
 * `failures` in `failure[1]` and its arguments after that. The host looks at its next wait, and only if a kernel that
 * can fail has run since the last one.
 */
typedef enum { KZ_IGNORES_FAILURE, KZ_STOPS_AFTER_FAILURE, KZ_CAN_FAIL } kz_safety;

typedef struct {
  const char *name;
  const char *parameters; /* A letter each: 'b' for a buffer, or a scalar's size as '1', '2', '4' or '8'. */
  kz_safety safety;
  bool uses_shared; /* Takes run-time sized shared memory: on OpenCL, as a last parameter. */
  const char *source; /* Where its main expression is, for reports. */
  uint64_t stable;    /* A bit for each parameter that is likely to be the same at every launch. */
} kz_kernel;

/* Queues a one-dimensional launch, or nothing if `blocks` is 0. `threads` is at most KZ_BLOCK_THREADS. */
void kz_launch(kz_context *context, int kernel, int64_t blocks, int64_t threads, int64_t shared_bytes,
               const kz_argument *arguments);

/* An argument of a kernel that a person wrote: a buffer, or else `bytes` of a value, or else of OpenCL's local memory. */
typedef struct {
  kz_buffer *buffer;
  const void *value;
  int64_t bytes;
} kz_written_argument;

typedef struct {
  int kernel, dimensions;
  /* Dimensions that are not used hold 1. If `threads[0]` is 0, OpenCL's driver chooses, and `blocks` counts threads. */
  int64_t blocks[3], threads[3];
  int64_t shared_bytes; /* CUDA's run-time sized shared memory, or the sum of OpenCL's local arguments. */
  int argument_count;
  const kz_written_argument *arguments;
} kz_shaped_launch;

/* Queues a launch of a kernel that a person wrote. A shape that the device refuses is thrown as "Bad launch: ...". */
void kz_launch_shaped(kz_context *context, const kz_shaped_launch *launch);

/* Tells the profiler the run-time sizes of the kernel's next launch. Does nothing unless kernels are being timed. */
void kz_note_sizes(kz_context *context, int kernel, int count, const int64_t *sizes);

/* On the CPU back ends these bracket each top-level parallel construct. They never nest. */
void kz_begin_kernel(kz_context *context, int kernel);
void kz_end_kernel(kz_context *context, int kernel);

typedef enum {
  KZ_COOPERATIVE,   /* 1 if kernels with barriers should be used: on a GPU, or when forced. Otherwise 0. */
  KZ_COMPUTE_UNITS, /* Multiprocessors, or a CPU's cores. */
  KZ_BLOCK_THREADS, /* A power of two, at most 256, that every kernel can be launched with. */
  KZ_WARP_THREADS,  /* How many threads can exchange registers: 32, or 1 where the device promises nothing. */
  KZ_SHARED_BYTES,  /* The most `shared_bytes` that a launch may ask for. */
} kz_limit;

int64_t kz_device_limit(kz_context *context, kz_limit limit);

typedef struct {
  const char *name;
  int64_t value; /* Unless `--param NAME=VALUE` says otherwise. */
  /* A threshold chooses between versions of some code, so `--default-threshold` applies to it. A size shapes one. */
  enum { KZ_USERS_OWN, KZ_THRESHOLD, KZ_SIZE } kind;
} kz_tunable;

int64_t kz_tuned(kz_context *context, int tunable);

/* ---- Entry points ---- */

typedef enum {
  KZ_I8, KZ_I16, KZ_I32, KZ_I64, KZ_U8, KZ_U16, KZ_U32, KZ_U64, KZ_F16, KZ_F32, KZ_F64, KZ_BOOL, KZ_OPAQUE
} kz_element;

typedef struct {
  const char *name; /* May be empty. */
  const char *type; /* In Futhark's notation. */
  kz_element element;
  int rank;
  bool consumed; /* The entry point may overwrite it, so each repetition needs its own copy. */
} kz_parameter;

/* A scalar, or an array in row-major order that starts `offset` elements into `as.buffer`. */
typedef struct {
  kz_argument as;
  int64_t offset; /* 0 for arguments. */
  int64_t *shape; /* The caller provides the room, for results too. */
} kz_value;

/* Writes a value to a file, for #[debug_to_file], if the options ask for that. */
void kz_capture(kz_context *context, const char *label, kz_element element, int rank, const kz_value *value);

/* Prints a value on standard error, for #[trace]. */
void kz_trace(kz_context *context, const char *label, kz_element element, int rank, const kz_value *value);

typedef struct {
  const char *name;
  int parameter_count, result_count;
  const kz_parameter *parameters, *results;
  /* Borrows the arguments, and gives a reference to each result. Null if a parameter is opaque. */
  void (*run)(kz_context *context, kz_value *results, const kz_value *arguments);
} kz_entry_point;

typedef struct {
  int entry_point_count, kernel_count, tunable_count, site_count;
  const kz_entry_point *entry_points;
  const kz_kernel *kernels;
  const kz_tunable *tunables;
  const char *const *site_names;
  const kz_failure *failures;
  int most_failure_arguments;
  bool is_written; /* A person wrote its kernels, which are compiled with no options of Futhark's. */
} kz_program;

/* If defined, it is called before each repetition is timed, and may allocate results. Result `i` has the site `i`. */
__attribute__((weak)) void kz_prepare_results(kz_context *context, kz_value *results);

/* Generated code defines this; the runtime defines `main`. */
extern const kz_program kz_the_program;

#endif
