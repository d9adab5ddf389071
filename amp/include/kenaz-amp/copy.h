#pragma once
#include "array.h"

namespace Concurrency {
namespace detail {
/* A vector's iterators are pointers underneath, and elements behind those move with no stop on the way. */
template <class Iterator> using unwrapped = decltype(std::__niter_base(std::declval<Iterator>()));
template <class Iterator, class T>
constexpr bool is_contiguous = std::is_same<unwrapped<Iterator>, T *>::value || std::is_same<unwrapped<Iterator>, const T *>::value;
} // namespace detail

template <class T, int N> void copy(const array<T, N> &from, array<T, N> &to) { from.copy_to(to); }
template <class T, int N> void copy(const array<T, N> &from, const array_view<T, N> &to) { from.copy_to(to); }
template <class T, int N> void copy(const array_view<T, N> &from, array<T, N> &to) { from.copy_to(to); }
template <class T, int N> void copy(const array_view<T, N> &from, const array_view<T, N> &to) { from.copy_to(to); }
template <class T, int N> void copy(const array_view<const T, N> &from, array<T, N> &to) { from.copy_to(to); }
template <class T, int N> void copy(const array_view<const T, N> &from, const array_view<T, N> &to) { from.copy_to(to); }

template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(I begin, I end, const array_view<T, N> &to) {
  static_assert(!std::is_const<T>::value, "A read-only view cannot be copied to.");
  if constexpr (detail::is_contiguous<I, T>) {
    detail::write_elements(std::__niter_base(begin), end - begin, to.elements());
  } else {
    std::vector<T> gathered;
    for (; begin != end && gathered.size() <= to.get_extent().size(); ++begin) gathered.push_back(*begin);
    detail::write_elements(gathered.data(), gathered.size(), to.elements());
  }
}

template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(I begin, const array_view<T, N> &to) {
  static_assert(!std::is_const<T>::value, "A read-only view cannot be copied to.");
  unsigned count = to.get_extent().size();
  if constexpr (detail::is_contiguous<I, T>) {
    detail::write_elements(std::__niter_base(begin), count, to.elements());
  } else {
    /* An input iterator must not be stepped past the last element that is wanted. */
    std::vector<T> gathered(1, *begin);
    while (gathered.size() < count) ++begin, gathered.push_back(*begin);
    detail::write_elements(gathered.data(), count, to.elements());
  }
}

template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(const array_view<T, N> &from, I to) {
  typedef std::remove_const_t<T> element;
  if constexpr (std::is_same<detail::unwrapped<I>, element *>::value) {
    detail::read_elements(from.elements(), std::__niter_base(to));
  } else {
    std::vector<std::aligned_storage_t<sizeof(T), alignof(T)>> gathered(from.get_extent().size());
    detail::read_elements(from.elements(), gathered.data());
    for (auto &each : gathered) *to = reinterpret_cast<element &>(each), ++to;
  }
}

template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(I begin, I end, array<T, N> &to) {
  Concurrency::copy(begin, end, array_view<T, N>(to));
}
template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(I begin, array<T, N> &to) {
  Concurrency::copy(begin, array_view<T, N>(to));
}
template <class I, class T, int N, detail::if_iterator<I> = 0> void copy(const array<T, N> &from, I to) {
  Concurrency::copy(array_view<const T, N>(from), to);
}

template <class... Arguments> completion_future copy_async(Arguments &&...arguments) {
  Concurrency::copy(arguments...);
  return completion_future::ready();
}
} // namespace Concurrency
