/* `index`, `extent`, and their tiled forms. */
#pragma once
#include "exceptions.h"

namespace Concurrency {
template <int N> class index;
template <int N> class extent;
template <int D0, int D1 = 0, int D2 = 0> class tiled_extent;

namespace detail {
/* What `index` and `extent` share. `Self` is which. */
template <class Self, int N> class coordinates {
  static_assert(N > 0, "The rank must be at least 1.");

public:
  static constexpr int rank = N;
  typedef int value_type;

  coordinates() restrict(cpu, amp) : at_{} {}
  explicit coordinates(int i0) restrict(cpu, amp) : at_{i0} { static_assert(N == 1, "One component needs rank 1."); }
  coordinates(int i0, int i1) restrict(cpu, amp) {
    static_assert(N == 2, "Two components need rank 2.");
    at_[0] = i0, at_[1] = i1;
  }
  coordinates(int i0, int i1, int i2) restrict(cpu, amp) {
    static_assert(N == 3, "Three components need rank 3.");
    at_[0] = i0, at_[1] = i1, at_[2] = i2;
  }
  explicit coordinates(const int components[]) restrict(cpu, amp) {
    for (int i = 0; i < N; i++) at_[i] = components[i];
  }

  int operator[](unsigned i) const restrict(cpu, amp) { return at_[i]; }
  int &operator[](unsigned i) restrict(cpu, amp) { return at_[i]; }

  friend bool operator==(const Self &a, const Self &b) restrict(cpu, amp) {
    for (int i = 0; i < N; i++)
      if (a[i] != b[i]) return false;
    return true;
  }
  friend bool operator!=(const Self &a, const Self &b) restrict(cpu, amp) { return !(a == b); }

#define KZ_COMPONENTWISE(op, Other, component)                                                                         \
  Self &operator op##=(const Other &other) restrict(cpu, amp) {                                                        \
    for (int i = 0; i < N; i++) at_[i] op## = component;                                                               \
    return static_cast<Self &>(*this);                                                                                 \
  }                                                                                                                    \
  friend Self operator op(Self a, const Other &b) restrict(cpu, amp) { return a op## = b; }
#define KZ_WITH_SCALAR(op)                                                                                             \
  KZ_COMPONENTWISE(op, int, other)                                                                                     \
  friend Self operator op(int a, Self b) restrict(cpu, amp) {                                                          \
    for (int i = 0; i < N; i++) b[i] = a op b[i];                                                                      \
    return b;                                                                                                          \
  }
  KZ_WITH_SCALAR(+) KZ_WITH_SCALAR(-) KZ_WITH_SCALAR(*) KZ_WITH_SCALAR(/) KZ_WITH_SCALAR(%)
  KZ_COMPONENTWISE(+, Self, other[i]) KZ_COMPONENTWISE(-, Self, other[i])
#undef KZ_WITH_SCALAR
#undef KZ_COMPONENTWISE

  Self &operator++() restrict(cpu, amp) { return *this += 1; }
  Self &operator--() restrict(cpu, amp) { return *this -= 1; }
  Self operator++(int) restrict(cpu, amp) { return ++*this - 1; }
  Self operator--(int) restrict(cpu, amp) { return --*this + 1; }

protected:
  int at_[N];
};

template <class Self, int N> constexpr int coordinates<Self, N>::rank;

constexpr int tile_rank(int d1, int d2) { return d2 ? 3 : d1 ? 2 : 1; }

template <int D0, int D1, int D2> struct tile_shape {
  static_assert(D0 > 0 && D1 >= 0 && D2 >= 0 && (D1 > 0 || D2 == 0), "A tile's dimensions must be positive.");
  static constexpr int tile_dim0 = D0, tile_dim1 = D1, tile_dim2 = D2;

  static extent<tile_rank(D1, D2)> get_tile_extent() restrict(cpu, amp) {
    const int dimensions[] = {D0, D1, D2};
    return extent<tile_rank(D1, D2)>(dimensions);
  }
};

template <int D0, int D1, int D2> constexpr int tile_shape<D0, D1, D2>::tile_dim0;
template <int D0, int D1, int D2> constexpr int tile_shape<D0, D1, D2>::tile_dim1;
template <int D0, int D1, int D2> constexpr int tile_shape<D0, D1, D2>::tile_dim2;
} // namespace detail

template <int N> class index : public detail::coordinates<index<N>, N> {
public:
  using detail::coordinates<index, N>::coordinates;
  index() restrict(cpu, amp) {}
};

template <int N> class extent : public detail::coordinates<extent<N>, N> {
  typedef detail::coordinates<extent, N> base;

public:
  using base::base;
  using base::operator+=;
  using base::operator-=;
  extent() restrict(cpu, amp) {}

  extent &operator+=(const index<N> &by) restrict(cpu, amp) {
    for (int i = 0; i < N; i++) this->at_[i] += by[i];
    return *this;
  }
  extent &operator-=(const index<N> &by) restrict(cpu, amp) { return *this += by * -1; }
  extent operator+(const index<N> &by) const restrict(cpu, amp) { return extent(*this) += by; }
  extent operator-(const index<N> &by) const restrict(cpu, amp) { return extent(*this) -= by; }

  unsigned size() const restrict(cpu, amp) {
    unsigned product = 1;
    for (int i = 0; i < N; i++) product *= this->at_[i];
    return product;
  }

  bool contains(const index<N> &place) const restrict(cpu, amp) {
    for (int i = 0; i < N; i++)
      if (place[i] < 0 || place[i] >= this->at_[i]) return false;
    return true;
  }

  template <int... D> tiled_extent<D...> tile() const restrict(cpu, amp) {
    static_assert(sizeof...(D) == N, "A tile needs as many dimensions as the extent has.");
    static_assert(((D > 0) && ...), "A tile's dimensions must be positive.");
    return *this;
  }

  /* For the runtime. */
  const int *components() const restrict(cpu) { return this->at_; }
};

template <int D0, int D1, int D2>
class tiled_extent : public extent<detail::tile_rank(D1, D2)>, public detail::tile_shape<D0, D1, D2> {
  typedef extent<detail::tile_rank(D1, D2)> plain;

public:
  tiled_extent() restrict(cpu, amp) {}
  tiled_extent(const plain &whole) restrict(cpu, amp) : plain(whole) {}
  KZ_PROPERTY(plain, tile_extent);

  tiled_extent truncate() const restrict(cpu, amp) {
    plain whole = *this, tile = this->get_tile_extent();
    for (int i = 0; i < plain::rank; i++) whole[i] -= whole[i] % tile[i];
    return whole;
  }

  tiled_extent pad() const restrict(cpu, amp) {
    plain whole = truncate(), tile = this->get_tile_extent();
    for (int i = 0; i < plain::rank; i++) whole[i] += whole[i] < (*this)[i] ? tile[i] : 0;
    return whole;
  }
};
} // namespace Concurrency
