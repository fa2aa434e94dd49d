/* Encapsulates twice to each set with different secrets, traced, and prints what it cost. */
#include "curve25519/edges.h"
#include "m4/device/runtime.h"
#include "rainbow/kem.h"

static uint32_t state = 1;
static uint8_t public_key[2560] = {1, 2, 3}, ciphertext[sizeof public_key], shared[RB_KEM_SHARED_SIZE];
static const rb_kem *kem;

static bool draw(void *user, uint8_t *out, size_t size) {
    (void)user;
    for (size_t i = 0; i < size; i++) out[i] = (uint8_t)(next_random(&state) * 2654435761u >> 24);
    return true;
}

static void encapsulate(void *context) {
    const size_t size = rb_kem_public_key_size(kem);
    require(rb_kem_encapsulate(context, kem, (rb_buffer){ciphertext, size},
                               (rb_buffer){shared, sizeof shared}, (rb_bytes){public_key, size}) == RB_OK,
            "encapsulate");
}

static __attribute__((noinline)) void traced(rb_context *context) {
    trace_start();
    encapsulate(context);
    trace_stop();
}

int main(void) {
    for (size_t i = 0; (kem = rb_kem_at(i)) != NULL; i++) {
        size_t room;
        rb_context context = {.backend = rb_backend_at(0), .work = {spare_ram(&room), 0}, .random = draw};
        context.work.size = rb_kem_work_size(context.backend, kem, RB_KEM_ENCAPSULATE);
        const uint32_t stack = measure_stack(encapsulate, &context), start = cycle_count();
        traced(&context);
        const uint32_t cycles = cycle_count() - start;
        traced(&context);
        print("{\"scheme\": \"");
        print(rb_kem_name(kem));
        print("\", \"cycles\": ");
        print_number(cycles);
        print(", \"stack\": ");
        print_number(stack);
        print(", \"work\": ");
        print_number(context.work.size);
        print("}\n");
    }
    return 0;
}
