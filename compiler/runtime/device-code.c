/* Where the kernels come from, and where they go: the executable, the options' files, the cache file, the events. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"

/* The driver of the build puts the kernels' source here. */
extern const char kz_device_code_text[];

kz_bytes kz_kernel_source(const kz_options *options) {
  kz_bytes source = {(char *)kz_device_code_text, strlen(kz_device_code_text)};
  if (options->load_source) source = kz_read_text(options->load_source);
  if (options->dump_source) {
    kz_write_file(options->dump_source, source);
    if (!options->dump_binary) exit(0);
  }
  return source;
}

/* ---- The cache file: this header, the binary, a zero byte, and the PTX ---- */

typedef struct {
  uint64_t key, checksum, binary_size, ptx_size;
} cache_header;

/* FNV-1a. */
static uint64_t hash(uint64_t so_far, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) so_far = (so_far ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
  return so_far;
}

static uint64_t hash_text(uint64_t so_far, const char *text) { return hash(so_far, text, strlen(text) + 1); }

static uint64_t cache_key(kz_context *context) {
  const kz_device_description *device = &context->description;
  /* The runtime's own options to the device's compiler change only with its identity. */
  const char *source = context->backend->source.data;
  const char *parts[] = {KZ_RUNTIME_IDENTITY, device->platform, device->driver, device->name, source};
  uint64_t key = 0xcbf29ce484222325;
  for (int i = 0; i < KZ_COUNT(parts); i++) key = hash_text(key, parts[i]);
  for (int i = 0; i < context->options.compiler_option_count; i++)
    key = hash_text(key, context->options.compiler_options[i]);
  return key;
}

static uint64_t checksum(uint64_t key, kz_code code) {
  return hash(hash(key, code.binary.data, code.binary.size), code.ptx.data, code.ptx.size);
}

static bool load_cache(kz_device *device, const char *path, uint64_t key) {
  if (access(path, R_OK)) return false;
  kz_bytes file = kz_read_file(path);
  cache_header header = {0};
  if (file.size > sizeof header) memcpy(&header, file.data, sizeof header);
  size_t rest = file.size - sizeof header - 1;
  if (header.key == key && header.binary_size <= rest && header.ptx_size == rest - header.binary_size) {
    char *binary = file.data + sizeof header;
    kz_code code = {{binary, header.binary_size}, {binary + header.binary_size + 1, header.ptx_size}};
    if (checksum(key, code) == header.checksum && kz_device_load(device, code)) return true;
  }
  free(file.data);
  return false;
}

/* Other processes see the old file or the new one, never a part. */
static void save_cache(kz_device *device, const char *path, uint64_t key) {
  kz_code code = kz_device_code(device);
  cache_header header = {key, checksum(key, code), code.binary.size, code.ptx.size};
  char *partial = kz_format("%s.XXXXXX", path);
  int file = mkstemp(partial);
  bool saved = file >= 0 && kz_write_all(file, &header, sizeof header) &&
               kz_write_all(file, code.binary.data, code.binary.size) && kz_write_all(file, "", 1) &&
               kz_write_all(file, code.ptx.data, code.ptx.size) && !rename(partial, path);
  if (!saved) fprintf(stderr, "Warning: Cannot write the cache file %s: %s.\n", path, strerror(errno));
  if (!saved && file >= 0) unlink(partial);
  if (file >= 0) close(file);
  free(partial);
}

/* The cache file's path, if there is one. Anything but a file is left alone: renaming would replace /dev/null. */
static const char *cache_path(const kz_options *options) {
  struct stat status;
  const char *path = options->dump_binary ? NULL : options->cache_file;
  return path && (stat(path, &status) || S_ISREG(status.st_mode)) ? path : NULL;
}

/* ---- Compiling ---- */

/*
 * A driver for CPUs spends up to a second on each kernel in a binary, and most versions never run there. So it is
 * given only the kernels that can run, and its binary is made at the end, from those that did.
 */
static bool is_selective(kz_context *context) {
  return context->description.kind == KZ_CPU && !context->options.load_binary;
}

/* Generated OpenCL C leaves out kernel N if KZ_WITHOUT_N is defined. */
static void compile_needed(kz_context *context, bool with_those_that_may_run) {
  struct kz_backend_state *gpu = context->backend;
  kz_bytes text;
  FILE *file = open_memstream(&text.data, &text.size);
  for (int i = 0; i < context->program->kernel_count; i++) {
    bool may_run = context->limits[KZ_COOPERATIVE] || !context->program->kernels[i].uses_shared;
    if (!gpu->is_needed[i] && !(with_those_that_may_run && may_run)) fprintf(file, "#define KZ_WITHOUT_%d\n", i);
  }
  fprintf(file, "#line 1\n%s", gpu->source.data);
  fclose(file);
  kz_device_compile(gpu->device, text);
  free(text.data);
}

static void find_kernels(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  for (int i = 0; i < context->program->kernel_count; i++)
    gpu->is_found[i] = gpu->is_found[i] || kz_device_find_kernel(gpu->device, i);
}

static void compile(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  if (is_selective(context)) compile_needed(context, true);
  else kz_device_compile(gpu->device, gpu->source);
  gpu->has_compiled = true;
  find_kernels(context);
}

static void compile_or_reuse(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  const char *path = cache_path(&context->options);
  if (path && load_cache(gpu->device, path, cache_key(context))) {
    if (context->options.logging) fprintf(stderr, "Took the kernels from %s.\n", path);
    find_kernels(context);
    memcpy(gpu->is_needed, gpu->is_found, context->program->kernel_count * sizeof(bool));
  } else {
    compile(context);
    if (path && !is_selective(context)) save_cache(gpu->device, path, cache_key(context));
  }
}

static void load_binary(kz_context *context, const char *path) {
  bool is_cuda = kz_the_backend == KZ_BACKEND_CUDA;
  kz_code code = is_cuda ? (kz_code){.ptx = kz_read_text(path)} : (kz_code){.binary = kz_read_file(path)};
  if (!kz_device_load(context->backend->device, code))
    kz_die("%s is not %s that %s can load.", path, is_cuda ? "PTX" : "an OpenCL binary", context->description.name);
  find_kernels(context);
}

void kz_build_kernels(kz_context *context) {
  struct kz_backend_state *gpu = context->backend;
  const kz_options *options = &context->options;
  gpu->is_found = kz_zeroed(context->program->kernel_count, sizeof(bool));
  gpu->is_needed = kz_zeroed(context->program->kernel_count, sizeof(bool));
  if (options->load_binary) {
    load_binary(context, options->load_binary);
  } else if (context->program->kernel_count > 0 || options->dump_binary) {
    kz_record_payload(KZ_EVENT_KERNEL_SOURCE, gpu->source.data, gpu->source.size);
    compile_or_reuse(context);
  }
  if (options->dump_binary) {
    kz_code code = kz_device_code(gpu->device);
    kz_write_file(options->dump_binary, kz_the_backend == KZ_BACKEND_CUDA ? code.ptx : code.binary);
    exit(0);
  }
}

void kz_require_kernel(kz_context *context, int kernel) {
  struct kz_backend_state *gpu = context->backend;
  gpu->is_needed[kernel] = true;
  if (!gpu->is_found[kernel] && is_selective(context)) compile(context);
  if (!gpu->is_found[kernel]) kz_die("The device code has no kernel %s.", context->program->kernels[kernel].name);
}

/* ---- After the run ---- */

static void record_code(kz_context *context) {
  kz_device *device = context->backend->device;
  for (int kernel = 0; kernel < context->program->kernel_count; kernel++) {
    if (!context->backend->is_found[kernel]) continue;
    kz_resources needs = kz_device_resources(device, kernel);
    char *json =
      kz_format("{\"kernel\":%d,\"registers\":%d,\"staticSharedBytes\":%" PRId64 ",\"privateBytes\":%" PRId64 "}",
                kernel, needs.registers, needs.static_shared_bytes, needs.private_bytes);
    kz_record_payload(KZ_EVENT_KERNEL_RESOURCES, json, strlen(json));
    free(json);
  }
  kz_code code = kz_device_code(device);
  kz_event_kind binary_kind = kz_the_backend == KZ_BACKEND_CUDA ? KZ_EVENT_CUBIN : KZ_EVENT_PROGRAM_BINARY;
  kz_record_payload(KZ_EVENT_PTX, code.ptx.data, code.ptx.size);
  kz_record_payload(binary_kind, code.binary.data, code.binary.size);
}

void kz_backend_keep_code(kz_context *context) {
  const char *path = cache_path(&context->options);
  if (context->program->kernel_count == 0 || !(path || kz_has_event_stream())) return;
  if (is_selective(context) && context->backend->has_compiled) {
    compile_needed(context, false);
    if (path) save_cache(context->backend->device, path, cache_key(context));
  }
  if (kz_has_event_stream()) record_code(context);
}
