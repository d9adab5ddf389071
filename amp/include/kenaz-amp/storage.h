/* What arrays and views ask of the runtime, which tracks where each byte is current: `amp/runtime/storage.cc`. */
#pragma once
#include "accelerator.h"

namespace Concurrency {
namespace detail {
/* The part of an array's or a view's data that inline code looks at. */
struct storage_header {
  long references = 1;
  /* Rises by 2 whenever the host may lose the right to some element. */
  unsigned long version = 2;
};

void destroy(storage_header *storage) noexcept;

/* Where a view's elements are. `amp/device/captures.ts` knows this by its name and those of its members. */
struct window {
  storage_header *storage;
  /* In a kernel, the first element. On the host, the same while `seen` is current. */
  mutable char *data;
  long offset;
  /* The storage's version when the host last got the right to read, and one more if also to write. */
  mutable unsigned long seen;
};

/* A view's elements. `whole` is the extent of what it is a section of. */
struct region {
  const window &place;
  int element_bytes, rank;
  const int *extent, *whole;
};

struct array_placement {
  accelerator_view view, associated_view;
  access_type cpu_access;
};

/* `source` is the user's memory, which is written back when the last view goes, or null. */
storage_header *new_view_storage(int element_bytes, int rank, const int *extent, const void *source);
storage_header *new_array_storage(int element_bytes, int rank, const int *extent, array_placement placement);
array_placement placement_of(const window &place);

/* Makes the elements current on the host, and sets `data` and `seen`. */
void bring_to_host(const region &elements, bool writes);
void bring_to(const region &elements, const accelerator_view &view, access_type access);
void bring_home(const region &elements, access_type access);
void discard(const region &elements);
/* The source was changed behind the view's back. */
void refresh(const region &elements);

void read_elements(const region &from, void *to);
void write_elements(const void *from, long count, const region &to);
void copy_elements(const region &from, const region &to);
} // namespace detail
} // namespace Concurrency
