// Lets printed kernels that have no tiles be compiled for the mock of CUDA's driver.
#include "../runtime/fixtures/emulated-device.h"

typedef unsigned char uchar;
typedef unsigned uint;
typedef unsigned long ulong;
#define __kernel
#define __global
#define __private
#define __constant const
#define get_global_id(dimension) (blockIdx.x * blockDim.x + threadIdx.x)
#define as_float(x) __builtin_bit_cast(float, x)
#define as_int(x) __builtin_bit_cast(int, x)
