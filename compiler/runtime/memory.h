/* The pool behind every buffer. A repetition that repeats an earlier one's requests finds them all here. */
#ifndef KENAZ_MEMORY_H
#define KENAZ_MEMORY_H

#include "kenaz.h"

typedef struct kz_block {
  kz_buffer buffer;
  struct kz_block *next;    /* In the pool. */
  struct kz_block *earlier; /* Among all blocks, used or not. */
  int64_t kept;             /* How many of the references belong to values that outlive a failure. */
  int64_t capacity;
  int size_class, site;
  void *host_memory; /* To free, where the contents are on the host. */
} kz_block;

/* No size has the last class. It is for memory that belongs to the host program. */
enum { KZ_SIZE_CLASSES = 256, KZ_FOREIGN = KZ_SIZE_CLASSES - 1 };

typedef struct {
  kz_block *unused[KZ_SIZE_CLASSES], *latest;
  int64_t live_bytes, peak_bytes; /* As requested. */
  int64_t held_bytes;             /* The capacity of all blocks, used or not. */
  bool is_exact;                  /* No block is reused, or larger than it must be. */
} kz_pool;

/* A buffer, with one reference, whose contents stay the caller's. */
kz_buffer *kz_adopt(kz_context *context, void *data, int64_t bytes);

/* After a failure, drops the references that the abandoned code held: all but the kept ones. */
void kz_reclaim(kz_context *context);

/* Gives the unused blocks back to the system. */
void kz_empty_pools(kz_context *context);

/* Gives back the used ones too. */
void kz_free_memory(kz_context *context);

#endif
