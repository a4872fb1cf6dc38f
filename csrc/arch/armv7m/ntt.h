/* The NTT's passes on Armv7-M, each of three layers in registers.
 *
 * A root w is stored as the fraction round(2^32 w / p). The low word of its product with x is then
 * the fractional part of x w / p, and p times that, rounded, is x w modulo p, exactly and centred
 * (Plantard's reduction). This holds for |x| <= 130,000, and needs no long multiplication. */
#ifndef PQO_ARCH_ARMV7M_NTT_H
#define PQO_ARCH_ARMV7M_NTT_H

#include <stdint.h>

/* Eight words for each block of each pass: the block's seven roots, layer by layer, and 1.
 * The last word of a table is the root of the single layer that n = 1024 has before its passes. */
#define PQO_NTT_BLOCK_WORDS 8
extern const uint32_t pqo_fractions_q_9[], pqo_fractions_q_10[];
extern const uint32_t pqo_fractions_p_9[], pqo_fractions_p_10[];

/* A pass takes `groups` groups of eight coefficients, which lie 64, 8 or 1 apart. Forward passes
 * take any 16-bit values, and read blocks of roots upwards from `roots`. Inverse passes take loose
 * values, give centred ones, and read downwards from the block at `roots`. */
typedef void pqo_ntt_pass(int16_t *a, const uint32_t *roots, int32_t p, uint32_t groups);

pqo_ntt_pass pqo_ntt_forward_64, pqo_ntt_forward_8, pqo_ntt_forward_1;
pqo_ntt_pass pqo_ntt_inverse_64, pqo_ntt_inverse_8, pqo_ntt_inverse_1;

#endif
