/* Seeded comparisons of a back end's kernels with the portable ones. Plain C, so the Cortex-M4 runs them too.
 */
#ifndef TESTS_CORE_KERNEL_PROPERTIES_H
#define TESTS_CORE_KERNEL_PROPERTIES_H

#include "kernels/backend.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Supplied by the program: memory at a multiple of RB_ALIGNMENT, which lasts until the trial is over. */
uint8_t *trial_memory(size_t size);

typedef struct kernel_property {
    const char *name;
    bool (*holds)(const rb_backend *backend, uint32_t seed);
} kernel_property;

/* Ends with a null name. */
extern const kernel_property kernel_properties[];

#ifdef __cplusplus
}
#endif
#endif
