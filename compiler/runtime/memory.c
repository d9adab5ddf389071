#include "memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

/* Capacities go up in units to four units, and then in four steps to each doubling. */
enum { UNIT = 64, STEPS = 4, LARGE = 1 << 16, MOST_ORDERED = 64 };

static int class_of(int64_t bytes) {
  uint64_t last_unit = (kz_max(bytes, 1) - 1) / UNIT;
  int doublings = 61 - __builtin_clzll(last_unit | STEPS);
  return STEPS * doublings + (last_unit >> doublings);
}

static int64_t capacity_of(int size_class) {
  int doublings = kz_max(size_class / STEPS - 1, 0);
  return (int64_t)(size_class - STEPS * doublings + 1) * UNIT << doublings;
}

static __attribute__((noinline)) void trace(kz_context *context, kz_event_kind kind, kz_block *block, int64_t start) {
  int64_t now = kz_now(), bytes = kind == KZ_EVENT_RELEASE ? block->capacity : block->buffer.bytes;
  kz_record(context, (kz_event){kind, .reference = block->site, .start = start ? start : now, .end = now,
                                .bytes = bytes, .address = (uintptr_t)block->buffer.data});
}

static void empty_pool(kz_context *context) {
  kz_backend_finish(context); /* Queued work may still use these blocks. */
  kz_pool *pool = &context->pool;
  memset(pool->unused, 0, sizeof pool->unused);
  for (kz_block **link = &pool->latest, *block; (block = *link);) {
    if (block->buffer.references > 0) {
      link = &block->earlier;
      continue;
    }
    int64_t start = kz_now();
    *link = block->earlier;
    pool->held_bytes -= block->capacity;
    if (block->size_class != KZ_FOREIGN) kz_backend_free(context, block);
    if (context->traces_memory) trace(context, KZ_EVENT_RELEASE, block, start);
    free(block);
  }
}

static _Noreturn void refuse(kz_context *context, int64_t bytes, int site) {
  kz_backend_finish(context); /* An absurd size may be the result of a kernel's failure. */
  const char *name = kz_site_name(context, site);
  bool overflowed = bytes < 0 || bytes == INT64_MAX;
  kz_throw(KZ_OUT_OF_MEMORY,
           kz_format("Out of memory: cannot allocate %s%" PRId64 " bytes%s%s. "
                     "%" PRId64 " bytes are in use, and %s has %" PRId64 ".",
                     overflowed ? "more than " : "", overflowed ? INT64_MAX : bytes, *name ? " for " : "", name,
                     context->pool.live_bytes, context->description.name, context->description.memory_bytes));
}

/* Systems promise more memory than they have, and kill the process later, so the device's size is a limit too. */
static bool obtain(kz_context *context, kz_block *block, int64_t limit) {
  return context->pool.held_bytes + block->capacity <= limit && kz_backend_allocate(context, block);
}

static kz_block *enlist(kz_pool *pool, kz_block block) {
  block.earlier = pool->latest;
  pool->latest = memcpy(kz_zeroed(1, sizeof block), &block, sizeof block);
  pool->held_bytes += block.capacity;
  return pool->latest;
}

static int64_t rounded_up(int64_t bytes, int unit) { return (kz_max(bytes, 1) + unit - 1) / unit * unit; }

/* A large array gets room to grow only once a block of its class has proved too small. */
static kz_block *new_block(kz_context *context, int64_t bytes, int site) {
  int64_t limit = context->description.memory_bytes;
  kz_block block = {.size_class = class_of(bytes), .capacity = capacity_of(class_of(bytes))};
  if (bytes >= LARGE && !context->pool.unused[block.size_class]) block.capacity = rounded_up(bytes, UNIT);
  bool is_exact = context->pool.is_exact = getenv("KENAZ_EXACT_BUFFERS");
  if (is_exact || !obtain(context, &block, limit / 4 * 3)) {
    /* Memory is short, or a checker should see every access past an array's end, so none is spent on rounding up. */
    empty_pool(context);
    block.capacity = rounded_up(bytes, is_exact ? sizeof(int32_t) : UNIT);
    if (!obtain(context, &block, limit)) refuse(context, bytes, site);
  }
  return enlist(&context->pool, block);
}

static kz_block **best_fit(kz_block **link, int64_t bytes) {
  kz_block **best = NULL;
  for (; *link; link = &(*link)->next) {
    int64_t spare = (*link)->capacity - bytes;
    if (spare < 0) continue;
    if (spare < UNIT || bytes < LARGE) return link;
    if (!best || (*link)->capacity < (*best)->capacity) best = link;
  }
  return best;
}

/* Large arrays settle for a block of up to twice their size, so that one that keeps shrinking needs few blocks. */
static kz_block *take_unused(kz_pool *pool, int64_t bytes) {
  int first = class_of(bytes), last = bytes < LARGE ? first : first + STEPS;
  for (int size_class = first; size_class <= last; size_class++) {
    kz_block **link = best_fit(&pool->unused[size_class], bytes);
    if (!link) continue;
    kz_block *block = *link;
    *link = block->next;
    return block;
  }
  return NULL;
}

void kz_release(kz_context *context, kz_buffer **slot) {
  kz_block *block = (kz_block *)*slot;
  *slot = NULL;
  if (!block || --block->buffer.references > 0) return;
  kz_pool *pool = &context->pool;
  pool->live_bytes -= block->buffer.bytes;
  /* On a device, work that repeats should get the same addresses again, so that its launches repeat too. */
  kz_block **link = &pool->unused[block->size_class];
  for (int steps = kz_is_on_host() ? 0 : MOST_ORDERED; steps > 0 && *link && *link < block; steps--) link = &(*link)->next;
  block->next = *link;
  *link = block;
  if (context->traces_memory) trace(context, KZ_EVENT_FREE, block, 0);
}

void kz_replace(kz_context *context, kz_buffer **slot, int64_t bytes, int site) {
  kz_release(context, slot);
  if ((uint64_t)bytes > (uint64_t)context->description.memory_bytes) refuse(context, bytes, site);
  kz_pool *pool = &context->pool;
  kz_block *block = pool->is_exact ? NULL : take_unused(pool, bytes);
  int64_t asked_at = block ? 0 : kz_now();
  if (!block) block = new_block(context, bytes, site);
  block->buffer.references = 1;
  block->buffer.bytes = bytes;
  block->site = site;
  pool->live_bytes += bytes;
  pool->peak_bytes = kz_max(pool->peak_bytes, pool->live_bytes);
  *slot = &block->buffer;
  if (context->traces_memory) trace(context, asked_at ? KZ_EVENT_ALLOCATE : KZ_EVENT_REUSE, block, asked_at);
}

kz_buffer *kz_adopt(kz_context *context, void *data, int64_t bytes) {
  kz_pool *pool = &context->pool;
  kz_block *block = pool->unused[KZ_FOREIGN];
  if (block) pool->unused[KZ_FOREIGN] = block->next;
  else block = enlist(pool, (kz_block){.size_class = KZ_FOREIGN, .site = KZ_NO_SITE});
  block->buffer = (kz_buffer){1, bytes, data};
  pool->live_bytes += bytes;
  return &block->buffer;
}

void kz_reclaim(kz_context *context) {
  for (; context; context = context->next_worker) {
    for (kz_block *block = context->pool.latest; block; block = block->earlier) {
      if (block->buffer.references == block->kept) continue;
      block->buffer.references = block->kept + 1;
      kz_release(context, &(kz_buffer *){&block->buffer});
    }
  }
}

void kz_empty_pools(kz_context *context) {
  for (; context; context = context->next_worker) empty_pool(context);
}

void kz_free_memory(kz_context *context) {
  for (kz_block *block = context->pool.latest; block; block = block->earlier) block->kept = 0;
  kz_reclaim(context);
  kz_empty_pools(context);
}
