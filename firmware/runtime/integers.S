/* The one 64-bit helper of the Arm run-time ABI that compilers call for the core. */
    .syntax unified
    .thumb

/* The double in r1:r0, below 2^63 in magnitude, truncated to an integer. The native sampler
 * converts secrets, so unlike a compiler's own version this has no branch. */
    .section .text.__aeabi_d2lz, "ax", %progbits
    .global __aeabi_d2lz
    .type __aeabi_d2lz, %function
    .thumb_func
__aeabi_d2lz:
    asr r12, r1, #31            /* the sign, as a mask */
    ubfx r2, r1, #20, #11
    movw r3, #1086
    subs r2, r3, r2
    usat r2, #7, r2             /* how far right the significand moves from the top of 64 bits */
    lsls r1, r1, #11
    orr r1, r1, r0, lsr #21
    orr r1, r1, #0x80000000
    lsls r0, r0, #11
    lsrs r0, r0, r2             /* a shift by 32 to 255, as a negative count is, gives zero */
    rsb r3, r2, #32
    lsl r3, r1, r3
    orrs r0, r0, r3
    sub r3, r2, #32
    lsr r3, r1, r3
    orrs r0, r0, r3
    lsrs r1, r1, r2
    eor r0, r0, r12
    eor r1, r1, r12
    subs r0, r0, r12
    sbc r1, r1, r12
    bx lr
