/* Launching on CUDA and OpenCL. A source file's kernels are one module, which is loaded when one of them first runs. */
#include "bridge.h"
#include "device.h"

/* With no source, the device layer compiles nothing by itself. */
const char kz_device_code_text[] = "";

static kz_module *module_for(kz_context *context, int kernel) {
  const kz_amp_program *program = kz_amp_program_of(context);
  const kz_amp_unit *unit = program->kernels[kernel]->unit;
  for (int other = 0; other < program->program.kernel_count; other++)
    if (program->kernels[other]->unit == unit && context->backend->slots[other].is_ready)
      return context->backend->slots[other].module;
  kz_module *module = kz_owned(context, 1, sizeof *module);
  module->is_cached = true; /* So it is never compiled again. */
  kz_amp_load(context, module, unit);
  return module;
}

void kz_amp_launch(kz_context *context, int kernel, int64_t threads, int64_t tile, const kz_argument *arguments) {
  kz_slot *slot = &context->backend->slots[kernel];
  if (!slot->is_ready) {
    kz_backend_finish(context); /* Work left running would go uncounted, along with the compilation. */
    int64_t start = kz_now();
    slot->module = module_for(context, kernel);
    slot->is_ready = kz_device_find_kernel(context->backend->device, slot->module, kernel);
    if (!slot->is_ready) kz_die("The device code has no kernel %s.", context->program->kernels[kernel].name);
    kz_record_compilation(context, (kz_event){KZ_EVENT_DEVICE_COMPILE, .reference = kernel, start, kz_now()});
  }
  int64_t block = tile ? tile : kz_device_limit(context, KZ_BLOCK_THREADS);
  kz_launch(context, kernel, (threads + block - 1) / block, block, 0, arguments);
}
