/* What the C API adds on CUDA and OpenCL. This is compiled only as part of a library, after `library-api.h`. */
#include <stdlib.h>

#include "device.h"
#include "library.h"

extern const char kz_device_code_text[];

#define SETS_STRING(function, field) \
  void function(struct futhark_context_config *cfg, const char *text) { cfg->options.field = kz_remember(cfg, text); }

#define SETS_PARAMETER(name) \
  void futhark_context_config_set_##name(struct futhark_context_config *cfg, int value) { \
    futhark_context_config_set_tuning_param(cfg, #name, kz_max(value, 0)); \
  }

SETS_STRING(futhark_context_config_set_device, device)
SETS_STRING(futhark_context_config_set_program, source_text)
SETS_STRING(futhark_context_config_dump_program_to, dump_source)
SETS_PARAMETER(unified_memory)
SETS_PARAMETER(default_threshold)
SETS_PARAMETER(default_thread_block_size)
SETS_PARAMETER(default_group_size)
SETS_PARAMETER(default_grid_size)
SETS_PARAMETER(default_num_groups)
SETS_PARAMETER(default_tile_size)

const char *futhark_context_config_get_program(struct futhark_context_config *cfg) {
  return cfg->options.source_text ? cfg->options.source_text : kz_device_code_text;
}

static void add_compiler_option(struct futhark_context_config *cfg, const char *option) {
  kz_options *options = &cfg->options;
  size_t bytes = (options->compiler_option_count + 1) * sizeof option;
  options->compiler_options = kz_resized(options->compiler_options, bytes);
  options->compiler_options[options->compiler_option_count++] = kz_remember(cfg, option);
}

#ifdef FUTHARK_BACKEND_cuda
SETS_STRING(futhark_context_dump_ptx_to, dump_binary)
SETS_STRING(futhark_context_config_load_ptx_from, load_binary)

void futhark_context_config_add_nvrtc_option(struct futhark_context_config *cfg, const char *option) {
  add_compiler_option(cfg, option);
}
#else
SETS_STRING(futhark_context_config_set_platform, platform)
SETS_STRING(futhark_context_config_load_binary_from, load_binary)

void futhark_context_config_add_build_option(struct futhark_context_config *cfg, const char *option) {
  add_compiler_option(cfg, option);
}

void futhark_context_config_set_command_queue(struct futhark_context_config *cfg, struct _cl_command_queue *queue) {
  cfg->options.command_queue = queue;
}

static void ask_for_device(struct futhark_context_config *cfg) {
  kz_context asking = kz_new_context(&kz_the_program, cfg->options);
  char answer[32] = "#";
  kz_print_devices(&asking);
  printf("Number of the device to use: ");
  fflush(stdout);
  if (scanf(" %*[#]") == EOF || scanf("%30[0-9]", answer + 1) != 1) return;
  cfg->options.platform = NULL;
  cfg->options.device = kz_remember(cfg, answer);
}

/* If there is no device to list, making the context says so. */
void futhark_context_config_select_device_interactively(struct futhark_context_config *cfg) {
  kz_handler handler;
  KZ_TRY(&handler) ask_for_device(cfg);
  if (kz_end_try(&handler)) free(handler.message);
}

struct _cl_command_queue *futhark_context_get_command_queue(struct futhark_context *ctx) {
  return kz_device_queue(ctx->core.backend->device);
}

struct _cl_program *futhark_context_get_program(struct futhark_context *ctx) {
  void *volatile program = NULL;
  KZ_GUARDED(ctx, program = kz_compile_all(&ctx->core)->handle);
  return program;
}
#endif
