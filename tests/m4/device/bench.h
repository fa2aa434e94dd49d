/* What the build links into each benchmark. */
#ifndef TESTS_M4_DEVICE_BENCH_H
#define TESTS_M4_DEVICE_BENCH_H

#include "rainbow/core.h"

/* From bench_subject.S. The keys are empty unless they are too large to be made in RAM. */
extern const char bench_scheme[];
extern const rb_bytes flash_public_key, flash_secret_key;

const rb_backend *bench_backend(void);

#endif
