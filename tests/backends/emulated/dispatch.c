/* Linked over the core's dispatch, so that a test program sees the emulated back ends and no others. */
#include "kernels/avx2/x86.h"
#include "kernels/neon/neon.h"

#include <stdio.h>
#include <stdlib.h>

const rb_backend *__wrap_rb_backend_at(size_t index) {
    static const rb_backend *const emulated[] = {&rb_backend_avx512, &rb_backend_gfni, &rb_backend_neon};
    if (rb_x86_level_of(rb_x86_ask_cpu()) < RB_X86_AVX2) {
        puts("skipped: the emulation itself needs AVX2 and AES-NI");
        exit(77);
    }
    return index < sizeof emulated / sizeof emulated[0] ? emulated[index] : NULL;
}

/* Neither SIMDe nor valgrind has the SHA extensions. They are tested where the CPU has them. */
void __wrap_rb_sha_ni_sha256(uint32_t state[8], const uint8_t *data, size_t blocks) {
    rb_portable_sha256(state, data, blocks);
}
