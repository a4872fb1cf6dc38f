/* The core's cycle counter, extended to 64 bits, and ways to pass time. */
#ifndef PQO_FIRMWARE_CYCLES_H
#define PQO_FIRMWARE_CYCLES_H

#include <stdint.h>

#define CYCLES_STALLED UINT64_MAX

/* Enables the counter, which a debugger may have turned off, and counts from zero. */
void cycles_start(void);
/* The count, or CYCLES_STALLED if the counter is not running now. */
uint64_t cycles_stop(void);

/* A loop of two instructions, taken 1 or more times. */
void cycles_spin(uint32_t iterations);
/* Sleeps, without relying on the counter. */
void cycles_sleep(uint32_t milliseconds);

#endif
