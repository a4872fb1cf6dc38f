#include <string.h>

#include "pqoffline/core.h"

void pqo_wipe(void *memory, size_t bytes) {
    memset(memory, 0, bytes);
    /* The compiler must assume that this reads the zeros. */
    __asm__ volatile("" : : "r"(memory) : "memory");
}
