/* Copying and filling by words, under the names that C and the Arm run-time ABI give them.
 * Their time depends on lengths and alignments alone. In assembly, both compilers share them. */
    .syntax unified
    .thumb

    .macro function name
    .global \name
    .type \name, %function
    .thumb_func
\name:
    .endm

    .section .text.memcpy, "ax", %progbits
    .balign 4
function memcpy
function __aeabi_memcpy
function __aeabi_memcpy4
function __aeabi_memcpy8
    mov r12, r0
    orr r3, r0, r1
    lsls r3, r3, #30
    bne 2f                      /* only single loads and stores may be unaligned */
    cmp r2, #32
    blo 2f
    push {r4-r10}
    subs r2, #32
1:  ldmia r1!, {r3-r10}
    stmia r12!, {r3-r10}
    subs r2, #32
    bhs 1b
    adds r2, #32
    pop {r4-r10}
2:  subs r2, #4
    blo 4f
3:  ldr r3, [r1], #4
    str r3, [r12], #4
    subs r2, #4
    bhs 3b
4:  adds r2, #4
    beq 6f
5:  ldrb r3, [r1], #1
    strb r3, [r12], #1
    subs r2, #1
    bne 5b
6:  bx lr

    .section .text.memmove, "ax", %progbits
    .balign 4
function memmove
function __aeabi_memmove
function __aeabi_memmove4
function __aeabi_memmove8
    subs r3, r0, r1
    cmp r3, r2
    blo 1f
    b.w memcpy                  /* it runs upwards, and reads each part before it writes it */
1:  subs r2, #1
    ldrb r3, [r1, r2]
    strb r3, [r0, r2]
    bne 1b
    bx lr

    .section .text.memset, "ax", %progbits
    .balign 4
function __aeabi_memclr
function __aeabi_memclr4
function __aeabi_memclr8
    movs r2, #0
function __aeabi_memset         /* these take the length before the value */
function __aeabi_memset4
function __aeabi_memset8
    mov r3, r1
    mov r1, r2
    mov r2, r3
function memset
    mov r12, r0
    uxtb r1, r1
    orr r1, r1, r1, lsl #8
    orr r1, r1, r1, lsl #16
1:  cbz r2, 7f
    tst r12, #3
    beq 2f
    strb r1, [r12], #1
    subs r2, #1
    b 1b
2:  subs r2, #64
    blo 4f
    push {r4-r9}
    mov r3, r1
    mov r4, r1
    mov r5, r1
    mov r6, r1
    mov r7, r1
    mov r8, r1
    mov r9, r1
3:  stmia r12!, {r1, r3-r9}
    stmia r12!, {r1, r3-r9}
    subs r2, #64
    bhs 3b
    pop {r4-r9}
4:  adds r2, #60
    bmi 6f
5:  str r1, [r12], #4
    subs r2, #4
    bhs 5b
6:  adds r2, #4
    beq 7f
8:  strb r1, [r12], #1
    subs r2, #1
    bne 8b
7:  bx lr

    .section .text.memcmp, "ax", %progbits
    .balign 4
function memcmp                 /* stops at the first difference, so it is not for secrets */
    mov r12, r0
    movs r0, #0
1:  cbz r2, 2f
    subs r2, #1
    ldrb r0, [r12], #1
    ldrb r3, [r1], #1
    subs r0, r0, r3
    beq 1b
2:  bx lr
