// Tiles, barriers and atomics.
#include <amp.h>

#include "expect.h"
using namespace concurrency;

struct pair_of_sums {
  pair_of_sums() restrict(cpu, amp) : even(0), odd(0) {}
  int even, odd;
};

void multiply() {
  const int n = 32, tile = 8;
  std::vector<float> left(n * n), right(n * n), product(n * n);
  for (int i = 0; i < n * n; i++) left[i] = i % 7, right[i] = i % 5 - 2;
  array_view<const float, 2> a(n, n, left), b(n, n, right);
  array_view<float, 2> c(n, n, product);
  c.discard_data();
  parallel_for_each(c.extent.tile<tile, tile>(), [=](tiled_index<tile, tile> at) restrict(amp) {
    tile_static float rows[tile][tile], columns[tile][tile];
    int y = at.local[0], x = at.local[1];
    float sum = 0;
    for (int start = 0; start < a.extent[1]; start += tile) {
      rows[y][x] = a(at.global[0], start + x);
      columns[y][x] = b(start + y, at.global[1]);
      at.barrier.wait();
      for (int k = 0; k < tile; k++) sum += rows[y][k] * columns[k][x];
      at.barrier.wait_with_tile_static_memory_fence();
    }
    c[at] = sum;
  });
  c.synchronize();
  for (int i = 0; i < n * n; i++) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += left[i / n * n + k] * right[k * n + i % n];
    EXPECT(product[i] == sum);
  }
}

void reduce() {
  array_view<int> totals(2);
  array_view<unsigned> largest(1);
  totals[0] = totals[1] = largest[0] = 0;
  parallel_for_each(extent<1>(1000).tile<64>().pad(), [=](tiled_index<64> at) restrict(amp) {
    tile_static pair_of_sums sums[64];
    tile_static unsigned most;
    int own = at.local[0], value = at.global[0] < 1000 ? at.global[0] : 0;
    sums[own] = pair_of_sums();
    (value % 2 ? sums[own].odd : sums[own].even) = value;
    if (own == 0) most = 0;
    for (int half = 32; half > 0; half /= 2) {
      at.barrier.wait();
      if (own < half) sums[own].even += sums[own + half].even, sums[own].odd += sums[own + half].odd;
    }
    atomic_fetch_max(&most, value == 70 ? 0x80000000u : value);
    at.barrier.wait();
    if (own > 0) return;
    atomic_fetch_add(&totals[0], sums[0].even);
    for (int seen = 0; !atomic_compare_exchange(&totals[1], &seen, seen + sums[0].odd);) continue;
    atomic_fetch_max(&largest[0], most);
  });
  EXPECT(totals[0] == 249500 && totals[1] == 250000 && largest[0] == 0x80000000u);
}

// One pointer may be into any of the four memories.
void point_anywhere() {
  std::vector<int> values{10, 11, 12, 13, 14, 15, 16, 17};
  array_view<int, 3> view(2, 2, 2, values);
  parallel_for_each(view.extent.tile<1, 2, 2>(), [=](tiled_index<1, 2, 2> at) restrict(amp) {
    static const int primes[] = {2, 3, 5, 7};
    tile_static int shared[4];
    int own = at.local[1] * 2 + at.local[2], mine[] = {20, 21, 22, 23};
    shared[own] = 30 + own;
    mine[own] += at.tile[0];
    at.barrier.wait();
    const int *places[] = {&view[at.global], mine + own, shared + 3 - own, primes + own};
    atomic_fetch_add(own == 1 ? &mine[1] : &view[at.global], own < 2);
    view[at] = *places[own] + (&shared[3] - &shared[1] - 2) + 100 * at.tile_origin[0];
  });
  view.synchronize();
  EXPECT(values == std::vector<int>{11, 22, 31, 7, 115, 123, 131, 107});
}

int main() {
  multiply();
  reduce();
  point_anywhere();
  EXPECT(extent<2>(INT_MAX - 7, 9).tile<8, 8>().pad() == extent<2>(INT_MAX - 7, 16));
  EXPECT(extent<1>(INT_MAX - 1).tile<INT_MAX / 2>().pad()[0] == INT_MAX - 1);
  EXPECT_THROW(invalid_compute_domain, parallel_for_each(extent<1>(9).tile<2>(), [](tiled_index<2>) restrict(amp) {}));
  EXPECT_THROW(invalid_compute_domain, parallel_for_each(extent<2>(3, 0), [](index<2>) restrict(amp) {}));
}
