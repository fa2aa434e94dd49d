#include "board/drivers.h"

enum { TICK_MS = 10, TICK_CYCLES = CORE_HZ / 1000 * TICK_MS };

static uint32_t milliseconds, cycles_at_tick;
static uint32_t last_reading;
static uint64_t cycles;

void time_start(void) {
    SCB_DEMCR |= SCB_DEMCR_TRCENA;
    DWT_CTRL |= DWT_CTRL_CYCCNTENA;
    SYST_RVR = TICK_CYCLES - 1;
    SYST_CVR = 0;
    SYST_CSR = SYST_CSR_ENABLE | SYST_CSR_TICKINT | SYST_CSR_CORE_CLOCK;
    cycles_at_tick = last_reading = DWT_CYCCNT;
}

/* SysTick runs in sleep but remembers only one tick; the cycle counter may stop in sleep but misses none. */
uint32_t board_milliseconds(void) {
    if (SYST_CSR & SYST_CSR_COUNTFLAG) {
        const uint32_t now = DWT_CYCCNT;
        const uint32_t ticks = (now - cycles_at_tick) / TICK_CYCLES;
        milliseconds += TICK_MS * (ticks > 1 ? ticks : 1);
        cycles_at_tick = now;
    }
    return milliseconds;
}

uint64_t board_cycles(void) {
    const uint32_t now = DWT_CYCCNT;
    cycles += now - last_reading;
    last_reading = now;
    return cycles;
}

void discount_cycles(uint32_t spent) {
    cycles -= spent;
}

/* Counts rounds rather than asking the cycle counter, which is part of the debug logic: the token must still
 * work if that stands still on a locked chip. */
bool wait_for(const volatile uint32_t *reg, uint32_t mask, uint32_t value, uint32_t microseconds) {
    for (uint32_t rounds = polling_rounds(microseconds); (*reg & mask) != value; rounds--)
        if (rounds == 0) return false;
    return true;
}

void insist_on(const volatile uint32_t *reg, uint32_t mask, uint32_t value) {
    if (!wait_for(reg, mask, value, 100000)) board_restart();
}

void pause_microseconds(uint32_t microseconds) {
    for (uint32_t left = microseconds * CYCLES_PER_MICROSECOND; left > 0; left--) __asm__ volatile("");
}
