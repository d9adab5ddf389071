// As amp-matmul.cpp.
#include <chrono>
#include <cstdio>
#include <vector>

const int tile = 16;

__global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float rows[tile][tile], columns[tile][tile];
  int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    rows[y][x] = a[row * n + start + x];
    columns[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; k++) sum += rows[y][k] * columns[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main(int, char **arguments) {
  const int n = atoi(arguments[1]), launches = atoi(arguments[2]);
  std::vector<float> numbers(n * n);
  for (int i = 0; i < n * n; i++) numbers[i] = i % 7;
  float *a, *b, *c;
  for (float **each : {&a, &b, &c}) {
    cudaMalloc(each, 4L * n * n);
    cudaMemcpy(*each, numbers.data(), 4L * n * n, cudaMemcpyHostToDevice);
  }
  auto launch = [&] { multiply<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(a, b, c, n); };
  launch();
  cudaDeviceSynchronize();
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; i++) launch();
  cudaDeviceSynchronize();
  std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  cudaMemcpy(numbers.data(), c, 4L * n * n, cudaMemcpyDeviceToHost);
  double sum = 0;
  for (float each : numbers) sum += each;
  printf("%f %.0f\n", time.count() / launches, sum);
}
