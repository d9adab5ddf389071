#include "context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t kz_device_limit(kz_context *context, kz_limit limit) { return context->limits[limit]; }

int64_t kz_tuned(kz_context *context, int tunable) { return context->options.tuned[tunable]; }

const char *kz_site_name(const kz_context *context, int site) {
  return site >= 0 && site < context->program->site_count ? context->program->site_names[site] : "";
}

/* ---- Lifetime ---- */

struct kz_possession {
  void *thing;
  kz_releaser *release;
  kz_possession *earlier;
};

void *kz_hold(kz_possession **list, void *thing, kz_releaser *release) {
  kz_possession *latest = kz_resized(NULL, sizeof *latest);
  *latest = (kz_possession){thing, release, *list};
  *list = latest;
  return thing;
}

/* A driver that has failed may refuse any of them, and the others are still worth releasing. */
static void release_quietly(kz_possession *held) {
  kz_handler handler;
  KZ_TRY(&handler) held->release(held->thing);
  if (kz_end_try(&handler)) free(handler.message);
}

void kz_release_all(kz_possession **list) {
  for (kz_possession *latest; (latest = *list); free(latest)) {
    *list = latest->earlier;
    release_quietly(latest);
  }
}

void *kz_own(kz_context *context, void *thing, kz_releaser *release) {
  return kz_hold(&context->possessions, thing, release);
}

void *kz_owned(kz_context *context, size_t count, size_t size) { return kz_own(context, kz_zeroed(count, size), free); }

kz_context kz_new_context(const kz_program *program, kz_options options) {
  return (kz_context){.program = program, .options = options, .measurement = KZ_UNTRACED, .log = stderr};
}

void kz_open_context(kz_context *context) {
  context->kernel_totals = kz_owned(context, context->program->kernel_count, sizeof *context->kernel_totals);
  kz_backend_open(context);
  kz_own(context, context, KZ_RELEASER(kz_free_memory));
}

void kz_close_context(kz_context *context) {
  kz_release_all(&context->possessions);
  free(context->report.events);
}

/* ---- Failure ---- */

void kz_report_failure(kz_context *context, int failure, const int64_t *arguments) {
  kz_backend_measure(context, context->measurement);
  const char *format = context->program->failures[failure].format;
  const char *backtrace = context->program->failures[failure].backtrace;
  const int64_t *end = arguments + context->program->most_failure_arguments;
  kz_bytes message;
  FILE *file = kz_open_text(&message);
  for (const char *hole; arguments && arguments < end && (hole = strstr(format, "{}")); format = hole + 2)
    fprintf(file, "%.*s%" PRId64, (int)(hole - format), format, *arguments++);
  fputs(format, file);
  int length = strlen(backtrace);
  if (length > 0) fprintf(file, "\n\nBacktrace:\n%.*s", length - (backtrace[length - 1] == '\n'), backtrace);
  fclose(file);
  kz_throw(KZ_PROGRAM_ERROR, message.data);
}

void kz_fail(kz_context *context, int failure, const int64_t *arguments) {
  kz_backend_finish(context);
  kz_report_failure(context, failure, arguments);
}

/* ---- Devices ---- */

static const char *const backend_names[] = {
  [KZ_BACKEND_C] = "c", [KZ_BACKEND_MULTICORE] = "multicore", [KZ_BACKEND_OPENCL] = "opencl", [KZ_BACKEND_CUDA] = "cuda"
};
static const char *const kind_names[] = {[KZ_GPU] = "gpu", [KZ_CPU] = "cpu", [KZ_OTHER_DEVICE] = "other"};

static void print_json(FILE *file, const kz_device_description *device) {
  fprintf(file, "{\"backend\":\"%s\"", backend_names[kz_the_backend]);
  kz_print_json_field(file, "name", device->name);
  kz_print_json_field(file, "kind", kind_names[device->kind]);
  kz_print_json_field(file, "platform", device->platform);
  kz_print_json_field(file, "driver", device->driver);
  fprintf(file, kz_is_on_host() ? ",\"selector\":\"\"" : ",\"selector\":\"#%d\"", device->number);
  if (device->architecture) fprintf(file, ",\"architecture\":%d", device->architecture);
  if (device->unit.threads)
    fprintf(file, ",\"unit\":{\"threads\":%d,\"blocks\":%d,\"registers\":%d,"
            "\"sharedBytes\":%d,\"reservedSharedBytes\":%d}", device->unit.threads, device->unit.blocks,
            device->unit.registers, device->unit.shared_bytes, device->unit.reserved_shared_bytes);
  fprintf(file, ",\"computeUnits\":%d,\"memoryBytes\":%" PRId64 "}\n", device->compute_units, device->memory_bytes);
}

static void print_text(FILE *file, const kz_device_description *device) {
  fprintf(file, "#%d %s (%s, %.1f GiB", device->number, device->name, kind_names[device->kind],
          device->memory_bytes / 0x1p30);
  if (kz_the_backend == KZ_BACKEND_OPENCL)
    fprintf(file, ", platform #%d %s", device->platform_number, device->platform);
  fputs(")\n", file);
}

void kz_print_devices(kz_context *context) {
  kz_device_description *devices;
  int count = kz_backend_devices(&context->options, &devices);
  for (int i = 0; i < count; i++)
    (context->options.list_devices == KZ_LIST_JSON ? print_json : print_text)(stdout, &devices[i]);
  free(devices);
}

static bool matches(const char *wanted, const char *name, int number) {
  char numbered[16];
  sprintf(numbered, "#%d", number);
  return !wanted || (wanted[0] == '#' ? !strcmp(wanted, numbered) : strstr(name, wanted) != NULL);
}

void kz_choose_device(kz_context *context) {
  const kz_options *options = &context->options;
  kz_device_description *devices, *chosen = NULL;
  int count = kz_backend_devices(&context->options, &devices), considered = 0;
  for (kz_device_description *device = devices; device < devices + count; device++) {
    if (!matches(options->platform, device->platform, device->platform_number)) continue;
    if (!matches(options->device, device->name, considered++)) continue;
    if (!chosen || (!options->device && chosen->kind != KZ_GPU && device->kind == KZ_GPU)) chosen = device;
  }
  if (!chosen) {
    kz_bytes message;
    FILE *file = kz_open_text(&message);
    fprintf(file, "No %s matches \"%s\". The devices are:\n", considered ? "device" : "platform",
            considered ? options->device : options->platform);
    for (int i = 0; i < count; i++) print_text(file, &devices[i]);
    fclose(file);
    free(devices);
    message.data[message.size - 1] = 0;
    kz_throw(KZ_OTHER_ERROR, message.data);
  }
  context->description = *chosen;
  free(devices);

  if (options->logging) {
    fputs("Using device ", context->log);
    print_text(context->log, &context->description);
  }
  if (kz_has_event_stream()) {
    char json[8192];
    FILE *file = fmemopen(json, sizeof json, "w");
    print_json(file, &context->description);
    fclose(file);
    kz_record_payload(KZ_EVENT_DEVICE, json, strlen(json));
  }
}
