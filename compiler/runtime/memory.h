/* The pool behind every buffer. A repetition that repeats an earlier one's requests finds them all here. */
#ifndef KENAZ_MEMORY_H
#define KENAZ_MEMORY_H

#include "kenaz.h"

typedef struct kz_block {
  kz_buffer buffer;
  struct kz_block *next; /* In the pool. */
  int64_t capacity;
  int size_class, site;
  void *host_memory; /* To free, where the contents are on the host. */
} kz_block;

enum { KZ_SIZE_CLASSES = 256 };

typedef struct {
  kz_block *unused[KZ_SIZE_CLASSES];
  int64_t live_bytes, peak_bytes; /* As requested. */
  int64_t held_bytes;             /* The capacity of all blocks, used or not. */
} kz_pool;

#endif
