/* What a command line, or a library's configuration, has chosen. */
#ifndef KENAZ_OPTIONS_H
#define KENAZ_OPTIONS_H

#include "kenaz.h"

typedef enum { KZ_BACKEND_C = 1, KZ_BACKEND_OPENCL = 2, KZ_BACKEND_CUDA = 4, KZ_BACKEND_MULTICORE = 8 } kz_backend;

enum { KZ_MOST_THREADS = 1024 };

typedef struct {
  bool owns_process; /* False in a library, which must leave the environment, limits and signals alone. */
  const char *entry_point;
  int64_t runs; /* 0 for one run with no warm-up. */
  const char *times_file;
  bool binary_output, no_output, debugging, logging, profiling;
  enum { KZ_NO_LIST, KZ_LIST_TEXT, KZ_LIST_JSON } list_devices;
  const char *device, *platform;
  const char *cache_file;
  const char *dump_folder, *dump_format;
  bool dumps_arguments, dumps_results;
  const char *dump_source, *load_source, *dump_binary, *load_binary; /* On CUDA, the binary is PTX. */
  const char *load_cubin, *compile_for;
  const char **compiler_options;
  int compiler_option_count;
  const char *source_text; /* Takes the place of the kernels' source. */
  void *command_queue;     /* OpenCL's, from the host program. */
  bool unified_memory;
  int64_t default_threshold;
  int64_t *tuned; /* A value for each of the program's tunables. */
  int64_t block_threads; /* The most in a block, or 0 to leave that to the device. */
  int64_t threads, chunk_work; /* For the multicore back end. 0 leaves the choice to it. */
} kz_options;

/* Exits after options that only print, and after mistakes. */
kz_options kz_parse_options(int argc, char **argv, const kz_program *program, kz_backend backend, bool is_server);

#endif
