/* Calls the user's function, or one that only returns, by the same instructions.
 * The build defines PQO_TIMED_FUNCTION. */
    .syntax unified
    .thumb
    .section .text.pqo_call, "ax", %progbits

/* A function ignores the words that it does not take. The caller's registers are saved here, so
 * that one which fails to restore them cannot change what is reported. */
    .balign 8
    .global pqo_call_run
    .type pqo_call_run, %function
pqo_call_run:
    push {r3-r11, lr}
    ldr r12, =pqo_call
    ldm r12!, {r0-r11}
    push {r4-r11}
    ldr r12, [r12]
    orr r12, r12, #1 /* a label without .type lacks the Thumb bit */
    blx r12
    add sp, #32
    ldr r1, =pqo_call
    str r0, [r1, #52]
    pop {r3-r11, pc}
    .ltorg

    .balign 8
    .type pqo_call_nothing, %function
pqo_call_nothing:
    bx lr

    .balign 4
    .global pqo_call_targets
pqo_call_targets:
    .word PQO_TIMED_FUNCTION, pqo_call_nothing
