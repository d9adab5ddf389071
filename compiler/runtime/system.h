/* What the runtime needs of the operating system. Each function ends the process with a message if it fails. */
#ifndef KENAZ_SYSTEM_H
#define KENAZ_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KZ_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define KZ_PRINTS(position) __attribute__((format(printf, position, position + 1)))

static inline int64_t kz_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t kz_max(int64_t a, int64_t b) { return a < b ? b : a; }

/* Prints "Error: " and the message, and exits with status 1. */
_Noreturn void kz_die(const char *format, ...) KZ_PRINTS(1);

/* Nanoseconds on the monotonic clock. */
int64_t kz_now(void);

void *kz_zeroed(size_t count, size_t size);
void *kz_resized(void *memory, size_t bytes);
char *kz_format(const char *format, ...) KZ_PRINTS(1);

/* `data` is followed by a zero byte that `size` does not count, or is null. */
typedef struct {
  char *data;
  size_t size;
} kz_bytes;

kz_bytes kz_read_file(const char *path);
kz_bytes kz_read_text(const char *path); /* Without a byte-order mark. */
void kz_write_file(const char *path, kz_bytes contents);

/* Writes everything, or returns false. Safe in a signal handler. */
bool kz_write_all(int descriptor, const void *data, size_t bytes);

/* Memory and swap together. */
int64_t kz_host_memory_bytes(void);

/* Memory for an array, aligned to 128 bytes, or null. `*to_free` receives the pointer for `free`. */
void *kz_host_allocate(int64_t bytes, void **to_free);

/* A function of a library that `dlopen` has loaded. `owner` names the library to the user. */
void *kz_symbol(void *library, const char *name, const char *owner);

/* For the tables that describe a driver's interface. Loading needs `library` and `owner` in scope. */
#define KZ_DEFINE_CONSTANT(name, value) name = value,
#define KZ_DECLARE_FUNCTION(result, name, parameters) static result(*name) parameters;
#define KZ_LOAD_FUNCTION(result, name, parameters) name = (result(*) parameters)kz_symbol(library, #name, owner);

#endif
