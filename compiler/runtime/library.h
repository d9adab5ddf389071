/* What the functions of a library's C API share: those in `library.c` and `library-gpu.c`, and the generated ones. */
#ifndef KENAZ_LIBRARY_H
#define KENAZ_LIBRARY_H

#include <pthread.h>

#include "objects.h"

struct futhark_context_config {
  kz_options options;
  char **strings; /* Copies of those that the host has given. */
  int string_count;
};

struct futhark_context {
  kz_context core;
  pthread_mutex_t lock;
  bool is_open;
  char *error;
};

/* A copy that lasts as long as the configuration. */
const char *kz_remember(struct futhark_context_config *cfg, const char *text);

static inline void kz_enter(struct futhark_context *ctx);
static inline int kz_leave(struct futhark_context *ctx, kz_handler *handler);

/* Does some work alone in the context, and gives the status that it ends with. */
#define KZ_GUARDED(ctx, ...) \
  __extension__({ \
    kz_handler handler; \
    kz_enter(ctx); \
    KZ_TRY(&handler) { __VA_ARGS__; } \
    kz_leave(ctx, &handler); \
  })

/*
 * Calls an entry point that takes and gives only scalars, without the tables of types. `setting` puts the `given` inputs
 * in `arguments`, and `field` is the result's member of `kz_argument`.
 */
#define KZ_CALL_ON_SCALARS(context, entry, given, setting, out, field) \
  const kz_entry_point *code = &kz_the_program.entry_points[entry]; \
  kz_value result, arguments[code->parameter_count + 1]; \
  setting; \
  kz_add_constants(context, code, arguments, given); \
  code->run(context, &result, arguments); \
  if (!kz_is_on_host()) kz_backend_flush(context); \
  *out = result.as.field

/* The protocol of `futhark_store_opaque_*`. */
void kz_store(kz_context *context, const kz_object *object, void **bytes, size_t *size);

#endif
