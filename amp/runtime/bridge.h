/* What `bridge.c` needs of each back end to make its table. */
#ifndef KENAZ_AMP_BRIDGE_H
#define KENAZ_AMP_BRIDGE_H

#include "backend.h"
#include "context.h"

static inline const kz_amp_program *kz_amp_program_of(const kz_context *context) { return (void *)context->program; }

/* Null if the unit has none. */
const kz_amp_code *kz_amp_find_code(const kz_amp_unit *unit, const char *target);
bool kz_amp_is_built_for(const kz_amp_program *program, const char *target);

/* Fills in what only the back end knows of a device. Returns why the program cannot use it, or null. */
const char *kz_amp_examine(const kz_amp_program *program, const kz_device_description *found, kz_amp_device *device);

kz_buffer *kz_amp_share(kz_context *context, void *memory, int64_t bytes);
void kz_amp_hand_over(kz_context *context, kz_buffer *buffer, char *memory, int64_t offset, int64_t bytes, bool to_device);
void kz_amp_unshare(kz_buffer *buffer);
void kz_amp_launch(kz_context *context, int kernel, int64_t threads, int64_t tile, const kz_argument *arguments);

/* For `modules.c`, from the CUDA and OpenCL back ends. Gives the module a handle. */
struct kz_module;
void kz_amp_load(kz_context *context, struct kz_module *module, const kz_amp_unit *unit);

#endif
