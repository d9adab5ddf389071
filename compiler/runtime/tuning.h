/* The values of tuning parameters, as options, a file or the C API set them. */
#ifndef KENAZ_TUNING_H
#define KENAZ_TUNING_H

#include "options.h"

/* As a value: the program's own. */
enum { KZ_UNSET = -1 };

/* Options with nothing chosen. The caller frees their `tuned`. */
kz_options kz_default_options(const kz_program *program);

/* Returns -1 if there is none. */
int kz_find_tunable(const kz_program *program, const char *name);

const char *kz_tunable_class(const kz_tunable *tunable);

/* Returns false if the name means nothing, to the program or to Futhark. A running context sees the change too. */
bool kz_set_parameter(kz_options *options, const kz_program *program, const char *name, int64_t value);

#endif
