/* Little-endian words at any alignment. */
#ifndef PQO_COMMON_BYTES_H
#define PQO_COMMON_BYTES_H

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the core needs a little-endian CPU");

static inline uint64_t pqo_load64(const void *bytes) {
    uint64_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void pqo_store64(void *bytes, uint64_t word) {
    __builtin_memcpy(bytes, &word, sizeof word);
}

#endif
