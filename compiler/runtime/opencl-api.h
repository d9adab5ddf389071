/* The part of OpenCL 1.2 that the runtime uses, so that building needs no SDK. A test compares it with CL/cl.h. */
#ifndef KENAZ_OPENCL_API_H
#define KENAZ_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event;

#define KZ_OPENCL_CONSTANTS(X)                                                                                         \
  X(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000) X(CL_DEVICE_WARP_SIZE_NV, 0x4003) X(CL_DEVICE_EXTENSIONS, 0x1030)   \
  X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) X(CL_OUT_OF_RESOURCES, -5) X(CL_OUT_OF_HOST_MEMORY, -6)                      \
  X(CL_INVALID_BUILD_OPTIONS, -43) X(CL_INVALID_KERNEL_NAME, -46) X(CL_INVALID_BUFFER_SIZE, -61)                       \
  X(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 0x1003) X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                               \
  X(CL_INVALID_WORK_GROUP_SIZE, -54) X(CL_INVALID_WORK_ITEM_SIZE, -55)                                                 \
  X(CL_PLATFORM_NAME, 0x0902) X(CL_CONTEXT_PLATFORM, 0x1084)                                                           \
  X(CL_DEVICE_TYPE_CPU, 2) X(CL_DEVICE_TYPE_GPU, 4) X(CL_DEVICE_TYPE_ALL, 0xffffffff)                                  \
  X(CL_DEVICE_TYPE, 0x1000) X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)            \
  X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101b) X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101f) X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)       \
  X(CL_DEVICE_NAME, 0x102b) X(CL_DRIVER_VERSION, 0x102d) X(CL_DEVICE_PLATFORM, 0x1031)                                 \
  X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) X(CL_QUEUE_PROFILING_ENABLE, 2)                                          \
  X(CL_MEM_READ_WRITE, 1) X(CL_MEM_USE_HOST_PTR, 8) X(CL_MEM_ALLOC_HOST_PTR, 16) X(CL_MAP_READ, 1) X(CL_MAP_WRITE, 2)  \
  X(CL_QUEUE_CONTEXT, 0x1090) X(CL_QUEUE_DEVICE, 0x1091) X(CL_QUEUE_PROPERTIES, 0x1093)                                \
  X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1) X(CL_KERNEL_NUM_ARGS, 0x1191)                                           \
  X(CL_PROGRAM_BINARY_SIZES, 0x1165) X(CL_PROGRAM_BINARIES, 0x1166) X(CL_PROGRAM_BUILD_LOG, 0x1183)                    \
  X(CL_KERNEL_WORK_GROUP_SIZE, 0x11b0) X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11b2) X(CL_KERNEL_PRIVATE_MEM_SIZE, 0x11b4)       \
  X(CL_PROFILING_COMMAND_QUEUED, 0x1280) X(CL_PROFILING_COMMAND_START, 0x1282) X(CL_PROFILING_COMMAND_END, 0x1283)

#define KZ_CL_INFO uint32_t, size_t, void *, size_t *
#define KZ_CL_EVENTS uint32_t, const cl_event *, cl_event *

#define KZ_OPENCL_FUNCTIONS(X)                                                                                         \
  X(int32_t, clGetPlatformIDs, (uint32_t, cl_platform_id *, uint32_t *))                                               \
  X(int32_t, clGetPlatformInfo, (cl_platform_id, KZ_CL_INFO))                                                          \
  X(int32_t, clGetDeviceIDs, (cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *))                         \
  X(int32_t, clGetDeviceInfo, (cl_device_id, KZ_CL_INFO))                                                              \
  X(cl_context, clCreateContext,                                                                                       \
    (const intptr_t *, uint32_t, const cl_device_id *, void (*)(const char *, const void *, size_t, void *), void *,   \
     int32_t *))                                                                                                       \
  X(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, uint64_t, int32_t *))                           \
  X(cl_program, clCreateProgramWithSource, (cl_context, uint32_t, const char **, const size_t *, int32_t *))           \
  X(cl_program, clCreateProgramWithBinary,                                                                             \
    (cl_context, uint32_t, const cl_device_id *, const size_t *, const unsigned char **, int32_t *, int32_t *))        \
  X(int32_t, clBuildProgram,                                                                                           \
    (cl_program, uint32_t, const cl_device_id *, const char *, void (*)(cl_program, void *), void *))                  \
  X(int32_t, clGetProgramInfo, (cl_program, KZ_CL_INFO))                                                               \
  X(int32_t, clGetProgramBuildInfo, (cl_program, cl_device_id, KZ_CL_INFO))                                            \
  X(cl_kernel, clCreateKernel, (cl_program, const char *, int32_t *))                                                  \
  X(int32_t, clGetKernelInfo, (cl_kernel, KZ_CL_INFO))                                                                 \
  X(int32_t, clGetKernelWorkGroupInfo, (cl_kernel, cl_device_id, KZ_CL_INFO))                                          \
  X(int32_t, clSetKernelArg, (cl_kernel, uint32_t, size_t, const void *))                                              \
  X(cl_mem, clCreateBuffer, (cl_context, uint64_t, size_t, void *, int32_t *))                                         \
  X(int32_t, clReleaseMemObject, (cl_mem))                                                                             \
  X(void *, clEnqueueMapBuffer,                                                                                        \
    (cl_command_queue, cl_mem, uint32_t, uint64_t, size_t, size_t, KZ_CL_EVENTS, int32_t *))                           \
  X(int32_t, clEnqueueReadBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, void *, KZ_CL_EVENTS))          \
  X(int32_t, clEnqueueWriteBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, const void *, KZ_CL_EVENTS))   \
  X(int32_t, clEnqueueCopyBuffer, (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, KZ_CL_EVENTS))            \
  X(int32_t, clEnqueueFillBuffer, (cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, KZ_CL_EVENTS))      \
  X(int32_t, clEnqueueNDRangeKernel,                                                                                   \
    (cl_command_queue, cl_kernel, uint32_t, const size_t *, const size_t *, const size_t *, KZ_CL_EVENTS))             \
  X(int32_t, clEnqueueUnmapMemObject, (cl_command_queue, cl_mem, void *, KZ_CL_EVENTS))                                \
  X(int32_t, clGetCommandQueueInfo, (cl_command_queue, KZ_CL_INFO))                                                    \
  X(int32_t, clReleaseKernel, (cl_kernel))                                                                             \
  X(int32_t, clReleaseProgram, (cl_program))                                                                           \
  X(int32_t, clReleaseCommandQueue, (cl_command_queue))                                                                \
  X(int32_t, clReleaseContext, (cl_context))                                                                           \
  X(int32_t, clFinish, (cl_command_queue))                                                                             \
  X(int32_t, clWaitForEvents, (uint32_t, const cl_event *))                                                            \
  X(int32_t, clGetEventProfilingInfo, (cl_event, KZ_CL_INFO))                                                          \
  X(int32_t, clReleaseEvent, (cl_event))

#endif
