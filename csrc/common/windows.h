/* Products with a sparse polynomial whose terms are +-x^i, modulo x^n + 1, with no multiplication.
 *
 * In a table of s, -s and s again, the n entries from 2 n - i are x^i s, and those from n - i are
 * -x^i s. So a product is a sum of windows. An entry may pack several small coefficients, each
 * biased to be positive, as long as no sum carries from one into the next.
 *
 * The table may be secret. The starts become addresses, so they must not be. */
#ifndef PQO_COMMON_WINDOWS_H
#define PQO_COMMON_WINDOWS_H

#include "common/dispatch.h"

static inline uint16_t pqo_window_start(size_t n, size_t exponent, unsigned is_negative) {
    return (uint16_t)(2 * n - n * is_negative - exponent);
}

/* Completes a table of 3 n words whose first n are filled in. `zero` is a word of packed zeros. */
void pqo_windows_complete(uint32_t *table, size_t n, uint32_t zero);

/* out[j] = the sum of table[starts[k] + j], for j < n. n is a multiple of 64, and count >= 1. */
PQO_KERNEL(void, pqo_windows_sum,
           (uint32_t *out, size_t n, const uint32_t *table, const uint16_t *starts, size_t count));

#endif
