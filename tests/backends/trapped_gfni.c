/* Runs the gfni machine code that ships on a CPU without GFNI: each such instruction traps, and is carried
 * out here as Intel's manual defines it. Linked over the core's dispatch. */
#define _GNU_SOURCE
#include "kernels/avx2/x86.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MULTIPLY = 0x2cf, AFFINE = 0x3ce, AFFINE_OF_INVERSE = 0x3cf };     /* opcode map and opcode */
enum { LANE = 16, LOW_LANES = 160, SAVED_PARTS = 512, HIGH_LANES = 576 }; /* in the XSAVE area */

static uint8_t inverses[256];

static uint8_t *lane_of(uint8_t *area, size_t ymm, size_t half) {
    uint8_t *lanes = area + (half ? HIGH_LANES : LOW_LANES);
    /* A part that was all zero is marked absent, and not written. */
    const uint8_t part = half ? 4 : 2;
    if (!(area[SAVED_PARTS] & part)) memset(lanes, 0, 16 * LANE);
    area[SAVED_PARTS] |= part;
    return lanes + ymm * LANE;
}

/* Moves `next` from the ModRM byte to the end of the operand. `extension` has the VEX bits X and B. */
static const uint8_t *memory_operand(const uint8_t **next, const greg_t *saved, unsigned extension,
                                     size_t immediate) {
    static const int numbered[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                     REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    const unsigned modrm = *(*next)++, mode = modrm >> 6;
    const bool scaled = modrm % 8 == 4;
    const unsigned sib = scaled ? *(*next)++ : modrm, base = sib % 8,
                   index = sib / 8 % 8 + (extension & 2) * 4;
    greg_t address = scaled && index != 4 ? saved[numbered[index]] * (1 << (sib >> 6)) : 0;
    const bool baseless = mode == 0 && base == 5;
    if (mode == 1) address += (int8_t) * (*next)++;
    if (mode == 2 || baseless) {
        address += (int32_t)rb_load32(*next);
        *next += 4;
    }
    if (!baseless) address += saved[numbered[base + (extension & 1) * 8]];
    if (baseless && !scaled) address += (greg_t)(*next + immediate);
    return (const uint8_t *)address;
}

static uint8_t result_byte(unsigned operation, const uint8_t *first, const uint8_t *second, size_t i) {
    if (operation == MULTIPLY) return rb_multiply(RB_A256, first[i], second[i]);
    const uint8_t byte = operation == AFFINE ? first[i] : inverses[first[i]], *matrix = second + i / 8 * 8;
    uint8_t result = 0;
    for (size_t bit = 0; bit < 8; bit++) result |= (uint8_t)(__builtin_parity(byte & matrix[7 - bit]) << bit);
    return result;
}

static void carry_out(int signal, siginfo_t *information, void *context) {
    (void)signal, (void)information;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint8_t *area = (uint8_t *)machine->fpregs;
    const uint8_t *code = (const uint8_t *)machine->gregs[REG_RIP], *next = code + 4;
    const unsigned operation = (code[1] & 31U) << 8 | code[3], extension = ~(unsigned)code[1] >> 5 & 7;
    const bool wide_vex = code[0] == 0xc4 && (code[2] & 4);
    if (!wide_vex || (operation != MULTIPLY && operation != AFFINE && operation != AFFINE_OF_INVERSE))
        abort();

    const size_t immediate = operation != MULTIPLY, modrm = *next;
    const uint8_t *memory =
        modrm >> 6 != 3 ? memory_operand(&next, machine->gregs, extension, immediate) : NULL;
    if (memory == NULL) next++;
    for (size_t half = 0; half < 2; half++) {
        const uint8_t *first = lane_of(area, ~(unsigned)code[2] >> 3 & 15, half);
        const uint8_t *second =
            memory ? memory + half * LANE : lane_of(area, modrm % 8 + (extension & 1) * 8, half);
        uint8_t result[LANE];
        for (size_t i = 0; i < LANE; i++)
            result[i] = result_byte(operation, first, second, i) ^ (immediate ? *next : 0);
        memcpy(lane_of(area, modrm / 8 % 8 + (extension & 4) * 2, half), result, LANE);
    }
    machine->gregs[REG_RIP] = (greg_t)(next + immediate);
}

const rb_backend *__wrap_rb_backend_at(size_t index) {
    static rb_backend trapped;
    if (rb_x86_level_of(rb_x86_ask_cpu()) < RB_X86_AVX2) {
        puts("skipped: needs AVX2");
        exit(77);
    }
    for (size_t i = 0; i < sizeof inverses; i++) inverses[i] = rb_invert(RB_A256, (uint8_t)i);
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = carry_out, .sa_flags = SA_SIGINFO}, NULL);
    trapped = rb_backend_gfni;
    trapped.symmetric = &rb_avx2_symmetric;
    return index == 0 ? &trapped : NULL;
}
