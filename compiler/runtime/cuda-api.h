/* The parts of CUDA's driver and of NVRTC that the runtime uses. A test compares them with cuda.h and nvrtc.h. */
#ifndef KENAZ_CUDA_API_H
#define KENAZ_CUDA_API_H

#include <stddef.h>

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct _nvrtcProgram *nvrtcProgram;

#ifndef CUDA_VERSION
typedef struct {
  unsigned id;
  union {
    char pad[64];
    void *alignment;
    int programmaticStreamSerializationAllowed;
  } value;
} CUlaunchAttribute;

typedef struct {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute *attrs;
  unsigned numAttrs;
} CUlaunchConfig;
#endif

#define KZ_CUDA_CONSTANTS(X)                                                                                           \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) X(CUDA_ERROR_NO_DEVICE, 100) X(CUDA_ERROR_NOT_FOUND, 500) X(CUDA_ERROR_NOT_READY, 600)\
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                              \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                                            \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106)                                                            \
  X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                                                          \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                                                      \
  X(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 111)                                                         \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)              \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) X(CU_FUNC_ATTRIBUTE_PTX_VERSION, 5)                                        \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                            \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                  \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                                         \
  X(CU_CTX_SCHED_SPIN, 1) X(CU_STREAM_NON_BLOCKING, 1) X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                                 \
  X(CU_MEM_ATTACH_GLOBAL, 1)                                                                                           \
  X(CU_JIT_ERROR_LOG_BUFFER, 5) X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)

/* By the names that the library exports. Its enumerations are `unsigned` here. */
#define KZ_CUDA_FUNCTIONS(X)                                                                                           \
  X(unsigned, cuInit, (unsigned))                                                                                      \
  X(unsigned, cuGetErrorString, (unsigned, const char **))                                                             \
  X(unsigned, cuDriverGetVersion, (int *))                                                                             \
  X(unsigned, cuDeviceGetCount, (int *))                                                                               \
  X(unsigned, cuDeviceGet, (CUdevice *, int))                                                                          \
  X(unsigned, cuDeviceGetName, (char *, int, CUdevice))                                                                \
  X(unsigned, cuDeviceGetAttribute, (int *, unsigned, CUdevice))                                                       \
  X(unsigned, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                                               \
  X(unsigned, cuDevicePrimaryCtxSetFlags_v2, (CUdevice, unsigned))                                                     \
  X(unsigned, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                                       \
  X(unsigned, cuDevicePrimaryCtxRelease_v2, (CUdevice))                                                                \
  X(unsigned, cuCtxGetCurrent, (CUcontext *))                                                                          \
  X(unsigned, cuCtxSetCurrent, (CUcontext))                                                                            \
  X(unsigned, cuStreamCreate, (CUstream *, unsigned))                                                                  \
  X(unsigned, cuStreamDestroy_v2, (CUstream))                                                                          \
  X(unsigned, cuStreamQuery, (CUstream))                                                                               \
  X(unsigned, cuStreamSynchronize, (CUstream))                                                                         \
  X(unsigned, cuModuleLoadDataEx, (CUmodule *, const void *, unsigned, unsigned *, void **))                           \
  X(unsigned, cuModuleUnload, (CUmodule))                                                                              \
  X(unsigned, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                                             \
  X(unsigned, cuFuncGetAttribute, (int *, unsigned, CUfunction))                                                       \
  X(unsigned, cuFuncSetAttribute, (CUfunction, unsigned, int))                                                         \
  X(unsigned, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                                  \
  X(unsigned, cuMemAllocManaged, (CUdeviceptr *, size_t, unsigned))                                                    \
  X(unsigned, cuMemFreeHost, (void *))                                                                                 \
  X(unsigned, cuMemFree_v2, (CUdeviceptr))                                                                             \
  X(unsigned, cuMemHostAlloc, (void **, size_t, unsigned))                                                             \
  X(unsigned, cuMemHostGetDevicePointer_v2, (CUdeviceptr *, void *, unsigned))                                         \
  X(unsigned, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream))                                     \
  X(unsigned, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream))                                           \
  X(unsigned, cuMemcpyDtoDAsync_v2, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                      \
  X(unsigned, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream))                                             \
  X(unsigned, cuEventCreate, (CUevent *, unsigned))                                                                    \
  X(unsigned, cuEventDestroy_v2, (CUevent))                                                                            \
  X(unsigned, cuEventRecord, (CUevent, CUstream))                                                                      \
  X(unsigned, cuEventSynchronize, (CUevent))                                                                           \
  X(unsigned, cuEventElapsedTime, (float *, CUevent, CUevent))

#define KZ_CUDA_LAUNCH_CONSTANTS(X)                                                                                    \
  X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1) X(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)

#define KZ_CUDA_LAUNCH_FUNCTIONS(X)                                                                                    \
  X(unsigned, cuDriverGetVersion, (int *))                                                                             \
  X(unsigned, cuLaunchKernel,                                                                                          \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **))    \
  X(unsigned, cuStreamBeginCapture_v2, (CUstream, unsigned))                                                           \
  X(unsigned, cuStreamEndCapture, (CUstream, CUgraph *))                                                               \
  X(unsigned, cuGraphInstantiateWithFlags, (CUgraphExec *, CUgraph, unsigned long long))                               \
  X(unsigned, cuGraphDestroy, (CUgraph))                                                                               \
  X(unsigned, cuGraphLaunch, (CUgraphExec, CUstream))                                                                  \
  X(unsigned, cuGraphExecDestroy, (CUgraphExec))

/* Older drivers lack this. */
#define KZ_CUDA_OVERLAP_FUNCTIONS(X) X(unsigned, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))

#define KZ_NVRTC_FUNCTIONS(X)                                                                                          \
  X(unsigned, nvrtcVersion, (int *, int *))                                                                            \
  X(const char *, nvrtcGetErrorString, (unsigned))                                                                     \
  X(unsigned, nvrtcGetNumSupportedArchs, (int *))                                                                      \
  X(unsigned, nvrtcGetSupportedArchs, (int *))                                                                         \
  X(unsigned, nvrtcCreateProgram,                                                                                      \
    (nvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *))                       \
  X(unsigned, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *))                                           \
  X(unsigned, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *))                                                        \
  X(unsigned, nvrtcGetProgramLog, (nvrtcProgram, char *))                                                              \
  X(unsigned, nvrtcGetPTXSize, (nvrtcProgram, size_t *))                                                               \
  X(unsigned, nvrtcGetPTX, (nvrtcProgram, char *))                                                                     \
  X(unsigned, nvrtcGetCUBINSize, (nvrtcProgram, size_t *))                                                             \
  X(unsigned, nvrtcGetCUBIN, (nvrtcProgram, char *))                                                                   \
  X(unsigned, nvrtcDestroyProgram, (nvrtcProgram *))

#endif
