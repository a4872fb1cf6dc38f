/* What the start-up code calls, and the addresses that the linker script gives. */
#ifndef PQO_FIRMWARE_STARTUP_H
#define PQO_FIRMWARE_STARTUP_H

#include <stdint.h>

/* The stack grows down from stack_top. All RAM from free_start up to it is free. */
extern uint32_t free_start[], stack_top[];

/* A program may leave any of these out. */
int main(void);
void on_tick(void);
/* `frame` is what the core stacked: r0 to r3, r12, lr, pc and xPSR. It must not return. */
void on_fault(const uint32_t frame[8]);

#endif
