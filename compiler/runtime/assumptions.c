#include "assumptions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMPILATIONS = 4 };

bool kz_specialises(const kz_context *context) {
  const char *setting = getenv("KENAZ_SPECIALISE");
  return !context->options.load_binary && (setting ? !strcmp(setting, "1") : context->description.kind == KZ_GPU);
}

static uint64_t broken(const kz_assumptions *made, const kz_kernel *kernel, const kz_argument *arguments) {
  uint64_t differing = 0;
  for (uint64_t left = made->assumed; left; left &= left - 1) {
    int at = __builtin_ctzll(left);
    if (kz_argument_bits(kernel->parameters[at], &arguments[at]) != (uint64_t)made->values[at]) differing |= 1ull << at;
  }
  return differing;
}

bool kz_assumptions_hold(const kz_assumptions *made, const kz_kernel *kernel, const kz_argument *arguments) {
  return !broken(made, kernel, arguments);
}

const char *kz_revise_assumptions(kz_context *context, kz_assumptions *made, int position, const kz_argument *arguments) {
  const kz_kernel *kernel = &context->program->kernels[position];
  if (!made->values) {
    made->values = kz_owned(context, 64, sizeof *made->values);
    for (int at = 0; at < 64; at++) {
      if (!(kernel->stable >> at & 1)) continue;
      made->values[at] = kz_argument_bits(kernel->parameters[at], &arguments[at]);
      made->assumed |= (uint64_t)(made->values[at] >= 0) << at;
    }
  }
  made->assumed &= ++made->revisions < MOST_COMPILATIONS ? ~broken(made, kernel, arguments) : 0;
  if (!made->assumed) return "";
  kz_bytes text;
  FILE *file = kz_open_text(&text);
  fprintf(file, "#define KZ_KNOWN(kernel, at) ((kernel) != %d ? -1 : ", position);
  for (int at = 0; at < 64; at++)
    if (made->assumed >> at & 1) fprintf(file, "(at) == %d ? %" PRId64 "L : ", at, made->values[at]);
  fputs("-1)\n#line 1\n", file);
  fclose(file);
  return kz_own(context, text.data, free);
}
