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

static kz_bytes read_text(const char *path) {
  kz_bytes text = kz_read_file(path);
  if (strlen(text.data) != text.size) kz_die("%s is not UTF-8 text.", path);
  if (!strncmp(text.data, "\xef\xbb\xbf", 3)) memmove(text.data, text.data + 3, (text.size -= 3) + 1);
  return text;
}

kz_bytes kz_kernel_source(const kz_options *options) {
  kz_bytes source = {(char *)kz_device_code_text, strlen(kz_device_code_text)};
  if (options->load_source) source = read_text(options->load_source);
  if (options->dump_source) {
    kz_write_file(options->dump_source, source);
    if (!options->dump_binary) exit(0);
  }
  return source;
}

/* ---- Leaving kernels out. A driver for CPUs spends up to a second on each, and most versions never run there. ---- */

/* The executable's own OpenCL C with only the wanted kernels. The others are blanked, so lines keep their numbers. */
static kz_bytes source_with_only(const kz_program *program, const bool *is_wanted) {
  static const char opening[] = "\n__kernel void ";
  kz_bytes source = {kz_format("%s", kz_device_code_text), strlen(kz_device_code_text)};
  for (char *at = source.data, *end; (at = strstr(at, opening)) && (end = strstr(at, "\n}\n")); at = end) {
    const char *name = at + strlen(opening);
    size_t length = strcspn(name, "(");
    for (int i = 0; i < program->kernel_count && at < end; i++) {
      if (is_wanted[i] || strncmp(program->kernels[i].name, name, length) || program->kernels[i].name[length]) continue;
      for (; at < end + 2; at++) *at = *at == '\n' ? '\n' : ' ';
    }
  }
  return source;
}

static bool may_leave_out(kz_context *context) {
  return context->description.kind == KZ_CPU && !context->options.load_source && !context->options.load_binary;
}

static kz_bytes source_without_cooperation(const kz_program *program) {
  bool is_wanted[program->kernel_count + 1];
  for (int i = 0; i < program->kernel_count; i++) is_wanted[i] = !program->kernels[i].uses_shared;
  return source_with_only(program, is_wanted);
}

void kz_require_kernel(kz_context *context, int kernel) {
  struct kz_backend_state *gpu = context->backend;
  gpu->was_launched[kernel] = true;
  if (!gpu->is_found[kernel] && may_leave_out(context)) {
    kz_device_compile(gpu->device, source_with_only(context->program, gpu->was_launched));
    gpu->is_found[kernel] = kz_device_find_kernel(gpu->device, kernel);
  }
  if (!gpu->is_found[kernel]) kz_die("The device code has no kernel %s.", context->program->kernels[kernel].name);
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

static uint64_t cache_key(kz_context *context, kz_bytes source) {
  const kz_device_description *device = &context->description;
  /* The runtime's own options to the device's compiler change only with its identity. */
  const char *parts[] = {KZ_RUNTIME_IDENTITY, device->platform, device->driver, device->name, source.data};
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

static void compile_or_reuse(kz_context *context, kz_bytes source) {
  kz_device *device = context->backend->device;
  const char *path = context->options.cache_file;
  struct stat status;
  if (path && !stat(path, &status) && !S_ISREG(status.st_mode)) path = NULL; /* Renaming would replace /dev/null. */
  uint64_t key = path ? cache_key(context, source) : 0;
  if (path && load_cache(device, path, key)) {
    if (context->options.logging) fprintf(stderr, "Took the kernels from %s.\n", path);
    return;
  }
  kz_device_compile(device, source);
  if (path) save_cache(device, path, key);
}

void kz_build_kernels(kz_context *context, kz_bytes source) {
  const kz_options *options = &context->options;
  kz_device *device = context->backend->device;
  bool is_cuda = kz_the_backend == KZ_BACKEND_CUDA;
  if (options->load_binary) {
    const char *path = options->load_binary;
    if (!kz_device_load(device, is_cuda ? (kz_code){.ptx = read_text(path)} : (kz_code){.binary = kz_read_file(path)}))
      kz_die("%s is not %s that %s can load.", path, is_cuda ? "PTX" : "an OpenCL binary", context->description.name);
  } else if (context->program->kernel_count > 0 || options->dump_binary) {
    kz_record_payload(KZ_EVENT_KERNEL_SOURCE, source.data, source.size);
    bool works_alone = may_leave_out(context) && !context->limits[KZ_COOPERATIVE];
    compile_or_reuse(context, works_alone ? source_without_cooperation(context->program) : source);
  }
  if (options->dump_binary) {
    kz_code code = kz_device_code(device);
    kz_write_file(options->dump_binary, is_cuda ? code.ptx : code.binary);
    exit(0);
  }
  for (int kernel = 0; kernel < context->program->kernel_count; kernel++)
    context->backend->is_found[kernel] = kz_device_find_kernel(device, kernel);
}

void kz_backend_record_code(kz_context *context) {
  if (context->program->kernel_count == 0) return;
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
  /* Asking such a driver for a binary makes it finish compiling every kernel in the program. */
  if (may_leave_out(context))
    kz_device_compile(device, source_with_only(context->program, context->backend->was_launched));
  kz_code code = kz_device_code(device);
  kz_event_kind binary_kind = kz_the_backend == KZ_BACKEND_CUDA ? KZ_EVENT_CUBIN : KZ_EVENT_PROGRAM_BINARY;
  kz_record_payload(KZ_EVENT_PTX, code.ptx.data, code.ptx.size);
  kz_record_payload(binary_kind, code.binary.data, code.binary.size);
}
