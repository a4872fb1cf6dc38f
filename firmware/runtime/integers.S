/* The two 64-bit helpers of the Arm run-time ABI that compilers call for the core. */
    .syntax unified
    .thumb

/* r1:r0 divided by r3:r2 gives the quotient in r1:r0 and the remainder in r3:r2.
 * Its time depends on the values, so it is not for secrets. */
    .section .text.__aeabi_uldivmod, "ax", %progbits
    .global __aeabi_uldivmod
    .type __aeabi_uldivmod, %function
    .thumb_func
__aeabi_uldivmod:
    push {r4-r7}
    movs r4, #0                 /* r5:r4 is the remainder, which never exceeds the dividend */
    movs r5, #0
    mov r12, #64
1:  adds r0, r0, r0
    adcs r1, r1, r1
    adcs r4, r4, r4
    adcs r5, r5, r5
    subs r6, r4, r2
    sbcs r7, r5, r3
    blo 2f
    mov r4, r6
    mov r5, r7
    adds r0, #1
2:  subs r12, r12, #1
    bne 1b
    mov r2, r4
    mov r3, r5
    pop {r4-r7}
    bx lr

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
