/* C++ AMP 1.2. `kenaz amp` includes this ahead of every source file. */
#pragma once

/* The C library has a function `index`, which would make every unqualified use of AMP's ambiguous. */
#define index kz_index_of_character
#include <string.h>
#include <strings.h>
#undef index

/* Other implementations bring these in, and programs have come to count on it. */
#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <iostream>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include "kenaz-amp/accelerator.h"
#include "kenaz-amp/array-view.h"
#include "kenaz-amp/array.h"
#include "kenaz-amp/atomics.h"
#include "kenaz-amp/copy.h"
#include "kenaz-amp/parallel-for-each.h"

namespace concurrency = Concurrency;

/* The standard library's placement new is for the host alone. */
inline void *operator new(std::size_t, void *place) restrict(amp) noexcept { return place; }
inline void operator delete(void *, void *) restrict(amp) noexcept {}
