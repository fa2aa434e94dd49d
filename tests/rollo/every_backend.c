/* The known answers without a test framework, for valgrind and for other CPUs. */
#include "known_answers.h"

#include <stdio.h>

int main(void) {
    int failures = 0;
    for (size_t b = 0; rb_backend_at(b); b++) {
        for (size_t k = 0; rb_kem_at(k); k++) {
            const bool right = rollo_gives_known_answer(rb_backend_at(b), rb_kem_at(k));
            printf("%s on %s: %s\n", rb_kem_name(rb_kem_at(k)), rb_backend_name(rb_backend_at(b)),
                   right ? "ok" : "WRONG");
            failures += !right;
        }
    }
    return failures > 0;
}
