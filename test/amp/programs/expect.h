#pragma once
#include <cstdio>
#include <cstdlib>

#define EXPECT(...) \
  if (!(__VA_ARGS__)) std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), std::exit(1)

#define EXPECT_THROW(exception, ...) \
  try { \
    __VA_ARGS__; \
    EXPECT(!"an exception"); \
  } catch (const exception &) { \
  }
