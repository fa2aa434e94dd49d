/* Starts the application in the slot if it is signed by the built-in key, for this product, and recent
 * enough.
 *
 *   0x00000  this program and its key
 *   0x80000  one page: the output of `rainbow sign --format binary`
 *   0x81000  the application, with its vector table first */
#include "console.h"
#include "rainbow/verifier.h"

/* From `rainbow pubkey --format c`. */
extern const uint8_t rainbow_public_key[];
extern const uint32_t rainbow_public_key_size;

enum { SIGNATURE_PAGE = 0x80000, APPLICATION = 0x81000, SLOT_END = 0x100000 };

static const rb_expected_claim expected[] = {{"product", "sensor"}};
/* A product would keep this where the application can raise it but never lower it. */
static const char min_version[] = "1.2.0";

typedef struct vector_table {
    uint32_t stack_top;
    uint32_t reset;
} vector_table;

static _Noreturn void refuse(const char *reason) {
    console_print("bootloader: refused: ");
    console_print(reason);
    console_print("\n");
    console_exit(false);
}

static _Noreturn void start(const vector_table *vectors) {
    volatile uint32_t *const vector_table_offset = (volatile uint32_t *)0xE000ED08;
    *vector_table_offset = (uint32_t)vectors;
    __asm__ volatile("dsb\n"
                     "msr msp, %0\n"
                     "bx %1"
                     :
                     : "r"(vectors->stack_top), "r"(vectors->reset)
                     : "memory");
    __builtin_unreachable();
}

int main(void) {
    static uint8_t work[RB_VERIFIER_WORK_SIZE];
    const rb_bytes page = {(const uint8_t *)SIGNATURE_PAGE, APPLICATION - SIGNATURE_PAGE};
    rb_bytes signature, claims, version;
    uint64_t size;
    if (!rb_signature_measure(&signature, &size, page)) refuse("no readable signature");
    if (size < sizeof(vector_table) || size > SLOT_END - APPLICATION)
        refuse("the image does not fit the slot");

    const rb_image_check check = {
        .key = {.memory = rainbow_public_key, .size = rainbow_public_key_size},
        .signature = signature,
        .image = {.memory = (const void *)APPLICATION, .size = (size_t)size},
        .work = {work, sizeof work},
        .expected = expected,
        .expected_count = sizeof expected / sizeof *expected,
        .min_version = min_version,
    };
    const rb_verdict verdict = rb_image_verify(&claims, &check);
    if (verdict != RB_IMAGE_ACCEPTED) refuse(rb_verdict_text(verdict));

    if (rb_image_claim(&version, claims, "version")) {
        console_print("bootloader: starting version ");
        console_write(version.data, version.size);
        console_print("\n");
    }
    start((const vector_table *)APPLICATION);
}
