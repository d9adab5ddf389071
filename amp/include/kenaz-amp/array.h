#pragma once
#include <iterator>

#include "array-view.h"

namespace Concurrency {
namespace detail {
template <class Iterator> using if_iterator = decltype(*std::declval<Iterator &>(), ++std::declval<Iterator &>(), 0);

/* The ways in which the arguments of an array's constructor may end. */
inline array_placement placed(const accelerator_view &view = accelerator().get_default_view(),
                              access_type cpu_access = access_type_auto) {
  return {view, view, cpu_access};
}
inline array_placement placed(const accelerator_view &view, const accelerator_view &associated_view) {
  return {view, associated_view, access_type_auto};
}

template <class... Rest> using if_placement = decltype(placed(std::declval<const Rest &>()...), 0);
} // namespace detail

/* An array is a view that has storage of its own, and copies it. */
template <class T, int N> class array {
  static_assert(!std::is_const<T>::value, "An array's elements cannot be const.");
  typedef Concurrency::extent<N> shape;
  typedef array_view<T, N> view;
  typedef array_view<const T, N> const_view;

public:
  static constexpr int rank = N;
  typedef T value_type;

  /* After the extent and the iterators, `where` is a view, a view and an access type, two views, or nothing. */
  template <class... P, detail::if_placement<P...> = 0>
  explicit array(const shape &size, const P &...where) : view_(storage_for(size, detail::placed(where...)), size, size) {}

  template <class I, class... P, detail::if_iterator<I> = 0, detail::if_placement<P...> = 0>
  array(const shape &size, I begin, const P &...where) : array(size, where...) {
    copy(begin, view_);
  }

  template <class I, class... P, detail::if_iterator<I> = 0, detail::if_placement<P...> = 0>
  array(const shape &size, I begin, I end, const P &...where) : array(size, where...) {
    copy(begin, end, view_);
  }

  template <class... Rest, int K = N, std::enable_if_t<K == 1, int> = 0>
  explicit array(int e0, Rest &&...rest) : array(shape(e0), rest...) {}
  template <class... Rest, int K = N, std::enable_if_t<K == 2, int> = 0>
  array(int e0, int e1, Rest &&...rest) : array(shape(e0, e1), rest...) {}
  template <class... Rest, int K = N, std::enable_if_t<K == 3, int> = 0>
  array(int e0, int e1, int e2, Rest &&...rest) : array(shape(e0, e1, e2), rest...) {}

  template <class... P, detail::if_placement<P...> = 0>
  explicit array(const const_view &source, const P &...where) : array(source.get_extent(), where...) {
    source.copy_to(view_);
  }

  array(const array &other) : view_(storage_for(other.get_extent(), other.placement()), other.extent, other.extent) {
    other.copy_to(*this);
  }
  array(array &&other) : view_(other.view_) { other.forget(); }

  array &operator=(const array &other) { return this == &other ? *this : *this = array(other); }
  array &operator=(array &&other) {
    if (this != &other) view_ = other.view_, other.forget();
    return *this;
  }
  array &operator=(const const_view &source) { return source.copy_to(view_), *this; }

  shape get_extent() const restrict(cpu, amp) { return view_.extent_; }
  Concurrency::accelerator_view get_accelerator_view() const { return placement().view; }
  Concurrency::accelerator_view get_associated_accelerator_view() const { return placement().associated_view; }
  access_type get_cpu_access_type() const { return placement().cpu_access; }
  KZ_PROPERTY(shape, extent);
  KZ_PROPERTY(Concurrency::accelerator_view, accelerator_view);
  KZ_PROPERTY(Concurrency::accelerator_view, associated_accelerator_view);
  KZ_PROPERTY(access_type, cpu_access_type);

  void copy_to(array &to) const { view_.copy_to(to); }
  void copy_to(const view &to) const { view_.copy_to(to); }

  operator std::vector<T>() const {
    std::vector<T> contents(get_extent().size());
    detail::read_elements(view_.elements(), contents.data());
    return contents;
  }

#define KZ_ACCESS(View, is)                                                                                            \
  is T *data() is restrict(cpu, amp) { return view_.template first<is T>(); }                                          \
  is T &operator[](const index<N> &place) is restrict(cpu, amp) { return data()[view_.position(place)]; }              \
  detail::projection<is T, N> operator[](int i0) is restrict(cpu, amp) {                                               \
    if constexpr (N == 1) return data()[i0];                                                                           \
    else return View(view_)[i0];                                                                                       \
  }                                                                                                                    \
  View section(const index<N> &origin, const shape &size) is restrict(cpu, amp) { return view_.section(origin, size); } \
  template <class U> array_view<is U, 1> reinterpret_as() is restrict(cpu, amp) {                                      \
    return view_.template flattened<is U>();                                                                           \
  }                                                                                                                    \
  template <int K> array_view<is T, K> view_as(const Concurrency::extent<K> &size) is restrict(cpu, amp) {             \
    return reinterpret_as<T>().view_as(size);                                                                          \
  }                                                                                                                    \
  KZ_CALL_FORMS(is T, is)                                                                                              \
  KZ_SECTION_FORMS(View, is)
  KZ_ACCESS(view, )
  KZ_ACCESS(const_view, const)
#undef KZ_ACCESS

private:
  template <class, int> friend class array_view;

  static detail::counted_window storage_for(const shape &size, const detail::array_placement &where) {
    return detail::counted_window(detail::new_array_storage(sizeof(T), N, size.components(), where), nullptr);
  }
  detail::array_placement placement() const { return detail::placement_of(view_.window_); }
  void forget() { view_ = view(detail::counted_window(nullptr, nullptr), shape(), shape()); }

  view view_;
};

template <class T, int N> constexpr int array<T, N>::rank;
} // namespace Concurrency

#undef KZ_CALL_FORMS
#undef KZ_SECTION_FORMS
