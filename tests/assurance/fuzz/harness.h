/* What every harness shares. A failed assertion is a finding, like a sanitizer's report. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const uint8_t *start;
    size_t bytes;
} span;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Takes up to `bytes` off the front of the input. */
static inline span take(span *input, size_t bytes) {
    const span front = {input->start, bytes < input->bytes ? bytes : input->bytes};
    *input = (span){input->start + front.bytes, input->bytes - front.bytes};
    return front;
}

/* Little-endian. What the input lacks is zero. */
static inline size_t take_number(span *input, size_t bytes) {
    const span digits = take(input, bytes);
    size_t number = 0;
    for (size_t i = digits.bytes; i-- > 0;) {
        number = number << 8 | digits.start[i];
    }
    return number;
}

static inline bool same(span a, span b) {
    return a.bytes == b.bytes && memcmp(a.start, b.start, a.bytes) == 0;
}

/* A copy that ends where its heap block does, so that one byte too far is caught. The byte before
 * it keeps an empty copy from being readable, and leaves every copy unaligned. */
static inline span exact_copy(span from) {
    uint8_t *block = malloc(1 + from.bytes);
    return (span){memcpy(block + 1, from.start, from.bytes), from.bytes};
}

static inline void release(span copy) {
    free((void *)(copy.start - 1));
}

#endif
