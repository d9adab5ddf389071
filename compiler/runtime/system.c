#include "system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

_Thread_local kz_handler *kz_innermost_handler;

void kz_throw(kz_status status, char *message) {
  if (kz_innermost_handler && message) {
    kz_innermost_handler->status = status;
    kz_innermost_handler->message = message;
    longjmp(kz_innermost_handler->target, 1);
  }
  flockfile(stderr); /* Never unlocked, so that of several threads only one reports and exits. */
  fprintf(stderr, "Error: %s\n", message ? message : "Out of memory on the host.");
  exit(1);
}

void kz_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message;
  int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  kz_throw(KZ_OTHER_ERROR, length < 0 ? NULL : message);
}

int64_t kz_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void *present(void *memory) {
  if (!memory) kz_throw(KZ_OUT_OF_MEMORY, strdup("Out of memory on the host."));
  return memory;
}

void *kz_zeroed(size_t count, size_t size) { return present(calloc(count ? count : 1, size)); }

void *kz_resized(void *memory, size_t bytes) { return present(realloc(memory, bytes)); }

char *kz_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return present(length < 0 ? NULL : text);
}

FILE *kz_open_text(kz_bytes *text) { return present(open_memstream(&text->data, &text->size)); }

void kz_print_json_field(FILE *file, const char *name, const char *text) {
  fprintf(file, ",\"%s\":\"", name);
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    if (*at < ' ' || *at == '"' || *at == '\\') fprintf(file, "\\u%04x", *at);
    else fputc(*at, file);
  fputc('"', file);
}

kz_bytes kz_read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  kz_bytes contents = {0};
  for (size_t room = 1 << 16; file && !feof(file) && !ferror(file); room *= 2) {
    contents.data = kz_resized(contents.data, room + 1);
    contents.size += fread(contents.data + contents.size, 1, room - contents.size, file);
    contents.data[contents.size] = 0;
  }
  int error = !file || ferror(file) ? errno : 0;
  if (file) fclose(file);
  if (!error) return contents;
  free(contents.data);
  kz_die("Cannot read %s: %s.", path, strerror(error));
}

kz_bytes kz_read_text(const char *path) {
  kz_bytes text = kz_read_file(path);
  if (strlen(text.data) != text.size) {
    free(text.data);
    kz_die("%s is not UTF-8 text.", path);
  }
  if (!strncmp(text.data, "\xef\xbb\xbf", 3)) memmove(text.data, text.data + 3, (text.size -= 3) + 1);
  return text;
}

void kz_write_file(const char *path, kz_bytes contents) {
  int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (descriptor < 0 || !kz_write_all(descriptor, contents.data, contents.size) || close(descriptor))
    kz_die("Cannot write %s: %s.", path, strerror(errno));
}

bool kz_write_all(int descriptor, const void *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    ssize_t written = write(descriptor, (const char *)data + done, bytes - done);
    if (written >= 0) done += written;
    else if (errno != EINTR) return false;
  }
  return true;
}

int64_t kz_host_memory_bytes(void) {
  struct sysinfo system;
  sysinfo(&system);
  return (int64_t)(system.totalram + system.totalswap) * system.mem_unit;
}

static uintptr_t round_up(uintptr_t address, uintptr_t unit) { return (address + unit - 1) & -unit; }

void *kz_host_allocate(int64_t bytes, void **to_free) {
  enum { ALIGNMENT = 128, HUGE_PAGE = 2 << 20, STAGGER = 4096 + 3 * ALIGNMENT, STAGGERS = 16 };
  if (bytes < HUGE_PAGE) return (void *)round_up((uintptr_t)(*to_free = malloc(bytes + ALIGNMENT)), ALIGNMENT);

  /* Arrays that start at the same place in their pages would compete for the same cache sets. */
  static _Thread_local unsigned made;
  size_t stagger = made++ % STAGGERS * STAGGER, whole = round_up(bytes + stagger, 4096);
  if (posix_memalign(to_free, HUGE_PAGE, whole)) return NULL;
  madvise(*to_free, whole, MADV_HUGEPAGE);
  return (char *)*to_free + stagger;
}

void *kz_symbol(void *library, const char *name, const char *owner) {
  void *symbol = dlsym(library, name);
  if (!symbol) kz_die("%s is too old: it lacks %s.", owner, name);
  return symbol;
}
