/* A back end's table, whose name is KZ_AMP_BACKEND. To the profiler, the whole process is one repetition. */
#include "bridge.h"

#include <stdlib.h>
#include <string.h>

#include "tuning.h"

const kz_amp_code *kz_amp_find_code(const kz_amp_unit *unit, const char *target) {
  for (const kz_amp_code *code = unit->codes; code->target; code++)
    if (!strcmp(code->target, target)) return code;
  return NULL;
}

bool kz_amp_is_built_for(const kz_amp_program *program, const char *target) {
  for (int i = 0; i < program->program.kernel_count; i++)
    if (!kz_amp_find_code(program->kernels[i]->unit, target)) return false;
  return true;
}

static kz_status attempt(void (*work)(void *), void *closure, char **message) {
  kz_handler handler;
  KZ_TRY(&handler) work(closure);
  kz_backend_leave();
  *message = handler.message;
  return kz_end_try(&handler);
}

static int devices(const kz_amp_program *program, kz_amp_device **suitable) {
  kz_device_description *found;
  int count = kz_backend_devices(&(kz_options){0}, &found), kept = 0;
  const char *wanted = getenv("KENAZ_DEVICE"), *objection = NULL;
  *suitable = kz_zeroed(count, sizeof **suitable);
  for (int i = 0; i < count; i++) {
    if (wanted && *wanted && !(*wanted == '#' ? atoi(wanted + 1) == i : !!strstr(found[i].name, wanted))) continue;
    kz_amp_device *device = *suitable + kept;
    *device = (kz_amp_device){.number = i, .memory_bytes = found[i].memory_bytes, .is_gpu = found[i].kind == KZ_GPU};
    strcpy(device->name, found[i].name);
    kept += !(objection = kz_amp_examine(program, &found[i], device));
  }
  free(found);
  if (kept > 0) return kept;
  free(*suitable);
  if (objection) kz_die("%s", objection);
  kz_die("No device matches KENAZ_DEVICE, which is \"%s\".", wanted);
}

/* Of the first context to open. */
static struct {
  kz_context *context;
  kz_event event;
  int open_contexts;
  int64_t compile_time, peak_bytes;
} repetition;

static kz_context *open_device(const kz_amp_program *program, int device) {
  if (!repetition.context && !kz_has_event_stream()) kz_open_events();
  kz_context *context = kz_zeroed(1, sizeof *context);
  *context = kz_new_context(&program->program, kz_default_options(&program->program));
  context->options.device = kz_own(context, kz_format("#%d", device), free);
  kz_open_context(context);
  if (!kz_has_event_stream()) return context;

  const char *plan = getenv("KENAZ_REPETITIONS");
  kz_measurement measurement = !plan || *plan == 't' ? KZ_TIMELINE : *plan == 's' ? KZ_SYNCHRONOUS : KZ_UNTRACED;
  kz_backend_finish(context);
  kz_backend_measure(context, measurement);
  context->traces_memory = kz_is_tracing(context);
  if (repetition.open_contexts++ > 0) return context;
  repetition.context = context;
  repetition.event = (kz_event){KZ_EVENT_BEGIN_REPETITION, measurement, .start = kz_now(), .end = kz_now()};
  kz_record(context, repetition.event);
  kz_flush_events();
  return context;
}

static void end(kz_context *context, int64_t worked_until) {
  if (!kz_has_event_stream()) return;
  bool wants_code = kz_is_tracing(context);
  kz_backend_measure(context, KZ_UNTRACED);
  repetition.compile_time += context->compile_time;
  repetition.peak_bytes += context->pool.peak_bytes;
  if (--repetition.open_contexts == 0) {
    kz_event event = repetition.event;
    event.kind = KZ_EVENT_END_REPETITION;
    event.start += repetition.compile_time;
    event.end = kz_max(worked_until, event.start);
    event.bytes = repetition.peak_bytes;
    kz_record(context, event);
  }
  if (wants_code) kz_backend_keep_code(context);
}

const kz_amp_backend KZ_AMP_BACKEND = {
  attempt, devices, open_device, kz_backend_enter, end, kz_amp_share, kz_amp_hand_over, kz_amp_unshare,
  kz_amp_launch, kz_replace, kz_release, kz_read, kz_write, kz_copy, kz_backend_flush, kz_backend_finish,
};
