/* What the runtime needs of the operating system. Each function throws if it fails. */
#ifndef KENAZ_SYSTEM_H
#define KENAZ_SYSTEM_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define KZ_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define KZ_PRINTS(position) __attribute__((format(printf, position, position + 1)))

static inline int64_t kz_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t kz_max(int64_t a, int64_t b) { return a < b ? b : a; }

/* ---- Errors ---- */

/* The numbers are those of the C API. */
typedef enum { KZ_SUCCESS, KZ_OTHER_ERROR, KZ_PROGRAM_ERROR, KZ_OUT_OF_MEMORY } kz_status;

typedef struct kz_handler {
  jmp_buf target;
  struct kz_handler *outer;
  volatile kz_status status;
  char *volatile message; /* For the handler's owner to free. */
} kz_handler;

/* Runs the statement that follows until that ends or throws. Either way, `kz_end_try` must come next. */
#define KZ_TRY(handler) \
  kz_begin_try(handler); \
  if (!setjmp((handler)->target))

extern _Thread_local kz_handler *kz_innermost_handler;

static inline void kz_begin_try(kz_handler *handler) {
  handler->outer = kz_innermost_handler;
  handler->status = KZ_SUCCESS;
  handler->message = NULL;
  kz_innermost_handler = handler;
}

static inline kz_status kz_end_try(kz_handler *handler) {
  kz_innermost_handler = handler->outer;
  return handler->status;
}

/* Gives the message to this thread's innermost handler. Without one, prints "Error: " and it, and exits with 1. */
_Noreturn void kz_throw(kz_status status, char *message);

/* Throws KZ_OTHER_ERROR. */
_Noreturn void kz_die(const char *format, ...) KZ_PRINTS(1);

/* ---- Time, memory and files ---- */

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

/* Closing the file puts what was written in `text`. */
FILE *kz_open_text(kz_bytes *text);

/* A comma, and then a field whose value is a string. */
void kz_print_json_field(FILE *file, const char *name, const char *text);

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
