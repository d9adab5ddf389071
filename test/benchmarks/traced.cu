// `traced BLOCKS LAUNCHES` doubles 256 MB of floats with so many blocks, or none if BLOCKS is 1, and prints the
// microseconds that each launch took the host.
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void twice(float* xs, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) xs[i] *= 2;
}

int main(int, char** words) {
  const int blocks = atoi(words[1]), launches = atoi(words[2]), count = blocks > 1 ? 1 << 26 : 0;
  float* xs;
  cudaMalloc(&xs, sizeof(float) << 26);
  twice<<<blocks, 256>>>(xs, count);
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; i++) twice<<<blocks, 256>>>(xs, count);
  cudaDeviceSynchronize();
  printf("%f\n",
         std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches);
}
