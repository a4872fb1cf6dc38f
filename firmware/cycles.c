/* DWT_CYCCNT has 32 bits. SysTick interrupts a measurement once in 2^24 cycles to read it, so no
 * wrap is missed, and a shorter measurement is not disturbed at all. On a core that lacks
 * DWT_CYCCNT, SysTick itself counts, and each interrupt stands for 2^24 cycles. */
#include "cycles.h"

#include "startup.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DEMCR REGISTER(0xE000EDFC)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_LAR REGISTER(0xE0001FB0)
#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
/* The emulator has no SysTick, and tells how many whole wraps lay between two readings. */
#define EMULATED_WRAPS REGISTER(0x4000000C)
#ifndef CYCCNT_ADDRESS /* a test brings its own counter */
#define CYCCNT_ADDRESS 0xE0001004
#endif

#define TRCENA (1u << 24)
#define CYCCNTENA 1u
#define UNLOCK_KEY 0xC5ACCE55u /* a Cortex-M7 ignores writes to the DWT without it */
#define TICK_ON_CORE_CLOCK 7u  /* ENABLE, TICKINT and CLKSOURCE */
#define TICK_STOPPED 4u        /* CLKSOURCE */
#define TICK_PERIOD (1u << 24)
#define LOOP_CYCLES 3 /* what the emulator charges for an iteration of cycles_spin */

static volatile uint32_t ticks;

static void start_ticks(uint32_t period) {
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = TICK_ON_CORE_CLOCK;
}

/* A tick that is already pending is taken before this returns. */
static void stop_ticks(void) {
    SYST_CSR = TICK_STOPPED;
    __asm__ volatile("dsb\n isb" : : : "memory");
}

#if defined(CORE_LACKS_CYCCNT) && !defined(BOARD_EMULATED)

void on_tick(void) {
    ticks++;
}

void cycles_start(void) {
    ticks = 0;
    start_ticks(TICK_PERIOD);
}

/* SysTick counts down, interrupts as it reaches zero, and keeps its value when it is stopped. */
uint64_t cycles_stop(void) {
    stop_ticks();
    const uint64_t count = (uint64_t)ticks * TICK_PERIOD + (0 - SYST_CVR) % TICK_PERIOD;
    return count == 0 ? CYCLES_STALLED : count;
}

#else

static volatile uint32_t last_reading;
static volatile uint64_t total;

/* The emulator charges a block as it enters it, so each reading needs a block of its own. */
__attribute__((noinline)) static uint32_t read_counter(void) {
    return REGISTER(CYCCNT_ADDRESS);
}

void on_tick(void) {
    const uint32_t reading = read_counter();
    total += reading - last_reading;
#ifdef BOARD_EMULATED
    total += (uint64_t)EMULATED_WRAPS << 32;
#endif
    last_reading = reading;
    ticks++;
}

void cycles_start(void) {
    DEMCR |= TRCENA;
#ifdef CORE_LOCKS_DWT
    DWT_LAR = UNLOCK_KEY;
#endif
    DWT_CTRL |= CYCCNTENA;
    total = 0;
    last_reading = read_counter();
    start_ticks(TICK_PERIOD);
}

uint64_t cycles_stop(void) {
    stop_ticks();
    on_tick();
    return read_counter() == last_reading ? CYCLES_STALLED : total;
}

#endif

__attribute__((noinline)) void cycles_spin(uint32_t iterations) {
    __asm__ volatile(".syntax unified\n"
                     ".balign 8\n"
                     "1: subs %0, #1\n"
                     "bne 1b"
                     : "+l"(iterations)
                     :
                     : "cc");
}

void cycles_sleep(uint32_t milliseconds) {
#ifdef BOARD_EMULATED
    /* The emulator has no SysTick, and its clock stands still in wfi. */
    for (; milliseconds > 0; milliseconds--) {
        cycles_spin(BOARD_CLOCK_HZ / (1000 * LOOP_CYCLES));
    }
#else
    ticks = 0;
    start_ticks(BOARD_CLOCK_HZ / 1000);
    while (ticks < milliseconds) {
        __asm__ volatile("wfi");
    }
    stop_ticks();
#endif
}
