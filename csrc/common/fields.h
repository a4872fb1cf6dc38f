/* Fields of a fixed width below 32, packed from the lowest bit of the first byte. Timing depends
 * on the count alone, which is a multiple of 32.
 *
 * A field holds offset + sign * value, where sign is 1 or -1; unpacking also takes any other factor
 * as the sign. Pass constants for the width, offset
 * and sign: 32 fields then become straight-line code over `width` words. */
#ifndef PQO_COMMON_FIELDS_H
#define PQO_COMMON_FIELDS_H

#include <stddef.h>
#include <stdint.h>

/* A value that is out of range is cut to the width. */
static inline __attribute__((always_inline)) void pqo_fields_pack(uint8_t *out,
                                                                  const int32_t *values,
                                                                  size_t count, unsigned width,
                                                                  int32_t offset, int32_t sign) {
    for (const int32_t *end = values + count; values < end; values += 32) {
        uint32_t word = 0;
#pragma GCC unroll 32
        for (unsigned i = 0; i < 32; i++) {
            const unsigned place = i * width % 32;
            const uint32_t field = (uint32_t)(offset + sign * values[i]) & ((1u << width) - 1);
            word |= field << place;
            if (place + width >= 32) {
                __builtin_memcpy(out, &word, 4);
                out += 4;
                word = field >> 1 >> (31 - place);
            }
        }
    }
}

static inline __attribute__((always_inline)) void pqo_fields_unpack(int32_t *values,
                                                                    const uint8_t *in, size_t count,
                                                                    unsigned width, int32_t offset,
                                                                    int32_t sign) {
    for (const int32_t *end = values + count; values < end; values += 32) {
        uint32_t word = 0;
#pragma GCC unroll 32
        for (unsigned i = 0; i < 32; i++) {
            const unsigned place = i * width % 32;
            uint32_t field = place == 0 ? 0 : word >> place;
            if (place == 0 || place + width > 32) {
                __builtin_memcpy(&word, in, 4);
                in += 4;
                field |= word << (32 - place) % 32;
            }
            values[i] = sign * ((int32_t)(field & ((1u << width) - 1)) - offset);
        }
    }
}

#endif
