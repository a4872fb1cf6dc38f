/* Keccak with AVX-512's rotations, three-input logic and 32 registers, which hold a whole state.
 * It uses no 512-bit vector. A CPU with AVX2 need not have it, so callers ask first. */
#ifndef PQO_ARCH_AVX2_KECCAK_WIDE_H
#define PQO_ARCH_AVX2_KECCAK_WIDE_H

#include <stdint.h>

extern int pqo_has_avx512;

void pqo_keccak_permute_wide(uint64_t lanes[25]);

/* Lane i of state k is lanes[4 i + k]. */
void pqo_keccak_permute4_wide(void *lanes);

#endif
