/*
 * A kernel is compiled for the sizes that it is launched with. Those that later change become parameters again, at the
 * cost of another compilation, and the third time that happens they all do.
 */
#ifndef KENAZ_ASSUMPTIONS_H
#define KENAZ_ASSUMPTIONS_H

#include "context.h"

typedef struct {
  uint64_t assumed; /* A bit for each parameter whose value is in `values`. */
  int64_t *values;
  int revisions;
} kz_assumptions;

/* Whether kernels are compiled for their sizes at all. */
bool kz_specialises(const kz_context *context);

/* Whether the kernel, as it was compiled, can run this launch. */
bool kz_assumptions_hold(const kz_assumptions *made, const kz_kernel *kernel, const kz_argument *arguments);

/* Changes them to suit the launch. Gives the lines that tell the kernel of them, or "". The context owns the text. */
const char *kz_revise_assumptions(kz_context *context, kz_assumptions *made, int kernel, const kz_argument *arguments);

/* An argument's bytes, with zeros above them. `letter` is as in `kz_kernel`. */
static inline uint64_t kz_argument_bits(char letter, const kz_argument *argument) {
  if (letter == 'b') return argument->buffer ? (uintptr_t)argument->buffer->data : 0;
  return letter == '8' ? argument->u64 : letter == '4' ? argument->u32 : letter == '2' ? argument->u16 : argument->u8;
}

#endif
