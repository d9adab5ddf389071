// Reads hardware counters with CUPTI's range profiler, which replays a launch once for each set that fits the hardware.
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "cupti-library.h"
#include "stream.h"

using namespace cupti;

namespace {

struct Refusal {
  const char* function;
  uint32_t status;
};

template <class Parameters>
uint32_t Try(const char* function, Parameters& parameters) {
  parameters.structSize = offsetof(Parameters, end);
  return Cupti(function, &parameters);
}

// Gives the parameters back, with their results.
template <class Parameters>
Parameters Call(const char* function, Parameters parameters) {
  if (const uint32_t status = Try(function, parameters)) throw Refusal{function, status};
  return parameters;
}

// Counts launches in one context, one at a time.
class Profiler {
 public:
  explicit Profiler(CUcontext context) {
    Call("cuptiProfilerInitialize", CUpti_Profiler_Initialize_Params{});
    Configure(context);
    object_ = Call("cuptiRangeProfilerEnable", CUpti_RangeProfiler_Enable_Params{.ctx = context}).pRangeProfilerObject;
    const CUpti_RangeProfiler_GetCounterDataSize_Params room = {.pRangeProfilerObject = object_,
                                                                .pMetricNames = metrics_.data(),
                                                                .numMetrics = metrics_.size(),
                                                                .maxNumOfRanges = 1,
                                                                .maxNumRangeTreeNodes = 1};
    counts_.resize(Call("cuptiRangeProfilerGetCounterDataSize", room).counterDataSize);
  }

  void Start() {
    Call("cuptiRangeProfilerCounterDataImageInitialize",
         CUpti_RangeProfiler_CounterDataImage_Initialize_Params{
             .pRangeProfilerObject = object_, .counterDataSize = counts_.size(), .pCounterData = counts_.data()});
    Call("cuptiRangeProfilerSetConfig", CUpti_RangeProfiler_SetConfig_Params{.pRangeProfilerObject = object_,
                                                                             .configSize = configuration_.size(),
                                                                             .pConfig = configuration_.data(),
                                                                             .counterDataImageSize = counts_.size(),
                                                                             .pCounterDataImage = counts_.data(),
                                                                             .range = CUPTI_AutoRange,
                                                                             .replayMode = CUPTI_KernelReplay,
                                                                             .maxRangesPerPass = 1,
                                                                             .numNestingLevels = 1,
                                                                             .minNestingLevel = 1,
                                                                             .targetNestingLevel = 1});
    Call("cuptiRangeProfilerStart", CUpti_RangeProfiler_Start_Params{.pRangeProfilerObject = object_});
  }

  void StopAndRecord(const char* symbol) {
    Call("cuptiRangeProfilerStop", CUpti_RangeProfiler_Stop_Params{.pRangeProfilerObject = object_});
    Call("cuptiRangeProfilerDecodeData", CUpti_RangeProfiler_DecodeData_Params{.pRangeProfilerObject = object_});
    const CUpti_RangeProfiler_GetCounterDataInfo_Params contents = {.pCounterDataImage = counts_.data(),
                                                                    .counterDataImageSize = counts_.size()};
    // A launch that failed has no range.
    if (Call("cuptiRangeProfilerGetCounterDataInfo", contents).numTotalRanges == 0) return;
    std::vector<double> values(metrics_.size());
    Call("cuptiProfilerHostEvaluateToGpuValues",
         CUpti_Profiler_Host_EvaluateToGpuValues_Params{.pHostObject = host_,
                                                        .pCounterDataImage = counts_.data(),
                                                        .counterDataImageSize = counts_.size(),
                                                        .ppMetricNames = metrics_.data(),
                                                        .numMetrics = metrics_.size(),
                                                        .pMetricValues = values.data()});
    Json sample;
    for (size_t i = 0; i < values.size(); i++) sample.Number(metrics_[i], values[i]);
    Stream::Get().AddPayload(KZ_EVENT_NOTE, Json().Text("symbol", symbol).Object("metrics", sample));
  }

 private:
  // Null if the chip lacks a metric, after which a host is of no use. Metrics share replays only if added together.
  void* HostFor(const char* chip, std::vector<const char*> names) {
    const CUpti_Profiler_Host_Initialize_Params wanted = {.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                                          .pChipName = chip,
                                                          .pCounterAvailabilityImage = available_.data()};
    void* const host = Call("cuptiProfilerHostInitialize", wanted).pHostObject;
    CUpti_Profiler_Host_ConfigAddMetrics_Params all = {
        .pHostObject = host, .ppMetricNames = names.data(), .numMetrics = names.size()};
    return Try("cuptiProfilerHostConfigAddMetrics", all) ? nullptr : host;
  }

  // Leaves out the metrics that this chip lacks.
  void Configure(CUcontext context) {
    uint32_t device = 0;
    Cupti("cuptiGetDeviceId", context, &device);
    const char* chip = Call("cuptiDeviceGetChipName", CUpti_Device_GetChipName_Params{.deviceIndex = device}).pChipName;
    auto availability =
        Call("cuptiProfilerGetCounterAvailability", CUpti_Profiler_GetCounterAvailability_Params{.ctx = context});
    available_.resize(availability.counterAvailabilityImageSize);
    availability.pCounterAvailabilityImage = available_.data();
    Call("cuptiProfilerGetCounterAvailability", availability);

    for (const std::string& name : wanted_) metrics_.push_back(name.c_str());
    if (!(host_ = HostFor(chip, metrics_))) {
      std::erase_if(metrics_, [&](const char* name) { return !HostFor(chip, {name}); });
      if (!(host_ = HostFor(chip, metrics_)))
        throw Refusal{"cuptiProfilerHostConfigAddMetrics", CUPTI_ERROR_NOT_SUPPORTED};
    }
    const CUpti_Profiler_Host_GetConfigImageSize_Params size = {.pHostObject = host_};
    configuration_.resize(Call("cuptiProfilerHostGetConfigImageSize", size).configImageSize);
    Call("cuptiProfilerHostGetConfigImage",
         CUpti_Profiler_Host_GetConfigImage_Params{
             .pHostObject = host_, .configImageSize = configuration_.size(), .pConfigImage = configuration_.data()});
  }

  const std::vector<std::string> wanted_ = SettingList("METRICS");
  std::vector<const char*> metrics_;
  std::vector<uint8_t> available_, configuration_, counts_;
  void *host_ = nullptr, *object_ = nullptr;
};

struct Sampling {
  std::recursive_mutex mutex;  // Held from the start of each launch to its end.
  int depth = 0;               // Above 1 in the launches that CUPTI makes itself.
  std::map<CUcontext, Profiler> profilers;
  std::map<std::string, uint64_t> launches;
  Profiler* counting = nullptr;
  int captures = 0;  // Under way. Counting waits for the device, which would spoil them.
  bool is_refused = false;
};
Sampling& sampling = *new Sampling;

// A kernel's 1st, 4th, 16th launch and so on: few replays, from all through the run.
bool IsSampled(uint64_t ordinal) { return (ordinal & (ordinal - 1)) == 0 && __builtin_ctzll(ordinal) % 2 == 0; }

void Step(const CUpti_CallbackData& launch) {
  const char* const kernel = launch.symbolName ? launch.symbolName : "";
  if (launch.callbackSite != CUPTI_API_ENTER) {
    if (sampling.counting) std::exchange(sampling.counting, nullptr)->StopAndRecord(kernel);
  } else if (sampling.captures == 0 && IsSampled(++sampling.launches[kernel])) {
    sampling.counting = &sampling.profilers.try_emplace(launch.context, launch.context).first->second;
    sampling.counting->Start();
  }
}

std::string Explain(Refusal refusal) {
  switch (refusal.status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "The driver keeps hardware counters for administrators. Loading it with the option "
             "NVreg_RestrictProfilingToAdminUsers=0 permits them to all.";
    case kMissingFunction: return "Hardware counters need the CUPTI of CUDA 12.6 or later.";
    default:
      return std::string("CUPTI cannot read hardware counters here (") + refusal.function + ": " +
             StatusName(refusal.status) + ").";
  }
}

}  // namespace

void FollowCapture(const CUpti_CallbackData& call) {
  if (call.callbackSite == CUPTI_API_ENTER) return;
  std::lock_guard lock(sampling.mutex);
  if (strstr(call.functionName, "EndCapture")) sampling.captures -= sampling.captures > 0;
  else sampling.captures += *static_cast<const uint32_t*>(call.functionReturnValue) == 0;
}

void CountAroundLaunch(const CUpti_CallbackData& launch) {
  const bool is_start = launch.callbackSite == CUPTI_API_ENTER;
  if (is_start) sampling.mutex.lock(), sampling.depth++;
  try {
    if (sampling.depth == 1 && !sampling.is_refused) Step(launch);
  } catch (Refusal refusal) {
    sampling.is_refused = true;
    Stream::Get().AddProblem(Explain(refusal));
  }
  if (!is_start) sampling.depth--, sampling.mutex.unlock();
}
