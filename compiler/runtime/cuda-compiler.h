/* Compiles CUDA with NVRTC. */
#ifndef KENAZ_CUDA_COMPILER_H
#define KENAZ_CUDA_COMPILER_H

#include "device.h"

/* `architecture` is 90 for compute capability 9.0, and `driver_version` is 13000 for CUDA 13.0. */
kz_code kz_compile_cuda(kz_bytes source, const kz_options *options, int architecture, int driver_version);

/* Exits with a message if NVRTC cannot be found. */
void kz_load_cuda_compiler(int driver_version);

#endif
