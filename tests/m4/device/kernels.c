/* The seeded comparisons of the assembly kernels with their portable twins. */
#include "core/kernel_properties.h"
#include "m4/device/arena.h"

enum { TRIALS = 160 };

static rb_buffer arena;

uint8_t *trial_memory(size_t size) {
    return take(&arena, size).data;
}

int main(void) {
    for (const kernel_property *property = kernel_properties; property->name != NULL; property++) {
        for (uint32_t seed = 0; seed < TRIALS; seed++) {
            arena = whole_arena();
            if (property->holds(&rb_backend_m4, seed)) continue;
            print("seed ");
            print_number(seed);
            print(" ");
            require(false, property->name);
        }
        print(property->name);
        print(" holds\n");
    }
    return 0;
}
