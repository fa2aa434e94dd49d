#ifndef TESTS_BACKENDS_CHECKS_H
#define TESTS_BACKENDS_CHECKS_H

#include "core/kernel_properties.h"
#include "rainbow/sign.h"

/* For the paths that only large operands or the vector back ends' own kernels reach. Ends with a null name.
 */
extern const kernel_property vector_properties[];

/* Checks record 0 and the retry cases in that file, with every form of key. Returns what was wrong, or null.
 * Takes its memory from trial_memory. */
const char *check_known_answers(const rb_backend *backend, const rb_scheme *scheme, const char *path);

#endif
