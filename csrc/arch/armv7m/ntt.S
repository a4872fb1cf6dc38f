/* The passes of ntt.h.
 *
 * r0: coefficients   r1: roots   r2: p   r4 to r11: a group   r12: a root   lr: scratch
 * r3 counts groups. The M3 needs it for a constant, and counts on the stack. */
    .syntax unified
    .thumb

#ifdef __ARM_FEATURE_DSP

/* x = x root, centred. */
.macro multiply x, root
    mul \x, \x, \root
    smmulr \x, \x, r2
.endm

/* (x, y) = (x + y root, x - y root). Overwrites `scratch`, which may be the root. */
.macro forward_butterfly x, y, root, scratch
    mul \scratch, \y, \root
    smmlsr \y, \scratch, r2, \x
    smmlar \x, \scratch, r2, \x
.endm

.macro start_counting
.endm

.macro count_down gap
    subs r3, r3, #1
  .if \gap > 1
    tst r3, #(\gap - 1)
  .endif
.endm

.macro test_count
    cmp r3, #0
.endm

#else

/* 2^16 times the centred value, and a remainder. Only the fraction's top half is multiplied by p;
 * adding 2 to it first stands for the half that is dropped, and rounds. */
.macro scaled_product out, x, root
    mul \out, \x, \root
    add \out, r3, \out, asr #16
    mul \out, \out, r2
.endm

.macro multiply x, root
    scaled_product \x, \x, \root
    asr \x, \x, #16
.endm

.macro forward_butterfly x, y, root, scratch
    scaled_product \scratch, \y, \root
    sub \y, \x, \scratch, asr #16
    add \x, \x, \scratch, asr #16
.endm

.macro start_counting
    movs r3, #2
.endm

.macro count_down gap
    ldr lr, [sp]
    subs lr, lr, #1
    str lr, [sp]
  .if \gap > 1
    tst lr, #(\gap - 1)
  .endif
.endm

.macro test_count
    cmp lr, #0
.endm

#endif

/* (x, y) = (x + y, (y - x) root). */
.macro inverse_butterfly x, y, root
    sub \y, \y, \x
    add \x, \y, \x, lsl #1
    multiply \y, \root
.endm

.macro each_coefficient instruction, gap
    \instruction r4, [r0]
    \instruction r5, [r0, #2 * \gap]
    \instruction r6, [r0, #4 * \gap]
    \instruction r7, [r0, #6 * \gap]
    \instruction r8, [r0, #8 * \gap]
    \instruction r9, [r0, #10 * \gap]
    \instruction r10, [r0, #12 * \gap]
    \instruction r11, [r0, #14 * \gap]
.endm

/* A layer adds p/2 at most. Reducing the two values that the second layer does not multiply leaves
 * results within 3p/2, which fit 16 bits. */
.macro forward_layers
    ldr r12, [r1]
    forward_butterfly r4, r8, r12, lr
    forward_butterfly r5, r9, r12, lr
    forward_butterfly r6, r10, r12, lr
    forward_butterfly r7, r11, r12, lr
    ldr lr, [r1, #28]
    ldr r12, [r1, #4]
    multiply r4, lr
    multiply r8, lr
    forward_butterfly r4, r6, r12, lr
    forward_butterfly r5, r7, r12, lr
    ldr r12, [r1, #8]
    forward_butterfly r8, r10, r12, lr
    forward_butterfly r9, r11, r12, lr
    ldrd r12, lr, [r1, #12]
    forward_butterfly r4, r5, r12, r12
    forward_butterfly r6, r7, lr, lr
    ldrd r12, lr, [r1, #20]
    forward_butterfly r8, r9, r12, r12
    forward_butterfly r10, r11, lr, lr
.endm

/* A layer's roots, read backwards, are minus their inverses. Sums reach 8 * 3p/4 < 130,000. */
.macro inverse_layers
    ldr r12, [r1, #24]
    ldr lr, [r1, #20]
    inverse_butterfly r4, r5, r12
    inverse_butterfly r6, r7, lr
    ldrd lr, r12, [r1, #12]
    inverse_butterfly r8, r9, r12
    inverse_butterfly r10, r11, lr
    ldrd lr, r12, [r1, #4]
    inverse_butterfly r4, r6, r12
    inverse_butterfly r5, r7, r12
    inverse_butterfly r8, r10, lr
    inverse_butterfly r9, r11, lr
    ldr r12, [r1]
    ldr lr, [r1, #28]
    inverse_butterfly r4, r8, r12
    inverse_butterfly r5, r9, r12
    inverse_butterfly r6, r10, r12
    inverse_butterfly r7, r11, r12
    multiply r4, lr
    multiply r5, lr
    multiply r6, lr
    multiply r7, lr
.endm

/* A block is `gap` groups, side by side, which share their roots. */
.macro pass name, layers, gap, root_step
    .section .text.\name, "ax"
    .global \name
    .type \name, %function
    .balign 4
\name:
    push {r3-r11, lr}
    start_counting
1:
    each_coefficient ldrsh, \gap
    \layers
    each_coefficient strh, \gap
  .if \gap > 1
    adds r0, r0, #2
    count_down \gap
    bne 1b
    add r0, r0, #14 * \gap
    \root_step r1, r1, #32
    test_count
  .else
    adds r0, r0, #16
    \root_step r1, r1, #32
    count_down 1
  .endif
    bne 1b
    pop {r3-r11, pc}
    .size \name, . - \name
.endm

    pass pqo_ntt_forward_64, forward_layers, 64, add
    pass pqo_ntt_forward_8, forward_layers, 8, add
    pass pqo_ntt_forward_1, forward_layers, 1, add
    pass pqo_ntt_inverse_1, inverse_layers, 1, sub
    pass pqo_ntt_inverse_8, inverse_layers, 8, sub
    pass pqo_ntt_inverse_64, inverse_layers, 64, sub
