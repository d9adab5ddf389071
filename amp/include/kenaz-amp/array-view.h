#pragma once
#include "coordinates.h"
#include "storage.h"

namespace Concurrency {
template <class T, int N = 1> class array;
template <class T, int N = 1> class array_view;

namespace detail {
/* A kernel cannot throw, so only the host checks. */
inline void require(bool, const char *) restrict(amp) {}

/* On the host, keeps its storage alive. */
struct counted_window : window {
  counted_window(storage_header *owned, const void *elements) restrict(cpu, amp) : window{owned, (char *)elements, 0, 0} {}
  counted_window(const counted_window &other, long bytes = 0) restrict(cpu, amp)
      : window{other.storage, other.data + bytes, other.offset + bytes, other.seen} {
    retain();
  }
  counted_window &operator=(const counted_window &other) restrict(cpu, amp) {
    other.retain();
    release();
    storage = other.storage, data = other.data, offset = other.offset, seen = other.seen;
    return *this;
  }
  ~counted_window() restrict(cpu, amp) { release(); }

private:
  void retain() const restrict(amp) {}
  void release() const restrict(amp) {}
  void retain() const restrict(cpu) {
    if (storage) __atomic_add_fetch(&storage->references, 1, __ATOMIC_RELAXED);
  }
  void release() const restrict(cpu) {
    if (storage && !__atomic_sub_fetch(&storage->references, 1, __ATOMIC_ACQ_REL)) destroy(storage);
  }
};

template <class T, int N> using projection = std::conditional_t<N == 1, T &, array_view<T, N == 1 ? 1 : N - 1>>;

template <class Container>
using if_container = decltype(std::declval<Container &>().data(), std::declval<Container &>().size(), 0);

template <class T, class Like> using const_like = std::conditional_t<std::is_const<Like>::value, const T, T>;
} // namespace detail

/* The shorter ways to ask for a section. `is` qualifies the methods. */
#define KZ_SECTION_FORMS(View, is)                                                                                     \
  View section(const index<N> &origin) is restrict(cpu, amp) { return section(origin, get_extent() - origin); }        \
  View section(const Concurrency::extent<N> &size) is restrict(cpu, amp) { return section(index<N>(), size); }         \
  View section(int i0, int e0) is restrict(cpu, amp) { return section(index<N>(i0), Concurrency::extent<N>(e0)); }     \
  View section(int i0, int i1, int e0, int e1) is restrict(cpu, amp) {                                                 \
    return section(index<N>(i0, i1), Concurrency::extent<N>(e0, e1));                                                  \
  }                                                                                                                    \
  View section(int i0, int i1, int i2, int e0, int e1, int e2) is restrict(cpu, amp) {                                 \
    return section(index<N>(i0, i1, i2), Concurrency::extent<N>(e0, e1, e2));                                          \
  }

#define KZ_CALL_FORMS(Element, is)                                                                                     \
  Element &operator()(const index<N> &place) is restrict(cpu, amp) { return (*this)[place]; }                          \
  detail::projection<Element, N> operator()(int i0) is restrict(cpu, amp) { return (*this)[i0]; }                      \
  Element &operator()(int i0, int i1) is restrict(cpu, amp) { return (*this)[index<N>(i0, i1)]; }                      \
  Element &operator()(int i0, int i1, int i2) is restrict(cpu, amp) { return (*this)[index<N>(i0, i1, i2)]; }

template <class T, int N> class array_view {
  static_assert(!std::is_pointer<T>::value && !std::is_reference<T>::value && !std::is_polymorphic<T>::value,
                "An accelerator cannot hold pointers, references, or objects with virtual functions.");
  static_assert(sizeof(T) % sizeof(int) == 0, "An element's size must be a multiple of an int's.");
  typedef Concurrency::extent<N> shape;
  typedef std::remove_const_t<T> plain;

public:
  static constexpr int rank = N;
  typedef T value_type;

  array_view(detail::const_like<array<plain, N>, T> &source) restrict(cpu, amp) : array_view(source.view_) {}

  template <class U, std::enable_if_t<std::is_same<const U, T>::value, int> = 0>
  array_view(const array_view<U, N> &other) restrict(cpu, amp) : array_view(other.window_, other.extent_, other.whole_) {}

  array_view(const shape &size, T *source) restrict(cpu, amp) : array_view(over(size, source), size, size) {}
  array_view(int e0, T *source) restrict(cpu, amp) : array_view(shape(e0), source) {}
  array_view(int e0, int e1, T *source) restrict(cpu, amp) : array_view(shape(e0, e1), source) {}
  array_view(int e0, int e1, int e2, T *source) restrict(cpu, amp) : array_view(shape(e0, e1, e2), source) {}
  template <std::size_t Size> explicit array_view(T (&source)[Size]) restrict(cpu, amp) : array_view(Size, source) {}

  template <class C, detail::if_container<C> = 0>
  array_view(const shape &size, C &source) : array_view(size, (T *)contents(size, source)) {}
  template <class C, detail::if_container<C> = 0> array_view(int e0, C &source) : array_view(shape(e0), source) {}
  template <class C, detail::if_container<C> = 0>
  array_view(int e0, int e1, C &source) : array_view(shape(e0, e1), source) {}
  template <class C, detail::if_container<C> = 0>
  array_view(int e0, int e1, int e2, C &source) : array_view(shape(e0, e1, e2), source) {}
  template <class C, detail::if_container<C> = 0> explicit array_view(C &source) : array_view(length(source), source) {}

  explicit array_view(const shape &size) : array_view(size, (T *)nullptr) {}
  explicit array_view(int e0) : array_view(shape(e0)) {}
  array_view(int e0, int e1) : array_view(shape(e0, e1)) {}
  array_view(int e0, int e1, int e2) : array_view(shape(e0, e1, e2)) {}

  shape get_extent() const restrict(cpu, amp) { return extent_; }
  accelerator_view get_source_accelerator_view() const { return detail::placement_of(window_).view; }
  KZ_PROPERTY(shape, extent);
  KZ_PROPERTY(accelerator_view, source_accelerator_view);

  T &operator[](const index<N> &place) const restrict(cpu, amp) { return first<T>()[position(place)]; }
  T &get_ref(const index<N> &place) const restrict(cpu, amp) { return (*this)[place]; }
  KZ_CALL_FORMS(T, const)

  detail::projection<T, N> operator[](int i0) const restrict(cpu, amp) {
    if constexpr (N == 1) return first<T>()[i0];
    else {
      detail::require(i0 >= 0 && i0 < extent_[0], "The projection's index is outside the extent.");
      index<N> origin;
      Concurrency::extent<N - 1> size, whole;
      origin[0] = i0;
      for (int i = 1; i < N; i++) size[i - 1] = extent_[i], whole[i - 1] = whole_[i];
      return array_view<T, N - 1>(from(origin), size, whole);
    }
  }

  T *data() const restrict(cpu, amp) {
    static_assert(N == 1, "Only a view of rank 1 is sure to be contiguous.");
    return first<T>();
  }

  array_view section(const index<N> &origin, const shape &size) const restrict(cpu, amp) {
    for (int i = 0; i < N; i++)
      detail::require(origin[i] >= 0 && size[i] > 0 && size[i] <= extent_[i] - origin[i],
                      "A section must have elements, and lie within the extent.");
    return array_view(from(origin), size, whole_);
  }
  KZ_SECTION_FORMS(array_view, const)

  template <class U> array_view<detail::const_like<U, T>, 1> reinterpret_as() const restrict(cpu, amp) {
    static_assert(N == 1, "Only a view of rank 1 can be reinterpreted.");
    return flattened<detail::const_like<U, T>>();
  }

  template <int K> array_view<T, K> view_as(const Concurrency::extent<K> &size) const restrict(cpu, amp) {
    static_assert(N == 1, "Only a view of rank 1 can be reshaped.");
    long count = 1;
    for (int i = 0; i < K; i++)
      detail::require(size[i] > 0 && (count *= size[i]) <= extent_[0], "The new extent is empty, or larger than the old.");
    return array_view<T, K>(window_, size, size);
  }

  void copy_to(array<plain, N> &to) const { detail::copy_elements(elements(), to.view_.elements()); }
  void copy_to(const array_view<plain, N> &to) const { detail::copy_elements(elements(), to.elements()); }

  void synchronize(access_type access = access_type_read) const { detail::bring_home(elements(), access); }
  void synchronize_to(const accelerator_view &view, access_type access = access_type_read) const {
    detail::bring_to(elements(), view, access);
  }
  completion_future synchronize_async(access_type access = access_type_read) const {
    return synchronize(access), completion_future::ready();
  }
  completion_future synchronize_to_async(const accelerator_view &view, access_type access = access_type_read) const {
    return synchronize_to(view, access), completion_future::ready();
  }
  void refresh() const { detail::refresh(elements()); }
  void discard_data() const {
    static_assert(!std::is_const<T>::value, "A read-only view cannot discard its data.");
    detail::discard(elements());
  }

  /* For the runtime. */
  detail::region elements() const { return {window_, sizeof(T), N, extent_.components(), whole_.components()}; }

private:
  template <class, int> friend class array_view;
  template <class, int> friend class array;

  array_view(const detail::counted_window &place, const shape &size, const shape &whole) restrict(cpu, amp)
      : window_(place), extent_(size), whole_(whole) {}

  static detail::counted_window over(const shape &, T *source) restrict(amp) { return detail::counted_window(nullptr, source); }
  static detail::counted_window over(const shape &size, T *source) restrict(cpu) {
    return detail::counted_window(detail::new_view_storage(sizeof(T), N, size.components(), source), nullptr);
  }

  template <class C> static T *contents(const shape &size, C &source) {
    detail::require(source.size() >= size.size(), "The container has fewer elements than the view's extent.");
    return source.data();
  }

  template <class C> static int length(C &source) {
    detail::require(source.size() <= __INT_MAX__, "The container has too many elements for a view.");
    return source.size();
  }

  int position(const index<N> &place) const restrict(cpu, amp) {
    int sum = place[0];
    for (int i = 1; i < N; i++) sum = sum * whole_[i] + place[i];
    return sum;
  }

  detail::counted_window from(const index<N> &origin) const restrict(cpu, amp) {
    return detail::counted_window(window_, position(origin) * (long)sizeof(T));
  }

  /* `U` is T, and is const where the elements are only read. */
  template <class U> U *first() const restrict(amp) { return (U *)window_.data; }
  template <class U> U *first() const restrict(cpu) {
    constexpr bool writes = !std::is_const<U>::value;
    if (__builtin_expect(window_.seen < window_.storage->version + writes, false)) detail::bring_to_host(elements(), writes);
    return (U *)window_.data;
  }

  /* The elements must be contiguous. */
  template <class U> array_view<U, 1> flattened() const restrict(cpu, amp) {
    long bytes = extent_.size() * sizeof(T);
    detail::require(bytes % sizeof(U) == 0 && bytes / sizeof(U) <= __INT_MAX__,
                    "The elements do not divide evenly into those of the new type, or would be too many.");
    Concurrency::extent<1> size(bytes / sizeof(U));
    return array_view<U, 1>(window_, size, size);
  }

  /* The runtime finds a captured view's extents by this order. */
  detail::counted_window window_;
  shape extent_, whole_;
};

template <class T, int N> constexpr int array_view<T, N>::rank;
} // namespace Concurrency
