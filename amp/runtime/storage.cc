/*
 * The data of an array, or of a view and all that derive from it. The host and each device may have a replica, and each
 * replica knows which of its bytes are current. Bytes that are current nowhere were discarded or never written.
 */
#include <climits>
#include <cstring>
#include <list>
#include <memory>
#include <optional>

#include "accelerators.h"
#include "spans.h"

namespace Concurrency::detail {
namespace {
struct replica {
  device *place;
  span_set current;
  kz_buffer *buffer = nullptr;
  bool is_shared = false; /* The buffer is the host's memory. */
};

/* More pieces than this move as one range, gaps and all, where that is safe. */
constexpr size_t most_pieces = 4;

spans spans_of(const region &elements, long count = LONG_MAX) {
  int outer = elements.rank - 1;
  long run = elements.extent[outer];
  while (outer > 0 && elements.extent[outer] == elements.whole[outer]) run *= elements.extent[--outer];
  long whole_run = 1;
  for (int i = outer; i < elements.rank; i++) whole_run *= i > 0 ? elements.whole[i] : 1;

  spans pieces;
  std::vector<int> place(outer);
  for (int carried = 0; carried >= 0 && count > 0; count -= run) {
    long row = 0;
    for (int i = 0; i < outer; i++) row = row * elements.whole[i] + place[i];
    long start = elements.place.offset + row * whole_run * elements.element_bytes;
    pieces.push_back({start, start + std::min(run, count) * elements.element_bytes});
    for (carried = outer - 1; carried >= 0 && ++place[carried] == elements.extent[carried]; carried--) place[carried] = 0;
  }
  return pieces;
}

long count_of(int rank, const int *extent) {
  long count = 1;
  for (int i = 0; i < rank; i++) {
    require(extent[i] > 0, "Each component of an array's or a view's extent must be positive.");
    if ((count *= extent[i]) > INT_MAX) throw out_of_memory("An array or a view has at most 2,147,483,647 elements.");
  }
  return count;
}

class storage : public storage_header {
public:
  const long bytes;
  const std::optional<array_placement> placement; /* Of an array. */
  replica on_host{&host()};
  int site = -1;

  storage(long bytes, const void *source, std::optional<array_placement> placement)
      : bytes(bytes), placement(placement), memory_((char *)source), has_source_(source) {
    if (source) on_host.current.add({0, bytes});
  }

  void close() {
    if (has_source_) acquire(on_host, {{0, bytes}}, false);
    for (replica &each : on_devices_)
      if (each.is_shared) each.place->backend->unshare(each.buffer);
      else each.place->call(&kz_amp_backend::release, &each.buffer);
  }

  char *memory() {
    if (memory_) return memory_;
    /* Drivers share memory more readily if it starts a page. */
    constexpr long page = 4096;
    owned_.reset((char *)calloc(bytes + page, 1));
    if (!owned_) throw out_of_memory("The host is out of memory.");
    return memory_ = owned_.get() + (-(uintptr_t)owned_.get() & (page - 1));
  }

  replica &on(device &place) {
    if (!place.backend) return on_host;
    for (replica &each : on_devices_)
      if (each.place == &place) return each;
    replica made{&place};
    bool is_for_host = placement ? placement->cpu_access != access_type_none : true;
    if (is_for_host && place.facts.shares_memory) made.is_shared = made.buffer = place.share(memory(), bytes);
    if (made.is_shared) made.current = on_host.current; /* A new buffer starts with the memory's contents. */
    else place.call(&kz_amp_backend::allocate, &made.buffer, bytes, site);
    return on_devices_.emplace_back(made);
  }

  replica &home() { return placement ? on(placement->view.device()) : on_host; }

  /* A device with memory of its own in which all the pieces are current, if any. */
  replica *device_holding(const spans &pieces) {
    for (replica &each : on_devices_)
      if (!each.is_shared && each.current.holds(pieces)) return &each;
    return nullptr;
  }

  bool is_ready_on_host(span piece, bool writes) const {
    auto is_current = [&](const replica &each) { return each.current.touches(piece); };
    return on_host.current.holds(piece) && !(writes && std::any_of(on_devices_.begin(), on_devices_.end(), is_current));
  }

  void acquire(replica &to, const spans &pieces, bool writes) {
    spans missing = to.current.split(pieces).second;
    if (&to == &on_host) fetch(missing);
    else {
      fetch(on_host.current.split(missing).second);
      upload(to, on_host.current.split(missing).first);
    }
    if (writes) claim(&to, pieces);
    else for (span piece : missing) to.current.add(piece);
  }

  /* Makes the pieces current in one replica, or none, and nowhere else. */
  void claim(replica *owner, const spans &pieces) {
    if (owner != &on_host) version += 2;
    auto settle = [&](replica &each) {
      for (span piece : pieces) &each == owner ? each.current.add(piece) : each.current.remove(piece);
    };
    settle(on_host);
    for (replica &each : on_devices_) settle(each);
  }

  /* The host may go on to write the pieces only by asking again. */
  void revoke_writing() { version += 2; }

private:
  void fetch(spans missing) {
    for (replica &from : on_devices_) {
      auto [found, rest] = from.current.split(missing);
      download(from, found);
      for (span piece : found) on_host.current.add(piece);
      missing = rest;
    }
  }

  void download(replica &from, const spans &pieces) {
    if (pieces.size() > most_pieces && !from.is_shared) {
      span all{pieces.front().start, pieces.back().end};
      std::unique_ptr<char[]> between(new char[all.size()]);
      from.place->work(&kz_amp_backend::read, between.get(), from.buffer, all.start, all.size(), site);
      for (span piece : pieces) memcpy(memory() + piece.start, &between[piece.start - all.start], piece.size());
      return;
    }
    for (span piece : pieces)
      if (from.is_shared) from.place->call(&kz_amp_backend::hand_over, from.buffer, memory(), piece.start, piece.size(), false);
      else from.place->work(&kz_amp_backend::read, memory() + piece.start, from.buffer, piece.start, piece.size(), site);
  }

  void upload(replica &to, spans pieces) {
    if (pieces.size() > most_pieces)
      if (span all{pieces.front().start, pieces.back().end}; !to.current.touches(all)) pieces = {all};
    for (span piece : pieces)
      if (to.is_shared) to.place->call(&kz_amp_backend::hand_over, to.buffer, memory(), piece.start, piece.size(), true);
      else to.place->work(&kz_amp_backend::write, to.buffer, piece.start, memory() + piece.start, piece.size(), site);
  }

  char *memory_;
  const bool has_source_;
  std::unique_ptr<char, decltype(&free)> owned_{nullptr, free};
  std::list<replica> on_devices_;
};

storage &storage_of(const window &place) {
  if (!place.storage) throw uninitialized_object("The array's contents were moved to another.");
  return static_cast<storage &>(*place.storage);
}

void acquire_on(const region &elements, replica &to, bool writes) {
  storage &data = storage_of(elements.place);
  if (&to != &data.on_host) data.revoke_writing();
  data.acquire(to, spans_of(elements), writes);
}

/* Null unless the elements belong on a device with memory of its own, and are one piece. */
replica *direct_home(storage &data, const spans &pieces) {
  replica &home = data.home();
  return home.buffer && !home.is_shared && pieces.size() == 1 ? &home : nullptr;
}
} // namespace

storage_header *new_view_storage(int element_bytes, int rank, const int *extent, const void *source) {
  return new storage(count_of(rank, extent) * element_bytes, source, std::nullopt);
}

storage_header *new_array_storage(int element_bytes, int rank, const int *extent, array_placement placement) {
  auto held = lock();
  device &place = placement.view.device();
  if (!place.backend) placement.cpu_access = access_type_read_write;
  else placement.associated_view = placement.view; /* Only an array on the CPU stages for another. */
  if (placement.cpu_access == access_type_auto) placement.cpu_access = place.default_cpu_access, place.is_cpu_access_fixed = true;
  if (placement.cpu_access != access_type_none && !place.facts.shares_memory)
    throw unsupported_feature("The accelerator shares no memory with the CPU, so an array's access type must be none.");
  auto data = std::make_unique<storage>(count_of(rank, extent) * element_bytes, nullptr, placement);
  data->home(); /* It is the constructor that throws if memory is short. */
  return data.release();
}

/* A destructor cannot throw, and to go on would leave the user's data stale with no sign of it. */
void destroy(storage_header *header) noexcept {
  auto held = lock();
  std::unique_ptr<storage> data(static_cast<storage *>(header));
  try {
    if (!has_ended()) data->close();
  } catch (const runtime_exception &error) {
    if (std::uncaught_exceptions() > 0) return;
    fprintf(stderr, "Error: %s\n", error.what());
    exit(1);
  }
}

array_placement placement_of(const window &place) {
  accelerator_view cpu = accelerator(host()).get_default_view();
  return storage_of(place).placement.value_or(array_placement{cpu, cpu, access_type_read_write});
}

const accelerator_view *owner_of(const window &place) {
  const auto &placement = storage_of(place).placement;
  return placement ? &placement->view : nullptr;
}

void bring_to_host(const region &elements, bool writes) {
  auto held = lock();
  storage &data = storage_of(elements.place);
  /* Each `view[i][j]` comes here with a new view of a row, which is seldom in need of anything. */
  span row{elements.place.offset, elements.place.offset + (long)*elements.extent * elements.element_bytes};
  if (elements.rank > 1 || !data.is_ready_on_host(row, writes)) acquire_on(elements, data.on_host, writes);
  __atomic_store_n(&elements.place.data, data.memory() + elements.place.offset, __ATOMIC_RELAXED);
  __atomic_store_n(&elements.place.seen, data.version + writes, __ATOMIC_RELEASE);
}

void bring_to(const region &elements, const accelerator_view &view, access_type access) {
  auto held = lock();
  if (access != access_type_none) acquire_on(elements, storage_of(elements.place).on(view.device()), access & access_type_write);
}

void bring_home(const region &elements, access_type access) { bring_to(elements, placement_of(elements.place).view, access); }

kz_buffer *buffer_on(const region &elements, device &place, bool writes, int site, bool &is_shared) {
  storage &data = storage_of(elements.place);
  if (data.site < 0) data.site = site;
  replica &there = data.on(place);
  acquire_on(elements, there, writes);
  is_shared |= there.is_shared;
  return there.buffer;
}

void discard(const region &elements) { lock(), storage_of(elements.place).claim(nullptr, spans_of(elements)); }

void refresh(const region &elements) {
  auto held = lock();
  storage &data = storage_of(elements.place);
  /* An array is changed behind a view's back only through the host's memory, if it has any that the user may write. */
  if (data.placement && !(data.placement->cpu_access & access_type_write)) return;
  data.claim(&data.on_host, spans_of(elements));
}

void read_elements(const region &from, void *to) {
  auto held = lock();
  storage &data = storage_of(from.place);
  spans pieces = spans_of(from);
  replica *source = pieces.size() == 1 && !data.on_host.current.holds(pieces) ? data.device_holding(pieces) : nullptr;
  if (source) return source->place->work(&kz_amp_backend::read, to, source->buffer, pieces[0].start, pieces[0].size(), data.site);
  data.acquire(data.on_host, pieces, false);
  for (span piece : pieces) to = (char *)memmove(to, data.memory() + piece.start, piece.size()) + piece.size();
}

void write_elements(const void *from, long count, const region &to) {
  auto held = lock();
  storage &data = storage_of(to.place);
  require(count >= 0, "The source range ends before it begins.");
  require(count <= count_of(to.rank, to.extent), "The source range has more elements than the destination.");
  spans pieces = spans_of(to, count);
  replica *home = direct_home(data, pieces);
  if (home) home->place->work(&kz_amp_backend::write, home->buffer, pieces[0].start, from, pieces[0].size(), data.site);
  else for (span piece : pieces) memmove(data.memory() + piece.start, from, piece.size()), from = (const char *)from + piece.size();
  data.claim(home ? home : &data.on_host, pieces);
}

void copy_elements(const region &from, const region &to) {
  auto held = lock();
  storage &source = storage_of(from.place), &target = storage_of(to.place);
  require(std::equal(from.extent, from.extent + from.rank, to.extent), "A copy's source and destination differ in extent.");
  spans taken = spans_of(from), given = spans_of(to);
  long count = count_of(from.rank, from.extent), bytes = count * from.element_bytes;
  replica *holder = taken.size() == 1 ? source.device_holding(taken) : nullptr, *home = direct_home(target, given);
  if (holder && home && holder->place == home->place) {
    home->place->work(&kz_amp_backend::copy, home->buffer, given[0].start, holder->buffer, taken[0].start, bytes, target.site);
    return target.claim(home, given);
  }
  if (&source != &target && !home && given.size() == 1) {
    read_elements(from, target.memory() + given[0].start);
    return target.claim(&target.on_host, given);
  }
  if (&source != &target && taken.size() == 1) {
    source.acquire(source.on_host, taken, false);
    return write_elements(source.memory() + taken[0].start, count, to);
  }
  std::unique_ptr<char[]> between(new char[bytes]);
  read_elements(from, between.get());
  write_elements(between.get(), count, to);
}
} // namespace Concurrency::detail
