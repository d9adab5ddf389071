#include "cuda-compiler.h"

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda-api.h"

KZ_NVRTC_FUNCTIONS(KZ_DECLARE_FUNCTION)

/* ---- Finding the library ---- */

static void *open_matching(const char *folder, const char *pattern) {
  char *path = kz_format("%s/{lib64,lib}/%s", folder, pattern);
  glob_t found = {0};
  void *library = NULL;
  glob(path, GLOB_BRACE, NULL, &found);
  for (size_t i = 0; !library && i < found.gl_pathc; i++) library = dlopen(found.gl_pathv[i], RTLD_NOW);
  globfree(&found);
  free(path);
  return library;
}

/* An empty `toolkit` means wherever the system's loader looks. */
static void *open_in(const char *toolkit, int major) {
  char name[32], builtins[48];
  sprintf(name, major == 11 ? "libnvrtc.so.%d.2" : "libnvrtc.so.%d", major);
  if (!*toolkit) return dlopen(name, RTLD_NOW);
  void *library = open_matching(toolkit, name);
  /* NVRTC asks the system's loader for this by name, which succeeds if it is loaded already. */
  sprintf(builtins, "libnvrtc-builtins.so.%d.*", major);
  if (library) open_matching(toolkit, builtins);
  return library;
}

void kz_load_cuda_compiler(int driver_version) {
  static const char owner[] = "NVRTC";
  static _Atomic bool is_loaded;
  if (is_loaded) return;
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_ROOT"), getenv("CUDA_PATH"), "", "/usr/local/cuda",
                            "/usr/local/cuda-*", "/opt/cuda", getenv("CONDA_PREFIX")};
  void *library = NULL;
  /* A driver cannot load what a later major version of NVRTC makes. */
  for (int i = 0; !library && i < KZ_COUNT(toolkits); i++)
    for (int major = driver_version / 1000; toolkits[i] && !library && major >= 11; major--)
      library = open_in(toolkits[i], major);
  if (!library)
    kz_die("NVRTC (libnvrtc.so) was not found. Install a CUDA toolkit from version 11.2 to %d.x, or set CUDA_HOME to "
           "the folder of one.", driver_version / 1000);
  KZ_NVRTC_FUNCTIONS(KZ_LOAD_FUNCTION)
  is_loaded = true;
}

/* ---- Compiling ---- */

static void check(unsigned status) {
  if (status) kz_die("NVRTC failed: %s.", nvrtcGetErrorString(status));
}

/* Machine code for the device if NVRTC knows it, and otherwise PTX for the nearest older one. */
static char *architecture_flag(int architecture) {
  int count, nearest = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  int known[count];
  check(nvrtcGetSupportedArchs(known));
  for (int i = 0; i < count; i++)
    if (known[i] <= architecture) nearest = kz_max(nearest, known[i]);
  if (!nearest)
    kz_die("The GPU has compute capability %d.%d, which this NVRTC no longer supports. "
           "Set CUDA_HOME to an older toolkit.", architecture / 10, architecture % 10);
  return kz_format("--gpu-architecture=%s_%d", nearest == architecture ? "sm" : "compute", nearest);
}

static kz_bytes product(nvrtcProgram program, unsigned (*get_size)(nvrtcProgram, size_t *),
                        unsigned (*get)(nvrtcProgram, char *)) {
  kz_bytes result;
  check(get_size(program, &result.size));
  result.data = kz_zeroed(result.size + 1, 1);
  if (result.size > 0) check(get(program, result.data));
  return result;
}

int kz_cuda_compiler_version(int driver_version) {
  kz_load_cuda_compiler(driver_version);
  int major, minor;
  check(nvrtcVersion(&major, &minor));
  return major * 100 + minor;
}

kz_code kz_compile_cuda(kz_bytes source, const kz_options *options, int architecture, int driver_version) {
  int version = kz_cuda_compiler_version(driver_version), count = 0;
  const char *flags[options->compiler_option_count + 5];
  flags[count++] = "--generate-line-info";
  flags[count++] = "--disable-warnings";
  if (version >= 1204) flags[count++] = "--minimal"; /* Leaves out textures and such, to start sooner. */
  if (!kz_has_event_stream()) flags[count++] = "-DKZ_UNWATCHED";
  bool has_architecture = false;
  for (int i = 0; i < options->compiler_option_count; i++) {
    const char *flag = flags[count++] = options->compiler_options[i];
    has_architecture |= !strncmp(flag, "-arch", 5) || !strncmp(flag, "--gpu-architecture", 18);
  }
  char *own_architecture = has_architecture ? NULL : architecture_flag(architecture);
  if (own_architecture) flags[count++] = own_architecture;

  nvrtcProgram program;
  check(nvrtcCreateProgram(&program, source.data, "kernels.cu", 0, NULL, NULL));
  unsigned status = nvrtcCompileProgram(program, count, flags);
  free(own_architecture);
  if (status) {
    char *log = product(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).data;
    char *message = kz_format("NVRTC rejected the kernels (%s):\n%s", nvrtcGetErrorString(status), log);
    free(log);
    nvrtcDestroyProgram(&program);
    kz_throw(KZ_OTHER_ERROR, message);
  }
  kz_code code = {product(program, nvrtcGetCUBINSize, nvrtcGetCUBIN), product(program, nvrtcGetPTXSize, nvrtcGetPTX)};
  code.ptx.size = strlen(code.ptx.data);
  check(nvrtcDestroyProgram(&program));
  return code;
}

/* The machine code goes beside the PTX, and is empty if NVRTC does not know the architecture. */
void kz_compile_for_elsewhere(kz_bytes source, const kz_options *options) {
  int architecture, major, minor;
  if (sscanf(options->compile_for, "%d,%d.%d", &architecture, &major, &minor) != 3 || !options->dump_binary)
    kz_die("--compile-for needs --dump-ptx, and an architecture and a driver's version such as 90,12.4.");
  kz_code code = kz_compile_cuda(source, options, architecture, 1000 * major + 10 * minor);
  kz_write_file(options->dump_binary, code.ptx);
  kz_write_file(kz_format("%s.cubin", options->dump_binary), code.binary);
  exit(0);
}

/* ---- In the background ---- */

struct kz_compilation {
  kz_context *context;
  kz_bytes source;
  int driver_version;
  pthread_t thread;
  bool is_running, has_code;
  kz_code code;
  kz_compilation *next;
};

static void *compile_apart(void *given) {
  kz_compilation *job = given;
  kz_handler handler;
  KZ_TRY(&handler) {
    const kz_context *context = job->context;
    job->code = kz_compile_cuda(job->source, &context->options, context->description.architecture, job->driver_version);
    job->has_code = true;
  }
  if (kz_end_try(&handler)) free(handler.message);
  return NULL;
}

/* Also runs on exit: NVRTC must not be torn down under a thread that uses it. */
static void await_compilation(int status, void *given) {
  kz_compilation *job = given;
  if (job->is_running) pthread_join(job->thread, NULL);
  job->is_running = false;
}

bool kz_begin_compiling(kz_context *context, kz_compilation **list, kz_bytes source, int driver_version) {
  kz_load_cuda_compiler(driver_version);
  kz_compilation *job = kz_zeroed(1, sizeof *job);
  *job = (kz_compilation){context, source, driver_version, .next = *list};
  *list = job;
  on_exit(await_compilation, job);
  return job->is_running = !pthread_create(&job->thread, NULL, compile_apart, job);
}

bool kz_finish_compiling(kz_compilation *job, kz_bytes source, kz_code *code) {
  while (job && !(job->is_running && !strcmp(job->source.data, source.data))) job = job->next;
  if (!job) return false;
  await_compilation(0, job);
  *code = job->code;
  return job->has_code;
}
