#include "board/drivers.h"

#include <string.h>

enum { TRIES = 10, FIFO_WORDS = 64, KEY_WORDS = 4, WORD_TIMEOUT_MICROSECONDS = 5000 };

static bool keyed;

void trng_start(void) {
    CMU_HFPERCLKEN0 |= CMU_HFPERCLKEN0_TRNG0;
    TRNG_CONTROL = TRNG_CONTROL_ENABLE_WITH_ALARMS;
}

static void soft_reset(void) {
    TRNG_CONTROL = TRNG_CONTROL_ENABLE_WITH_ALARMS | TRNG_CONTROL_SOFTRESET;
    TRNG_CONTROL = TRNG_CONTROL_ENABLE_WITH_ALARMS;
}

/* A failed start-up test shows only as a FIFO that stays empty. */
static bool read_word(uint32_t *word) {
    for (uint32_t rounds = polling_rounds(WORD_TIMEOUT_MICROSECONDS); TRNG_FIFOLEVEL == 0; rounds--)
        if (rounds == 0) return false;
    *word = TRNG_FIFO;
    return true;
}

/* On failure, leaves the generator ready for another try. */
static bool gather(uint32_t *out, size_t words) {
    size_t gathered = 0;
    while (gathered < words && read_word(&out[gathered])) gathered++;
    const uint32_t status = TRNG_STATUS, alarms = status & TRNG_STATUS_ALARMS;
    if (gathered == words && alarms == 0) return true;

    if (gathered == words && alarms == TRNG_STATUS_PREIF) {
        /* A healthy source gives this warning now and then. */
        TRNG_STATUS = status & ~TRNG_STATUS_PREIF;
        for (int i = 0; i < FIFO_WORDS && TRNG_FIFOLEVEL > 0; i++) (void)TRNG_FIFO;
    } else {
        soft_reset();
    }
    return false;
}

static bool key_conditioner(void) {
    uint32_t key[KEY_WORDS];
    soft_reset();
    if (!gather(key, KEY_WORDS)) return false;
    for (uint32_t i = 0; i < KEY_WORDS; i++) TRNG_KEY(i) = key[i];
    soft_reset();
    return true;
}

bool board_random(uint32_t *out, size_t words) {
    for (int attempt = 0; attempt < TRIES; attempt++) {
        if (!keyed) keyed = key_conditioner();
        if (keyed && gather(out, words)) return true;
        board_poll();
    }
    memset(out, 0, words * sizeof *out);
    return false;
}
