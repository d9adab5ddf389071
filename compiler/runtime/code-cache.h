/* The cache file: a record for each module, found by the text that it was compiled from, so it outlives edits elsewhere. */
#ifndef KENAZ_CODE_CACHE_H
#define KENAZ_CODE_CACHE_H

#include "device.h"

/* The intact modules, none of them loaded yet. Empty without a cache file. */
kz_module *kz_read_cache(kz_context *context);

bool kz_module_holds(const kz_module *module, int kernel, const char *assumptions);

/* One of those that `kz_read_cache` gave, made for this source, device and options. Null if there is none. */
kz_module *kz_find_module(kz_context *context, const kz_module *cached, int kernel, const char *assumptions);

/* Adds those of the modules that bring a kernel which the file, as it is now, lacks. */
void kz_add_to_cache(kz_context *context, kz_module *modules);

bool kz_has_cache(const kz_options *options);

#endif
