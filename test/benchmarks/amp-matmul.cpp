// Prints the microseconds of one tiled matrix product, and a sum of its result. amp-matmul.cu is the same in CUDA.
#include <amp.h>

#include <chrono>
using namespace concurrency;

const int tile = 16;

void multiply(array_view<const float, 2> a, array_view<const float, 2> b, array_view<float, 2> c) {
  parallel_for_each(c.extent.tile<tile, tile>(), [=](tiled_index<tile, tile> at) restrict(amp) {
    tile_static float rows[tile][tile], columns[tile][tile];
    int y = at.local[0], x = at.local[1];
    float sum = 0;
    for (int start = 0; start < a.extent[1]; start += tile) {
      rows[y][x] = a(at.global[0], start + x);
      columns[y][x] = b(start + y, at.global[1]);
      at.barrier.wait();
      for (int k = 0; k < tile; k++) sum += rows[y][k] * columns[k][x];
      at.barrier.wait();
    }
    c[at] = sum;
  });
}

int main(int, char **arguments) {
  const int n = atoi(arguments[1]), launches = atoi(arguments[2]);
  std::vector<float> numbers(n * n);
  for (int i = 0; i < n * n; i++) numbers[i] = i % 7;
  array<float, 2> a(n, n, numbers.begin()), b(a), c(n, n);
  multiply(a, b, c);
  c.accelerator_view.wait();
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; i++) multiply(a, b, c);
  c.accelerator_view.wait();
  std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  double sum = 0;
  for (float each : std::vector<float>(c)) sum += each;
  printf("%f %.0f\n", time.count() / launches, sum);
}
