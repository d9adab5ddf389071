#include "tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

/* The values that were set by name follow those in force. */
static int64_t *named_values(const kz_options *options, const kz_program *program) {
  return options->tuned + program->tunable_count;
}

static void settle_values(kz_options *options, const kz_program *program) {
  for (int i = 0; i < program->tunable_count; i++) {
    int64_t value = named_values(options, program)[i];
    if (value == KZ_UNSET && program->tunables[i].kind == KZ_THRESHOLD) value = options->default_threshold;
    options->tuned[i] = value == KZ_UNSET ? program->tunables[i].value : value;
  }
}

kz_options kz_default_options(const kz_program *program) {
  kz_options options = {.entry_point = "main", .default_threshold = KZ_UNSET};
  options.tuned = kz_zeroed(2 * program->tunable_count, sizeof(int64_t));
  for (int i = 0; i < program->tunable_count; i++) named_values(&options, program)[i] = KZ_UNSET;
  settle_values(&options, program);
  return options;
}

int kz_find_tunable(const kz_program *program, const char *name) {
  for (int i = 0; i < program->tunable_count; i++)
    if (!strcmp(program->tunables[i].name, name)) return i;
  return -1;
}

const char *kz_tunable_class(const kz_tunable *tunable) {
  return tunable->kind == KZ_THRESHOLD ? "threshold" : tunable->kind == KZ_SIZE ? "size" : "user";
}

static const char unused_settings[] = " default_num_groups default_num_thread_blocks default_grid_size "
                                      "default_tile_size default_reg_tile_size unified_memory ";

/* `names` has a space on each side of each name. */
static bool is_among(const char *name, const char *names) {
  char *spaced = kz_format(" %s ", name);
  bool is_found = strstr(names, spaced);
  free(spaced);
  return is_found;
}

bool kz_set_parameter(kz_options *options, const kz_program *program, const char *name, int64_t value) {
  int tunable = kz_find_tunable(program, name);
  bool is_block_size = is_among(name, " default_thread_block_size default_group_size ");
  if (tunable >= 0) named_values(options, program)[tunable] = value;
  else if (!strcmp(name, "default_threshold")) options->default_threshold = value;
  else if (is_block_size && kz_the_backend == KZ_BACKEND_OPENCL) options->block_threads = kz_max(value, 0);
  else if (!strcmp(name, "unified_memory") && kz_the_backend == KZ_BACKEND_CUDA) options->unified_memory = value > 0;
  else if (!is_block_size && !is_among(name, unused_settings)) return false;
  else if (value > 0 && options->owns_process)
    fprintf(stderr, "Warning: %s has no effect, as Kenaz makes that choice itself.\n", name);
  settle_values(options, program);
  return true;
}
