/* What the tracer uses of OpenCL beyond what the runtime does. A test compares it with CL/cl.h. */
#pragma once

#include "../../compiler/runtime/opencl-api.h"

#define KZ_TRACED_OPENCL_CONSTANTS(X)                                                                                  \
  X(CL_COMPLETE, 0) X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11d3)                                                       \
  X(CL_MEM_SIZE, 0x1102) X(CL_IMAGE_ELEMENT_SIZE, 0x1111)                                                              \
  X(CL_KERNEL_FUNCTION_NAME, 0x1190) X(CL_KERNEL_PROGRAM, 0x1194) X(CL_PROGRAM_NUM_DEVICES, 0x1162)                    \
  X(CL_PROGRAM_SOURCE, 0x1164) X(CL_PROGRAM_NUM_KERNELS, 0x1167) X(CL_MEM_COPY_HOST_PTR, 32)

/* The origins, region and pitches of a rectangle's copy. */
#define KZ_CL_RECTANGLE const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t
#define KZ_CL_IMAGE_PART cl_mem, uint32_t, const size_t *, const size_t *, size_t, size_t

#define KZ_TRACED_OPENCL_FUNCTIONS(X)                                                                                  \
  X(cl_command_queue, clCreateCommandQueueWithProperties, (cl_context, cl_device_id, const uint64_t *, int32_t *))     \
  X(int32_t, clGetMemObjectInfo, (cl_mem, KZ_CL_INFO))                                                                 \
  X(int32_t, clGetImageInfo, (cl_mem, KZ_CL_INFO))                                                                     \
  X(int32_t, clGetKernelInfo, (cl_kernel, KZ_CL_INFO))                                                                 \
  X(int32_t, clGetEventInfo, (cl_event, KZ_CL_INFO))                                                                   \
  X(int32_t, clRetainEvent, (cl_event))                                                                                \
  X(cl_event, clCreateUserEvent, (cl_context, int32_t *))                                                              \
  X(int32_t, clSetMemObjectDestructorCallback, (cl_mem, void (*)(cl_mem, void *), void *))                             \
  X(cl_mem, clCreateBufferWithProperties, (cl_context, const uint64_t *, uint64_t, size_t, void *, int32_t *))         \
  X(cl_mem, clCreateImage,                                                                                             \
    (cl_context, uint64_t, const struct _cl_image_format *, const struct _cl_image_desc *, void *, int32_t *))         \
  X(void *, clSVMAlloc, (cl_context, uint64_t, size_t, uint32_t))                                                      \
  X(void, clSVMFree, (cl_context, void *))                                                                             \
  X(cl_program, clLinkProgram,                                                                                         \
    (cl_context, uint32_t, const cl_device_id *, const char *, uint32_t, const cl_program *,                           \
     void (*)(cl_program, void *), void *, int32_t *))                                                                 \
  X(int32_t, clEnqueueTask, (cl_command_queue, cl_kernel, KZ_CL_EVENTS))                                               \
  X(int32_t, clEnqueueReadBufferRect, (cl_command_queue, cl_mem, uint32_t, KZ_CL_RECTANGLE, void *, KZ_CL_EVENTS))     \
  X(int32_t, clEnqueueWriteBufferRect,                                                                                 \
    (cl_command_queue, cl_mem, uint32_t, KZ_CL_RECTANGLE, const void *, KZ_CL_EVENTS))                                 \
  X(int32_t, clEnqueueCopyBufferRect, (cl_command_queue, cl_mem, cl_mem, KZ_CL_RECTANGLE, KZ_CL_EVENTS))               \
  X(int32_t, clEnqueueReadImage, (cl_command_queue, KZ_CL_IMAGE_PART, void *, KZ_CL_EVENTS))                           \
  X(int32_t, clEnqueueWriteImage, (cl_command_queue, KZ_CL_IMAGE_PART, const void *, KZ_CL_EVENTS))                    \
  X(int32_t, clEnqueueSVMMemcpy, (cl_command_queue, uint32_t, void *, const void *, size_t, KZ_CL_EVENTS))
