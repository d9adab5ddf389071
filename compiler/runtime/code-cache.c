#include "code-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Followed by the parts, each padded with 1 to 8 zeros to a multiple of 8. */
enum { KERNELS, ASSUMPTIONS, BINARY, PTX, PARTS };
typedef struct {
  uint64_t checksum, key, sizes[PARTS];
} record_header;

/* Each edit and each new size of input adds kernels, so a file past this starts afresh. */
enum { MOST_BYTES = 16 << 20 };

static size_t padded(size_t bytes) { return (bytes + 8) & -8; }

static uint64_t hash(uint64_t so_far, const void *data, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 8) {
    uint64_t word = 0;
    if (bytes - at >= 8) memcpy(&word, (const char *)data + at, 8);
    else memcpy(&word, (const char *)data + at, bytes - at);
    so_far = (so_far ^ word) * 0x9e3779b97f4a7c15;
    so_far ^= so_far >> 32;
  }
  return so_far;
}

static uint64_t hash_text(uint64_t so_far, const char *text) { return hash(so_far, text, strlen(text) + 1); }

/* Covers all that a module's code depends on. */
static uint64_t key_of(kz_context *context, const kz_module *module) {
  const kz_device_description *device = &context->description;
  /* The runtime's own options to the device's compiler change only with its identity, and when it is watched. */
  char *source = kz_module_text(context, module).data;
  const char *parts[] = {KZ_RUNTIME_IDENTITY, device->platform, device->driver, device->name, source};
  uint64_t key = 1 + (kz_device_compiler_version ? kz_device_compiler_version() : 0);
  for (int i = 0; i < KZ_COUNT(parts); i++) key = hash_text(key, parts[i]);
  free(source);
  if (kz_is_watched(context)) key = hash_text(key, "watched");
  for (int i = 0; i < context->options.compiler_option_count; i++)
    key = hash_text(key, context->options.compiler_options[i]);
  return key;
}

static uint64_t checksum(const record_header *header, size_t record_bytes) {
  return hash(1, &header->key, record_bytes - sizeof header->checksum);
}

/* Anything but a file is left alone. */
bool kz_has_cache(const kz_options *options) {
  struct stat status;
  return options->cache_file && !options->load_binary &&
         (stat(options->cache_file, &status) || S_ISREG(status.st_mode));
}

/* Lists the records up to the first that is damaged or still being written, and cuts `file->size` to them. */
static kz_module *parse(kz_context *context, kz_bytes *file) {
  kz_own(context, file->data, free);
  kz_module *modules = NULL;
  size_t intact = 0;
  while (file->size - intact >= sizeof(record_header)) {
    const record_header *header = (record_header *)(file->data + intact);
    kz_bytes parts[PARTS];
    size_t end = intact + sizeof *header;
    for (int i = 0; i < PARTS && end <= file->size; i++) {
      parts[i] = (kz_bytes){file->data + end, header->sizes[i]};
      end += padded(parts[i].size < file->size ? parts[i].size : file->size);
    }
    if (end > file->size || header->checksum != checksum(header, end - intact)) break;
    kz_module *module = kz_owned(context, 1, sizeof *module);
    *module = (kz_module){.code = {parts[BINARY], parts[PTX]}, .kernels = (int *)parts[KERNELS].data,
                          .kernel_count = parts[KERNELS].size / sizeof(int), .assumptions = parts[ASSUMPTIONS].data,
                          .key = header->key, .is_cached = true, .next_cached = modules};
    modules = module;
    intact = end;
  }
  file->size = intact;
  return modules;
}

bool kz_module_holds(const kz_module *module, int kernel, const char *assumptions) {
  for (int i = 0; i < module->kernel_count; i++)
    if (module->kernels[i] == kernel) return !strcmp(module->assumptions, assumptions);
  return false;
}

kz_module *kz_find_module(kz_context *context, const kz_module *cached, int kernel, const char *assumptions) {
  while (cached && !(kz_module_holds(cached, kernel, assumptions) && cached->key == key_of(context, cached)))
    cached = cached->next_cached;
  return (kz_module *)cached;
}

kz_module *kz_read_cache(kz_context *context) {
  if (!kz_has_cache(&context->options) || access(context->options.cache_file, R_OK)) return NULL;
  kz_bytes file = kz_read_file(context->options.cache_file);
  return parse(context, &file);
}

static bool write_record(int descriptor, uint64_t key, const kz_module *module, kz_code code) {
  kz_bytes parts[PARTS] = {{(char *)module->kernels, module->kernel_count * sizeof(int)},
                           {(char *)module->assumptions, strlen(module->assumptions)}, code.binary, code.ptx};
  size_t bytes = sizeof(record_header);
  for (int i = 0; i < PARTS; i++) bytes += padded(parts[i].size);
  record_header *header = kz_zeroed(bytes, 1);
  char *at = (char *)(header + 1);
  for (int i = 0; i < PARTS; at += padded(parts[i++].size))
    if ((header->sizes[i] = parts[i].size)) memcpy(at, parts[i].data, parts[i].size);
  header->key = key;
  header->checksum = checksum(header, bytes);
  bool is_written = kz_write_all(descriptor, header, bytes);
  free(header);
  return is_written;
}

static bool adds_to(kz_context *context, const kz_module *held, const kz_module *module) {
  for (int i = 0; i < module->kernel_count; i++)
    if (!kz_find_module(context, held, module->kernels[i], module->assumptions)) return true;
  return false;
}

/* Writers take turns. Readers need no lock, as they stop at a record that is not whole. */
static bool append(kz_context *context, int descriptor, kz_module *modules) {
  if (flock(descriptor, LOCK_EX)) return false;
  kz_bytes file = kz_read_file(context->options.cache_file);
  const kz_module *held = parse(context, &file);
  if (file.size > MOST_BYTES) held = NULL;
  bool is_written = !ftruncate(descriptor, held ? file.size : 0);
  for (kz_module *module = modules; module && is_written; module = module->next)
    if (adds_to(context, held, module))
      is_written = write_record(descriptor, key_of(context, module), module, kz_device_code(context->backend->device, module));
  return is_written;
}

void kz_add_to_cache(kz_context *context, kz_module *modules) {
  const char *path = context->options.cache_file;
  int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor < 0 || !append(context, descriptor, modules))
    fprintf(context->log, "Warning: Cannot write the cache file %s: %s.\n", path, strerror(errno));
  if (descriptor >= 0) close(descriptor);
}
