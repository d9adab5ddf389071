/* Configurations and contexts. This is compiled only as part of a library, after `library-api.h`. */
#include "library.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "tuning.h"

/* ---- Configuration ---- */

struct futhark_context_config *futhark_context_config_new(void) {
  struct futhark_context_config *cfg = kz_zeroed(1, sizeof *cfg);
  cfg->options = kz_default_options(&kz_the_program);
  return cfg;
}

void futhark_context_config_free(struct futhark_context_config *cfg) {
  for (int i = 0; i < cfg->string_count; i++) free(cfg->strings[i]);
  free(cfg->strings);
  free(cfg->options.compiler_options);
  free(cfg->options.tuned);
  free(cfg);
}

const char *kz_remember(struct futhark_context_config *cfg, const char *text) {
  if (!text) return NULL;
  cfg->strings = kz_resized(cfg->strings, (cfg->string_count + 1) * sizeof(char *));
  return cfg->strings[cfg->string_count++] = kz_format("%s", text);
}

void futhark_context_config_set_debugging(struct futhark_context_config *cfg, int flag) { cfg->options.debugging = flag; }
void futhark_context_config_set_profiling(struct futhark_context_config *cfg, int flag) { cfg->options.profiling = flag; }
void futhark_context_config_set_logging(struct futhark_context_config *cfg, int flag) { cfg->options.logging = flag; }

void futhark_context_config_set_cache_file(struct futhark_context_config *cfg, const char *path) {
  cfg->options.cache_file = kz_remember(cfg, path);
}

#ifdef FUTHARK_BACKEND_multicore
void futhark_context_config_set_num_threads(struct futhark_context_config *cfg, int n) {
  cfg->options.threads = kz_max(n, 0);
}
#endif

int futhark_context_config_set_tuning_param(struct futhark_context_config *cfg, const char *name, size_t value) {
  return !kz_set_parameter(&cfg->options, &kz_the_program, name, value > INT64_MAX ? INT64_MAX : value);
}

int futhark_get_tuning_param_count(void) { return kz_the_program.tunable_count; }

static const kz_tunable *tunable_at(int i) {
  return i >= 0 && i < kz_the_program.tunable_count ? &kz_the_program.tunables[i] : NULL;
}

const char *futhark_get_tuning_param_name(int i) { return tunable_at(i) ? tunable_at(i)->name : NULL; }
const char *futhark_get_tuning_param_class(int i) { return tunable_at(i) ? kz_tunable_class(tunable_at(i)) : NULL; }

/* ---- Under `kenaz trace` ---- */

extern const char kz_library_note[];

/* KZ_UNTRACED, unless the process is traced. All contexts then write to one stream, and so take turns. */
static kz_measurement traced_as = KZ_UNTRACED;
static pthread_mutex_t stream_lock = PTHREAD_MUTEX_INITIALIZER;

/* If there is no room for the files, the driver's tracer still sees the kernels. */
static void join_trace(void) {
  const char *folder = secure_getenv("KENAZ_TRACE_FOLDER"), *measurement = getenv("KENAZ_TRACE_MEASUREMENT");
  if (!folder || !measurement) return;
  char *events = kz_format("%s/library-XXXXXX", folder);
  int descriptor = mkostemp(events, O_CLOEXEC);
  char *note = kz_format("%s.json", events);
  kz_handler handler;
  KZ_TRY(&handler) {
    kz_stream_events_to(descriptor);
    kz_flush_events();
    kz_write_file(note, (kz_bytes){(char *)kz_library_note, strlen(kz_library_note)});
  }
  if (kz_end_try(&handler)) free(handler.message);
  if (kz_has_event_stream()) traced_as = strcmp(measurement, "synchronous") ? KZ_TIMELINE : KZ_SYNCHRONOUS;
  free(note);
  free(events);
}

/* ---- Contexts ---- */

static inline pthread_mutex_t *lock_of(struct futhark_context *ctx) {
  return traced_as == KZ_UNTRACED ? &ctx->lock : &stream_lock;
}

static inline void kz_enter(struct futhark_context *ctx) {
  pthread_mutex_lock(lock_of(ctx));
  if (!kz_is_on_host()) kz_backend_enter(&ctx->core);
}

static __attribute__((noinline)) void keep_error(struct futhark_context *ctx, char *message) {
  free(ctx->error);
  ctx->error = kz_format("Error: %s\n", message);
  free(message);
}

static inline int kz_leave(struct futhark_context *ctx, kz_handler *handler) {
  if (kz_end_work(&ctx->core, handler)) keep_error(ctx, handler->message);
  if (!kz_is_on_host()) kz_backend_leave();
  pthread_mutex_unlock(lock_of(ctx));
  return handler->status;
}

/* Before the context's memory and device go. Values that the host has not freed go too. */
static void wind_down(kz_context *context) {
  while (context->objects) kz_free_object(context, context->objects);
  kz_backend_finish(context);
  kz_backend_measure(context, KZ_UNTRACED);
  context->traces_memory = false;
  kz_backend_keep_code(context);
  if (kz_has_event_stream()) kz_flush_events();
}

static void start_context(struct futhark_context *ctx) {
  kz_context *context = &ctx->core;
  context->options.logging |= context->options.debugging;
  context->options.profiling |= context->options.debugging;
  kz_open_context(context);
  ctx->is_open = true;
  kz_compute_constants(context);
  kz_backend_finish(context);
  kz_set_profiling(context, true);
  if (traced_as == KZ_UNTRACED) return;
  kz_backend_measure(context, traced_as);
  context->traces_memory = true;
}

struct futhark_context *futhark_context_new(struct futhark_context_config *cfg) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, join_trace);
  struct futhark_context *ctx = kz_zeroed(1, sizeof *ctx);
  ctx->core = kz_new_context(&kz_the_program, cfg->options);
  pthread_mutex_init(&ctx->lock, NULL);
  KZ_GUARDED(ctx, start_context(ctx));
  return ctx;
}

void futhark_context_free(struct futhark_context *ctx) {
  KZ_GUARDED(ctx, if (ctx->is_open) wind_down(&ctx->core));
  KZ_GUARDED(ctx, kz_close_context(&ctx->core));
  pthread_mutex_destroy(&ctx->lock);
  free(ctx->error);
  free(ctx);
}

/* A host need not free its context, so what has been timed is recorded here. */
int futhark_context_sync(struct futhark_context *ctx) {
  if (kz_is_on_host() && !ctx->core.options.profiling && traced_as == KZ_UNTRACED) return KZ_SUCCESS;
  return KZ_GUARDED(ctx, kz_backend_finish(&ctx->core); kz_backend_measure(&ctx->core, ctx->core.measurement));
}

int futhark_context_clear_caches(struct futhark_context *ctx) { return KZ_GUARDED(ctx, kz_empty_pools(&ctx->core)); }
void futhark_context_pause_profiling(struct futhark_context *ctx) { KZ_GUARDED(ctx, kz_set_profiling(&ctx->core, false)); }
void futhark_context_unpause_profiling(struct futhark_context *ctx) { KZ_GUARDED(ctx, kz_set_profiling(&ctx->core, true)); }

void futhark_context_set_logging_file(struct futhark_context *ctx, FILE *file) {
  KZ_GUARDED(ctx, for (kz_context *each = &ctx->core; each; each = each->next_worker) each->log = file);
}

char *futhark_context_get_error(struct futhark_context *ctx) {
  pthread_mutex_lock(lock_of(ctx));
  char *error = ctx->error;
  ctx->error = NULL;
  pthread_mutex_unlock(lock_of(ctx));
  return error;
}

char *futhark_context_report(struct futhark_context *ctx) {
  char *volatile json = NULL;
  KZ_GUARDED(ctx, kz_backend_finish(&ctx->core); json = kz_take_report(&ctx->core));
  return json;
}

void kz_store(kz_context *context, const kz_object *object, void **bytes, size_t *size) {
  *size = kz_serialise(context, object, NULL);
  if (!bytes) return;
  kz_backend_finish(context); /* So that a kernel's failure shows before there is memory to lose. */
  if (!*bytes) *bytes = kz_resized(NULL, *size);
  kz_serialise(context, object, *bytes);
}
