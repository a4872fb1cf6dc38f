#include "measure.h"

#include "cycles.h"
#include "fault.h"
#include "hal.h"
#include "startup.h"

#define PAINT 0xA5C3E1B7u
/* A function can leave part of its frame unwritten, so to come this near the end is to overflow. */
#define GUARD_WORDS 64

register uint32_t *stack_register __asm__("sp");

/* Unless sp is an operand, GCC may read it before the function has saved its registers, which
 * would then be painted over. */
static inline __attribute__((always_inline)) uint32_t *stack_pointer(void) {
    uint32_t *pointer;
    __asm__ volatile("mov %0, %1" : "=r"(pointer) : "r"(stack_register));
    return pointer;
}

/* Paints from the deepest word that was written up to the stack pointer, and returns that word. */
static inline __attribute__((always_inline)) uint32_t *repaint(void) {
    uint32_t *const top = stack_pointer();
    uint32_t *deepest = stack_floor();
    while (deepest < top && *(volatile uint32_t *)deepest == PAINT) {
        deepest++;
    }
    for (volatile uint32_t *word = deepest; word < top; word++) {
        *word = PAINT;
    }
    return deepest;
}

void wipe_stack(void) {
    repaint();
}

static int nothing(job *work) {
    (void)work;
    return 0;
}

/* `call` is volatile, so that the empty measurement runs the same code as a real one. */
__attribute__((noinline)) static measurement measure_once(step *volatile call, job *work,
                                                          int marker) {
    measurement cost;
    repaint();
    hal_marker(marker);
    cycles_start();
    cost.status = call(work);
    cost.cycles = cycles_stop();
    hal_marker(0);
    const uint32_t *deepest = repaint();
    if (deepest < stack_floor() + GUARD_WORDS) {
        fault_stack_overflow();
    }
    cost.stack_bytes = (uint32_t)((uintptr_t)stack_pointer() - (uintptr_t)deepest);
    return cost;
}

measurement measure(step *call, job *work, int marker) {
    const uint64_t empty = measure_once(nothing, work, 0).cycles;
    measurement cost = measure_once(call, work, marker);
    if (empty == CYCLES_STALLED || cost.cycles == CYCLES_STALLED) {
        cost.cycles = CYCLES_STALLED;
    } else {
        cost.cycles = cost.cycles > empty ? cost.cycles - empty : 0;
    }
    return cost;
}
