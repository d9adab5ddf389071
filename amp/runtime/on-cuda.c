/* The CUDA runtime. The driver compiles the PTX, so running needs no toolkit. */
#include "bridge.h"
#include "device.h"

const char *kz_amp_examine(const kz_amp_program *program, const kz_device_description *found, kz_amp_device *device) {
  device->has_doubles = true;
  return kz_amp_is_built_for(program, "ptx") ? NULL : "The program was built without PTX.";
}

void kz_amp_load(kz_context *context, kz_module *module, const kz_amp_unit *unit) {
  const kz_amp_code *ptx = kz_amp_find_code(unit, "ptx");
  context->options.source_text = ""; /* These kernels are not Kenaz's, so one may not start before the last has ended. */
  module->code.ptx = (kz_bytes){(char *)ptx->start, ptx->end - ptx->start};
  if (!kz_device_load(context->backend->device, module)) kz_die("%s cannot load the program's PTX.", context->description.name);
}

/* No device is said to share memory. */
kz_buffer *kz_amp_share(kz_context *context, void *memory, int64_t bytes) { return NULL; }
void kz_amp_hand_over(kz_context *context, kz_buffer *buffer, char *memory, int64_t offset, int64_t bytes, bool to_device) {}
void kz_amp_unshare(kz_buffer *buffer) {}
