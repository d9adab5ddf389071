// Reaches the OpenCL loader that the program uses, however it was loaded.
#pragma once

#include <string>

#include "opencl-api.h"

#define KZ_CONSTANT(name, value) constexpr int64_t name = value;
KZ_OPENCL_CONSTANTS(KZ_CONSTANT)
KZ_TRACED_OPENCL_CONSTANTS(KZ_CONSTANT)

// A definition of one of these stands in for the loader's.
#define KZ_PROTOTYPE(result, name, parameters) extern "C" __attribute__((visibility("default"))) result name parameters;
KZ_OPENCL_FUNCTIONS(KZ_PROTOTYPE)
KZ_TRACED_OPENCL_FUNCTIONS(KZ_PROTOTYPE)

void* FindInLoader(const char* name);

// The loader's own function.
#define REAL(name)                                                                    \
  ([] {                                                                               \
    static const auto found = reinterpret_cast<decltype(&name)>(FindInLoader(#name)); \
    return found;                                                                     \
  }())

// The answer of one of the `clGet...Info` functions, or zero.
template <class Answer, class Function, class... Question>
Answer Ask(Function get_info, Question... question) {
  Answer answer{};
  get_info(question..., sizeof answer, &answer, nullptr);
  return answer;
}

template <class Function, class... Question>
std::string AskText(Function get_info, Question... question) {
  size_t size = 0;
  get_info(question..., 0, nullptr, &size);
  std::string text(size, 0);
  get_info(question..., size, text.data(), nullptr);
  return text.c_str();
}
