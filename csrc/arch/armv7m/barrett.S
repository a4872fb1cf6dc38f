    .syntax unified
    .thumb

#include "barrett.inc"

/* int32_t (int32_t x, int32_t w, int32_t fraction, int32_t q): the macro of the M3's transforms on
 * its own, so that it can be proved. */
    .section .text.pqo_barrett_multiply_armv7m, "ax"
    .global pqo_barrett_multiply_armv7m
    .type pqo_barrett_multiply_armv7m, %function
    .balign 4
pqo_barrett_multiply_armv7m:
    push {r4, r5}
    barrett_split r12, r2
    barrett_two_limb r0, r1, r12, r2, r3, r4, r5
    pop {r4, r5}
    bx lr
    .size pqo_barrett_multiply_armv7m, . - pqo_barrett_multiply_armv7m
