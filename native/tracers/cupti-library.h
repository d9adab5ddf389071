// Calls into CUPTI, which is loaded only once a program uses CUDA.
#pragma once

#include <dlfcn.h>

#include <string>

#include "cupti-api.h"

// Null if there is none.
void* CuptiLibrary();

// Stands for the status of a function that this CUPTI is too old to have.
constexpr uint32_t kMissingFunction = ~0u;

// The arguments must have the types that the function takes. Gives its status, where 0 is success.
template <class... Arguments>
uint32_t CallIn(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<uint32_t (*)(Arguments...)>(dlsym(library, name));
  return function ? function(arguments...) : kMissingFunction;
}

template <class... Arguments>
uint32_t Cupti(const char* name, Arguments... arguments) {
  return CallIn(CuptiLibrary(), name, arguments...);
}

inline std::string StatusName(uint32_t status) {
  const char* name = "a function is missing";
  if (status != kMissingFunction) Cupti("cuptiGetResultString", status, &name);
  return name;
}

// In `cupti-activities.cc`. Gives CUPTI's status.
uint32_t StartActivities();

// In `cupti-counters.cc`. Called before and after each launch, and each start and end of a graph's capture.
void FollowCapture(const cupti::CUpti_CallbackData& call);
void CountAroundLaunch(const cupti::CUpti_CallbackData& launch);
