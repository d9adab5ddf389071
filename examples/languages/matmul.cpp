// The matrix product in C++ AMP. Each tile of threads takes a tile of both
// matrices into tile_static memory at a time.
#include <amp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#define TILE 16

using namespace concurrency;

void matmul(array_view<const float, 2> a, array_view<const float, 2> b, array_view<float, 2> c) {
  const int n = c.extent[0];
  c.discard_data();
  parallel_for_each(c.extent.tile<TILE, TILE>().pad(), [=](tiled_index<TILE, TILE> at) restrict(amp) {
    tile_static float left[TILE][TILE], right[TILE][TILE];
    const int x = at.local[1], y = at.local[0];
    const int column = at.global[1], row = at.global[0];
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
      left[y][x] = row < n && first + x < n ? a(row, first + x) : 0;
      right[y][x] = column < n && first + y < n ? b(first + y, column) : 0;
      at.barrier.wait();
      for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
      at.barrier.wait();
    }
    if (row < n && column < n) c(row, column) = sum;
  });
  c.synchronize();
}

int main(int count, char **words) {
  const int n = count > 1 ? std::atoi(words[1]) : 512;
  std::vector<float> a(n * n), b(n * n), c(n * n);
  std::mt19937 random;
  std::uniform_real_distribution<float> fraction;
  for (int i = 0; i < n * n; i++) a[i] = fraction(random), b[i] = fraction(random);

  matmul(array_view<const float, 2>(n, n, a), array_view<const float, 2>(n, n, b), array_view<float, 2>(n, n, c));

  double worst = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += double(a[i * n + k]) * b[k * n + i];
    worst = std::fmax(worst, std::fabs(c[i * n + i] / sum - 1));
  }
  std::printf("The diagonal is %s.\n", worst < 1e-4 ? "right" : "wrong");
  return worst < 1e-4 ? 0 : 1;
}
