/* Sets of byte ranges. */
#pragma once
#include <algorithm>
#include <map>
#include <vector>

namespace Concurrency::detail {
struct span {
  long start, end;
  long size() const { return end - start; }
};

/* In rising order, and apart. */
typedef std::vector<span> spans;

class span_set {
public:
  void add(span added) {
    auto at = first_reaching(added.start);
    for (; at != starts_.end() && at->second <= added.end; at = starts_.erase(at))
      added = {std::min(added.start, at->second), std::max(added.end, at->first)};
    starts_.emplace_hint(at, added.end, added.start);
  }

  void remove(span removed) {
    for (auto at = first_reaching(removed.start + 1); at != starts_.end() && at->second < removed.end;) {
      auto [end, start] = *at;
      at = starts_.erase(at);
      if (start < removed.start) starts_.emplace_hint(at, removed.start, start);
      if (end > removed.end) starts_.emplace_hint(at, end, removed.end);
    }
  }

  /* The parts of `wanted` that are in the set, and those that are not. */
  std::pair<spans, spans> split(const spans &wanted) const {
    spans inside, outside;
    for (auto [next, last] : wanted) {
      for (auto at = first_reaching(next + 1); at != starts_.end() && at->second < last; ++at) {
        if (next < at->second) outside.push_back({next, at->second});
        inside.push_back({std::max(next, at->second), std::min(last, at->first)});
        next = inside.back().end;
      }
      if (next < last) outside.push_back({next, last});
    }
    return {inside, outside};
  }

  bool holds(const spans &wanted) const { return split(wanted).second.empty(); }

  bool holds(span wanted) const {
    auto at = first_reaching(wanted.end);
    return at != starts_.end() && at->second <= wanted.start;
  }

  bool touches(span wanted) const {
    auto at = first_reaching(wanted.start + 1);
    return at != starts_.end() && at->second < wanted.end;
  }

private:
  std::map<long, long>::const_iterator first_reaching(long position) const { return starts_.lower_bound(position); }

  std::map<long, long> starts_; /* By their ends. */
};
} // namespace Concurrency::detail
