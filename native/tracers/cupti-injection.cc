// The entry points by which CUDA's driver and NVTX load the tracer, and CUPTI's callbacks.
#include <cstring>

#include "cupti-library.h"
#include "stream.h"

using namespace cupti;

namespace {

void* Driver() { return dlopen("libcuda.so.1", RTLD_NOW); }

// As 1000 * major + 10 * minor, or 0 if there is no driver.
int DriverVersion() {
  int version = 0;
  if (void* const driver = Driver()) CallIn(driver, "cuDriverGetVersion", &version);
  return version;
}

// CUPTI refuses a driver of an earlier major version than its own, with which its file's name ends.
bool SuitsDriver(const std::string& path) {
  const int major = DriverVersion() / 1000;
  return major == 0 || atoi(path.substr(path.rfind('.') + 1).c_str()) <= major;
}

// A copy that the program brought, as PyTorch does, comes first: two in one process would disturb each other.
void* LoadCupti() {
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"})
    if (void* loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  for (const std::string& path : SettingList("CUPTI"))
    if (void* library = SuitsDriver(path) ? dlopen(path.c_str(), RTLD_NOW) : nullptr) return library;
  return nullptr;
}

void RecordDevice(CUcontext context) {
  void* const driver = Driver();
  const int version = DriverVersion();
  uint32_t number = 0;
  CUdevice device = 0;
  char name[256] = "";
  size_t bytes = 0;
  Cupti("cuptiGetDeviceId", context, &number);
  CallIn(driver, "cuDeviceGet", &device, static_cast<int>(number));
  CallIn(driver, "cuDeviceGetName", name, int{sizeof name}, device);
  CallIn(driver, "cuDeviceTotalMem_v2", &bytes, device);
  const auto ask = [&](uint32_t attribute) {
    int answer = 0;
    CallIn(driver, "cuDeviceGetAttribute", &answer, attribute, device);
    return answer;
  };
  const Json unit = Json()
                        .Number("threads", ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR))
                        .Number("blocks", ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR))
                        .Number("registers", ask(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR))
                        .Number("sharedBytes", ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR))
                        .Number("reservedSharedBytes", ask(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK));
  const Json description =
      Json()
          .Text("backend", "cuda")
          .Text("name", name)
          .Text("kind", "gpu")
          .Text("platform", "CUDA")
          .Text("driver", std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10))
          .Text("selector", "#" + std::to_string(number))
          .Number("computeUnits", ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))
          .Number("memoryBytes", bytes)
          .Object("unit", unit);
  Stream::Get().AddPayload(KZ_EVENT_DEVICE, description);
}

// The image is PTX, a cubin or a fat binary. The other two have a zero byte among their first few.
void RecordIfPtx(const CUpti_CallbackData& call) {
  const char* const image = static_cast<const cuModuleLoadData_params*>(call.functionParams)->image;
  if (call.callbackSite == CUPTI_API_ENTER && image && strstr(image, ".version"))
    Stream::Get().AddCode(KZ_EVENT_PTX, image);
}

void OnCallback(void*, uint32_t domain, uint32_t what, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (strstr(call.functionName, "ModuleLoad")) return RecordIfPtx(call);
    return strstr(call.functionName, "Capture") ? FollowCapture(call) : CountAroundLaunch(call);
  }
  const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
  if (what == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) return RecordDevice(resource.context);
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  Stream::Get().AddCode(KZ_EVENT_CUBIN, {module.pCubin, module.cubinSize});
}

uint32_t Subscribe() {
  void* subscriber;
  if (const uint32_t status = Cupti("cuptiSubscribe", &subscriber, OnCallback, nullptr)) return status;
  const auto enable = [&](uint32_t domain, std::initializer_list<uint32_t> callbacks) {
    for (const uint32_t callback : callbacks) Cupti("cuptiEnableCallback", 1u, subscriber, domain, callback);
  };
  enable(CUPTI_CB_DOMAIN_RESOURCE, {CUPTI_CBID_RESOURCE_CONTEXT_CREATED});
  if (Setting("CODE") == "yes") {
    enable(CUPTI_CB_DOMAIN_RESOURCE, {CUPTI_CBID_RESOURCE_MODULE_LOADED});
    enable(CUPTI_CB_DOMAIN_DRIVER_API,
           {CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx});
  }
  if (Setting("METRICS").empty()) return StartActivities();
  enable(CUPTI_CB_DOMAIN_DRIVER_API,
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz});
  enable(
      CUPTI_CB_DOMAIN_DRIVER_API,
      {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz,
       CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
       CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz});
  return 0;
}

bool Start() {
  if (!CuptiLibrary()) {
    Stream::Get().AddProblem(
        "No CUPTI (libcupti.so) that suits the driver was found. Install a CUDA toolkit from version 12 to the driver's, "
        "or set CUDA_HOME to the folder of one.");
    return false;
  }
  const uint32_t status = Subscribe();
  if (status) Stream::Get().AddProblem("CUPTI could not start (" + StatusName(status) + ").");
  return !status;
}

bool IsStarted() {
  static const bool is_started = Start();
  return is_started;
}

}  // namespace

void* CuptiLibrary() {
  static void* const library = LoadCupti();
  return library;
}

// The program runs on whether or not it can be traced.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  IsStarted();
  return 1;
}

extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* get_export_table) {
  return IsStarted() && Cupti("InitializeInjectionNvtx2", get_export_table) == 1;
}
