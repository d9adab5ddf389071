/*
 * Where the kernels come from, and where they go: the executable, the options' files, the cache file, the events.
 * A program has many versions of each kernel and runs few, so a kernel is compiled when it is first launched.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "code-cache.h"

/* The driver of the build puts the kernels' source here. */
extern const char kz_device_code_text[];

kz_bytes kz_kernel_source(kz_context *context) {
  const kz_options *options = &context->options;
  const char *text = options->source_text ? options->source_text : kz_device_code_text;
  if (options->load_source) text = kz_own(context, kz_read_text(options->load_source).data, free);
  kz_bytes source = {(char *)text, strlen(text)};
  if (options->dump_source) {
    kz_write_file(options->dump_source, source);
    if (!options->dump_binary) exit(0);
  }
  return source;
}

/* ---- Sections: the text that only one kernel needs. All other text is part of every compilation. ---- */

static const char opening[] = "\n// begin kernel ", closing[] = "\n// end kernel";

/* The opening comment gives the kernel's number, or a word for the runtime's own. */
static void find_sections(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  kz_slot **link = &gpu->first_section;
  const char *counted = gpu->source.data;
  int line = 1;
  for (const char *start, *end; (start = strstr(counted, opening)) && (end = strstr(start, closing));) {
    const char *number = start + strlen(opening);
    for (; counted < end; counted++) line += *counted == '\n';
    kz_slot *slot = &gpu->slots[isdigit(*number) ? atoi(number) : kz_own_kernels(context)];
    slot->section = (kz_bytes){(char *)start, end - start};
    slot->next_line = line + 1;
    *link = slot;
    link = &slot->next_section;
  }
}

/* `line` is given if a section before the text was left out. A mere end of that goes too, so it is not in the cache's key. */
static void put_between(FILE *file, int line, const char *start, const char *end) {
  const char *after = line ? start + strlen(closing) : start;
  if (line && after + strspn(after, " \n") >= end) return;
  if (line) fprintf(file, "\n#line %d", line);
  fwrite(start, 1, end - start, file);
}

/* Leaves out the sections of the kernels that are not the module's, and keeps the numbers of the lines. */
kz_bytes kz_module_text(kz_context *context, const kz_module *module) {
  const struct kz_backend_state *gpu = context->backend;
  kz_bytes text;
  FILE *file = kz_open_text(&text);
  const char *rest = gpu->source.data;
  int line = 0;
  fputs(module->assumptions, file);
  for (const kz_slot *slot = gpu->first_section; slot; slot = slot->next_section) {
    if (kz_module_holds(module, slot - gpu->slots, module->assumptions)) continue;
    put_between(file, line, rest, slot->section.data);
    rest = slot->section.data + slot->section.size;
    line = slot->next_line;
  }
  put_between(file, line, rest, gpu->source.data + gpu->source.size);
  fputc('\n', file);
  fclose(file);
  return text;
}

/* ---- Compiling ---- */

static kz_module *new_module(kz_context *context) {
  kz_module *module = kz_owned(context, 1, sizeof *module);
  module->kernels = kz_owned(context, kz_own_kernels(context) + 1, sizeof(int));
  module->assumptions = "";
  return module;
}

static void include(kz_context *context, kz_module *module, int kernel) {
  module->kernels[module->kernel_count++] = kernel;
  context->backend->slots[kernel].module = module;
}

static void compile(kz_context *context, kz_module *module) {
  kz_bytes text = kz_module_text(context, module);
  kz_own(context, text.data, free);
  kz_device_compile(context->backend->device, module, text);
}

static bool may_run(kz_context *context, int kernel) {
  return context->limits[KZ_COOPERATIVE] || !context->program->kernels[kernel].uses_shared;
}

/*
 * A driver for CPUs does most of its work on a kernel when that is launched, and each compilation has a high fixed cost,
 * so the first takes along all that may run. Kernels whose text is not set apart come along too.
 */
static void compile_for(kz_context *context, int wanted, const char *assumptions) {
  struct kz_backend_state *gpu = context->backend;
  bool takes_all = context->description.kind == KZ_CPU && !gpu->has_compiled;
  kz_module *module = new_module(context);
  module->assumptions = assumptions;
  include(context, module, wanted);
  for (int kernel = 0; kernel < context->program->kernel_count && !*assumptions; kernel++) {
    const kz_slot *slot = &gpu->slots[kernel];
    if (!slot->module && (!slot->section.data || (takes_all && may_run(context, kernel))))
      include(context, module, kernel);
  }
  compile(context, module);
  gpu->has_compiled = true;
}

static kz_module *load_cached(kz_context *context, int kernel, const char *assumptions) {
  kz_module *module = kz_find_module(context, context->backend->cached, kernel, assumptions);
  if (!module || module->handle) return module;
  if (!kz_device_load(context->backend->device, module)) return NULL;
  if (context->options.logging) fprintf(context->log, "Took kernels from %s.\n", context->options.cache_file);
  return module;
}

static bool find_kernel(kz_context *context, int kernel, const char *assumptions) {
  kz_slot *slot = &context->backend->slots[kernel];
  kz_module *old = slot->module;
  if (!old || !old->handle || !kz_module_holds(old, kernel, assumptions)) {
    /* The next run will ask for it again, on its way to this one. */
    if (slot->is_ready && old && !old->is_cached && kz_has_cache(&context->options)) kz_add_to_cache(context, old);
    slot->is_ready = false;
    if (!(slot->module = load_cached(context, kernel, assumptions))) compile_for(context, kernel, assumptions);
  }
  return slot->is_ready = kz_device_find_kernel(context->backend->device, slot->module, kernel);
}

void kz_require_kernel(kz_context *context, int kernel, const kz_argument *arguments) {
  struct kz_backend_state *gpu = context->backend;
  /* Work left running would go uncounted, along with the compilation. */
  kz_device_wait(gpu->device);
  int64_t start = kz_now();
  kz_assumptions *made = &gpu->slots[kernel].assumptions;
  const char *assumptions = gpu->specialises ? kz_revise_assumptions(context, made, kernel, arguments) : "";
  if (!find_kernel(context, kernel, assumptions))
    kz_die("The device code has no kernel %s.", context->program->kernels[kernel].name);
  kz_record_compilation(context, (kz_event){KZ_EVENT_DEVICE_COMPILE, .reference = kernel, start, kz_now()});
}

bool kz_compile_soon(kz_context *context, int kernel, const kz_argument *arguments) {
  struct kz_backend_state *gpu = context->backend;
  if (!kz_device_compile_soon || gpu->slots[kernel].module || !gpu->slots[kernel].section.data) return false;
  const char *assumptions = gpu->specialises ? kz_revise_assumptions(context, &(kz_assumptions){0}, kernel, arguments) : "";
  if (kz_find_module(context, gpu->cached, kernel, assumptions)) return false;
  kz_bytes text = kz_module_text(context, &(kz_module){.kernels = &kernel, .kernel_count = 1, .assumptions = assumptions});
  kz_own(context, text.data, free);
  return kz_device_compile_soon(gpu->device, text);
}

/* ---- Starting ---- */

static kz_module *whole_program(kz_context *context) {
  kz_module *module = new_module(context);
  for (int kernel = 0; kernel <= kz_own_kernels(context); kernel++) include(context, module, kernel);
  return module;
}

static kz_module *load_binary(kz_context *context, const char *path) {
  bool is_cuda = kz_the_backend == KZ_BACKEND_CUDA;
  kz_module *module = whole_program(context);
  kz_bytes file = kz_read_file(path);
  kz_own(context, file.data, free);
  if (!is_cuda || !strncmp(file.data, "\177ELF", 4)) module->code.binary = file;
  else kz_own(context, (module->code.ptx = kz_read_text(path)).data, free);
  if (context->options.load_cubin) {
    module->code.binary = kz_read_file(context->options.load_cubin);
    kz_own(context, module->code.binary.data, free);
  }
  if (!kz_device_load(context->backend->device, module))
    kz_die("%s is not %s that %s can load.", path, is_cuda ? "PTX or a cubin" : "an OpenCL binary", context->description.name);
  return module;
}

kz_module *kz_compile_all(kz_context *context) {
  kz_module *module = new_module(context);
  for (int kernel = 0; kernel <= kz_own_kernels(context); kernel++) {
    if (kernel == kz_own_kernels(context) || may_run(context, kernel)) include(context, module, kernel);
    else context->backend->slots[kernel].module = NULL;
  }
  compile(context, module);
  return module;
}

static void dump_binary(kz_context *context, kz_module *module) {
  kz_code code = kz_device_code(context->backend->device, module);
  kz_write_file(context->options.dump_binary, kz_the_backend == KZ_BACKEND_CUDA ? code.ptx : code.binary);
  if (context->options.owns_process) exit(0);
}

void kz_prepare_kernels(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  const kz_options *options = &context->options;
  gpu->slots = kz_owned(context, kz_own_kernels(context) + 1, sizeof *gpu->slots);
  /* An edited kernel may use text in another's section. */
  if (!options->load_source && !options->source_text) find_sections(context);
  kz_module *loaded = options->load_binary ? load_binary(context, options->load_binary) : NULL;
  if (options->dump_binary) dump_binary(context, loaded ? loaded : kz_compile_all(context));
  if (context->program->kernel_count == 0) return;
  if (!loaded && gpu->source.size == 0) return; /* The program brings modules of its own, as C++ AMP does. */
  if (!loaded) kz_record_payload(KZ_EVENT_KERNEL_SOURCE, gpu->source.data, gpu->source.size);
  gpu->specialises = kz_specialises(context);
  gpu->cached = kz_read_cache(context);
  /* Under OpenCL it would often be a compilation for nothing. An edited source takes one compilation in any case. */
  bool may_have_mark = !context->program->is_written && (kz_is_watched(context) || !gpu->first_section);
  if (kz_the_backend == KZ_BACKEND_CUDA || may_have_mark) find_kernel(context, kz_own_kernels(context), "");
}

/* ---- After the run ---- */

/* A driver for CPUs spends up to a second on each kernel in a binary, so it is given again only those that ran. */
static void drop_idle_kernels(kz_context *context, kz_module *module) {
  int count = module->kernel_count;
  module->kernel_count = 0;
  for (int i = 0; i < count; i++) {
    kz_slot *slot = &context->backend->slots[module->kernels[i]];
    if (slot->module != module) continue;
    if (slot->is_ready || !slot->section.data) include(context, module, module->kernels[i]);
    else slot->module = NULL;
  }
  if (module->kernel_count < count) compile(context, module);
}

/* Links the modules that were used, in the order of their kernels. */
static kz_module *used_modules(kz_context *context) {
  kz_module *modules, **link = &modules;
  for (int kernel = 0; kernel <= kz_own_kernels(context); kernel++) {
    kz_module *module = context->backend->slots[kernel].module;
    if (!context->backend->slots[kernel].is_ready || !module || module->is_listed) continue;
    bool is_compiled = !module->is_cached && !context->options.load_binary;
    if (is_compiled && context->description.kind == KZ_CPU) drop_idle_kernels(context, module);
    module->is_listed = true;
    *link = module;
    link = &module->next;
  }
  *link = NULL;
  return modules;
}

static void record_code(kz_context *context, kz_module *modules) {
  kz_device *device = context->backend->device;
  for (int kernel = 0; kernel < context->program->kernel_count; kernel++) {
    if (!context->backend->slots[kernel].is_ready) continue;
    kz_resources needs = kz_device_resources(device, kernel);
    char *json =
      kz_format("{\"kernel\":%d,\"registers\":%d,\"staticSharedBytes\":%" PRId64 ",\"privateBytes\":%" PRId64 "}",
                kernel, needs.registers, needs.static_shared_bytes, needs.private_bytes);
    kz_record_payload(KZ_EVENT_KERNEL_RESOURCES, json, strlen(json));
    free(json);
  }
  kz_event_kind binary_kind = kz_the_backend == KZ_BACKEND_CUDA ? KZ_EVENT_CUBIN : KZ_EVENT_PROGRAM_BINARY;
  for (kz_module *module = modules; module; module = module->next) {
    kz_code code = kz_device_code(device, module);
    kz_record_payload(KZ_EVENT_PTX, code.ptx.data, code.ptx.size);
    kz_record_payload(binary_kind, code.binary.data, code.binary.size);
  }
}

void kz_backend_keep_code(kz_context *context) {
  bool is_cache_behind = context->backend->has_compiled && kz_has_cache(&context->options);
  if (!is_cache_behind && !kz_has_event_stream()) return;
  kz_module *modules = used_modules(context);
  if (is_cache_behind) kz_add_to_cache(context, modules);
  if (kz_has_event_stream()) record_code(context, modules);
}
