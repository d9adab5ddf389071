/* Values as files that other programs read: captures, arguments and results. */
#ifndef KENAZ_DUMP_H
#define KENAZ_DUMP_H

#include "context.h"

/* Exits unless the format is known and the folder exists or can be made. */
void kz_prepare_dumps(const kz_options *options);

/* Names each file after its parameter, or else `name`, with its position if there are several. */
void kz_dump_values(kz_context *context, const char *name, int count, const kz_parameter *types, const kz_value *values);

#endif
