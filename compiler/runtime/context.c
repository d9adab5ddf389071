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

/* ---- Failure ---- */

void kz_report_failure(kz_context *context, int failure, const int64_t *arguments) {
  kz_backend_measure(context, KZ_UNTRACED);
  const char *format = context->program->failures[failure].format;
  const char *backtrace = context->program->failures[failure].backtrace;
  const int64_t *end = arguments + context->program->most_failure_arguments;
  fputs("Error: ", stderr);
  for (const char *hole; arguments && arguments < end && (hole = strstr(format, "{}")); format = hole + 2)
    fprintf(stderr, "%.*s%" PRId64, (int)(hole - format), format, *arguments++);
  fprintf(stderr, "%s\n", format);
  if (*backtrace)
    fprintf(stderr, "\nBacktrace:\n%s%s", backtrace, backtrace[strlen(backtrace) - 1] == '\n' ? "" : "\n");
  exit(1);
}

void kz_fail(kz_context *context, int failure, const int64_t *arguments) {
  if (context->abandon_chunk) context->abandon_chunk(context, failure, arguments);
  kz_backend_finish(context);
  kz_report_failure(context, failure, arguments);
}

/* ---- Devices ---- */

static const char *const backend_names[] = {
  [KZ_BACKEND_C] = "c", [KZ_BACKEND_MULTICORE] = "multicore", [KZ_BACKEND_OPENCL] = "opencl", [KZ_BACKEND_CUDA] = "cuda"
};
static const char *const kind_names[] = {[KZ_GPU] = "gpu", [KZ_CPU] = "cpu", [KZ_OTHER_DEVICE] = "other"};

static void print_json_field(FILE *file, const char *name, const char *text) {
  fprintf(file, ",\"%s\":\"", name);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    fprintf(file, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
  fputc('"', file);
}

static void print_json(FILE *file, const kz_device_description *device) {
  bool is_host = kz_the_backend & (KZ_BACKEND_C | KZ_BACKEND_MULTICORE);
  fprintf(file, "{\"backend\":\"%s\"", backend_names[kz_the_backend]);
  print_json_field(file, "name", device->name);
  print_json_field(file, "kind", kind_names[device->kind]);
  print_json_field(file, "platform", device->platform);
  print_json_field(file, "driver", device->driver);
  fprintf(file, is_host ? ",\"selector\":\"\"" : ",\"selector\":\"#%d\"", device->number);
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
    fprintf(stderr, "Error: No %s matches \"%s\". The devices are:\n", considered ? "device" : "platform",
            considered ? options->device : options->platform);
    for (int i = 0; i < count; i++) print_text(stderr, &devices[i]);
    exit(1);
  }
  context->description = *chosen;
  free(devices);

  if (options->logging) {
    fputs("Using device ", stderr);
    print_text(stderr, &context->description);
  }
  if (kz_has_event_stream()) {
    char json[8192];
    FILE *file = fmemopen(json, sizeof json, "w");
    print_json(file, &context->description);
    fclose(file);
    kz_record_payload(KZ_EVENT_DEVICE, json, strlen(json));
  }
}
