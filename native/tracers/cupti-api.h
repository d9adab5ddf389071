// The parts of CUPTI that the tracer uses, so that building needs no SDK. A test compares them with CUPTI's headers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../compiler/runtime/cuda-api.h"

namespace cupti {

enum : uint32_t {
  CUPTI_ERROR_NOT_SUPPORTED = 27,
  CUPTI_ERROR_INSUFFICIENT_PRIVILEGES = 35,
  CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES = 40,
  CUPTI_ACTIVITY_KIND_MEMCPY = 1,
  CUPTI_ACTIVITY_KIND_MEMSET = 2,
  CUPTI_ACTIVITY_KIND_KERNEL = 3,
  CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL = 10,
  CUPTI_ACTIVITY_KIND_MARKER = 12,
  CUPTI_ACTIVITY_KIND_OVERHEAD = 17,
  CUPTI_ACTIVITY_KIND_MEMCPY2 = 22,
  CUPTI_ACTIVITY_KIND_SYNCHRONIZATION = 38,
  CUPTI_ACTIVITY_KIND_MEMORY2 = 49,
  CUPTI_ACTIVITY_FLAG_FLUSH_FORCED = 1,
  CUPTI_ACTIVITY_FLAG_MARKER_START = 2,
  CUPTI_ACTIVITY_FLAG_MARKER_END = 4,
  CUPTI_ACTIVITY_MEMCPY_KIND_HTOD = 1,
  CUPTI_ACTIVITY_MEMCPY_KIND_DTOH = 2,
  CUPTI_ACTIVITY_MEMCPY_KIND_HTOA = 3,
  CUPTI_ACTIVITY_MEMCPY_KIND_ATOH = 4,
  CUPTI_ACTIVITY_MEMCPY_KIND_HTOH = 9,
  CUPTI_ACTIVITY_MEMORY_KIND_DEVICE = 3,
  CUPTI_ACTIVITY_MEMORY_KIND_MANAGED = 5,
  CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION = 1,
  CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT = 2,
  CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER = 1,
  CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING = 0x50000,
  CUPTI_API_ENTER = 0,
  CUPTI_CB_DOMAIN_DRIVER_API = 1,
  CUPTI_CB_DOMAIN_RESOURCE = 3,
  CUPTI_CBID_RESOURCE_CONTEXT_CREATED = 1,
  CUPTI_CBID_RESOURCE_MODULE_LOADED = 6,
  CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData = 19,
  CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx = 20,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel = 307,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz = 442,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel = 477,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz = 478,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx = 652,
  CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz = 653,
  CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture = 497,
  CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz = 498,
  CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 = 539,
  CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz = 540,
  CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph = 720,
  CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz = 721,
  CUPTI_PROFILER_TYPE_RANGE_PROFILER = 0,
  CUPTI_AutoRange = 1,
  CUPTI_KernelReplay = 2,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,
  CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111,
};

// ---- Records, as far as they are read; newer versions add to the end. Fields named `unread` are padding. ----

struct CUpti_ActivityKernel9 {
  uint32_t kind;
  uint16_t unread1, registersPerThread;
  uint64_t unread2, start, end, completed;
  uint32_t deviceId, contextId, streamId;
  int32_t gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory, dynamicSharedMemory;
  uint32_t localMemoryPerThread, localMemoryTotal, correlationId;
  int64_t gridId;
  const char* name;
};

// A copy between devices and a fill start in the same way.
struct CUpti_ActivityMemcpy5 {
  uint32_t kind;
  uint8_t copyKind;
  uint64_t bytes, start, end;
  uint32_t deviceId, contextId, streamId;
};

struct CUpti_ActivityMemory3 {
  uint32_t kind, memoryOperationType, memoryKind, correlationId;
  uint64_t address, bytes, timestamp;
};

struct CUpti_ActivitySynchronization {
  uint32_t kind, type;
  uint64_t start, end;
};

struct CUpti_ActivityOverhead {
  uint32_t kind, overheadKind, objectKind, objectId[3];
  uint64_t start, end;
};

// `objectId` starts with the process and the thread.
struct CUpti_ActivityMarker2 {
  uint32_t kind, flags;
  uint64_t timestamp;
  uint32_t id, objectKind, objectId[3];
  const char* name;
};

struct CUpti_CallbackData {
  uint32_t callbackSite;
  const char* functionName;
  const void* functionParams;
  void* functionReturnValue;
  const char* symbolName;
  CUcontext context;
};

struct CUpti_ResourceData {
  CUcontext context;
  void *resourceHandle, *resourceDescriptor;
};

struct CUpti_ModuleResourceData {
  uint32_t moduleId;
  size_t cubinSize;
  const char* pCubin;
};

struct cuModuleLoadData_params {
  CUmodule* module;
  const char* image;
};

// ---- Parameters for reading counters. Each starts with its size up to the end of its last field. ----

#define KZ_SIZED(name, ...) struct name { size_t structSize; void* pPriv; __VA_ARGS__; char end[0]; }

KZ_SIZED(CUpti_Profiler_Initialize_Params);
KZ_SIZED(CUpti_Device_GetChipName_Params, size_t deviceIndex; const char* pChipName);
KZ_SIZED(CUpti_Profiler_GetCounterAvailability_Params, CUcontext ctx; size_t counterAvailabilityImageSize;
         uint8_t* pCounterAvailabilityImage);
KZ_SIZED(CUpti_Profiler_Host_Initialize_Params, uint32_t profilerType; const char* pChipName;
         const uint8_t* pCounterAvailabilityImage; void* pHostObject);
KZ_SIZED(CUpti_Profiler_Host_ConfigAddMetrics_Params, void* pHostObject; const char** ppMetricNames; size_t numMetrics);
KZ_SIZED(CUpti_Profiler_Host_GetConfigImageSize_Params, void* pHostObject; size_t configImageSize);
KZ_SIZED(CUpti_Profiler_Host_GetConfigImage_Params, void* pHostObject; size_t configImageSize; uint8_t* pConfigImage);
KZ_SIZED(CUpti_Profiler_Host_EvaluateToGpuValues_Params, void* pHostObject; const uint8_t* pCounterDataImage;
         size_t counterDataImageSize; size_t rangeIndex; const char** ppMetricNames; size_t numMetrics;
         double* pMetricValues);
KZ_SIZED(CUpti_RangeProfiler_Enable_Params, CUcontext ctx; void* pRangeProfilerObject);
KZ_SIZED(CUpti_RangeProfiler_GetCounterDataSize_Params, void* pRangeProfilerObject; const char** pMetricNames;
         size_t numMetrics; size_t maxNumOfRanges; uint32_t maxNumRangeTreeNodes; size_t counterDataSize);
KZ_SIZED(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, void* pRangeProfilerObject; size_t counterDataSize;
         uint8_t* pCounterData);
KZ_SIZED(CUpti_RangeProfiler_SetConfig_Params, void* pRangeProfilerObject; size_t configSize; const uint8_t* pConfig;
         size_t counterDataImageSize; uint8_t* pCounterDataImage; uint32_t range; uint32_t replayMode;
         size_t maxRangesPerPass; uint16_t numNestingLevels; uint16_t minNestingLevel; size_t passIndex;
         uint16_t targetNestingLevel);
KZ_SIZED(CUpti_RangeProfiler_Start_Params, void* pRangeProfilerObject);
KZ_SIZED(CUpti_RangeProfiler_Stop_Params, void* pRangeProfilerObject; size_t passIndex; size_t targetNestingLevel;
         uint8_t isAllPassSubmitted);
KZ_SIZED(CUpti_RangeProfiler_DecodeData_Params, void* pRangeProfilerObject; size_t numOfRangeDropped);
KZ_SIZED(CUpti_RangeProfiler_GetCounterDataInfo_Params, const uint8_t* pCounterDataImage; size_t counterDataImageSize;
         size_t numTotalRanges);

}  // namespace cupti
