/* What the C back end adds to `host.c`: it has no threads to start. */
#include "host.h"

const kz_backend kz_the_backend = KZ_BACKEND_C;

int kz_thread_count(const kz_options *options) { return 1; }

void kz_start_threads(kz_context *context) {}
