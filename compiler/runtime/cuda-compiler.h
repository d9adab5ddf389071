/* Compiles CUDA with NVRTC. */
#ifndef KENAZ_CUDA_COMPILER_H
#define KENAZ_CUDA_COMPILER_H

#include "device.h"

/* `architecture` is 90 for compute capability 9.0, and `driver_version` is 13000 for CUDA 13.0. */
kz_code kz_compile_cuda(kz_bytes source, const kz_options *options, int architecture, int driver_version);

/* Compilations that threads of their own have begun. */
typedef struct kz_compilation kz_compilation;

/* Only for a context and a source that last until the process ends. False if no thread could start. */
bool kz_begin_compiling(kz_context *context, kz_compilation **list, kz_bytes source, int driver_version);

/* Waits for the one of that source. False if there is none or it failed, so that `kz_compile_cuda` gives the error. */
bool kz_finish_compiling(kz_compilation *list, kz_bytes source, kz_code *code);

/* 1300 for NVRTC 13.0. */
int kz_cuda_compiler_version(int driver_version);

/* Exits with a message if NVRTC cannot be found. */
void kz_load_cuda_compiler(int driver_version);

#endif
