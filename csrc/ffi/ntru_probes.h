/* The insides of key generation, for tests. Each has the contract of the function it is named for,
 * and runs in the selected back end. cffi reads this file too, less its preprocessor lines. */
#ifndef PQO_FFI_NTRU_PROBES_H
#define PQO_FFI_NTRU_PROBES_H

#include "pqoffline/falcon.h"

/* The first `count` polynomials of a seed's stream: f, g, f, g, ... */
void pqo_probe_keygen_sample(int8_t *out, size_t count, unsigned logn, const uint8_t *seed,
                             size_t seed_bytes, int draws);
void pqo_probe_keygen_look_up(int8_t *out, const uint32_t *words, const uint64_t *table,
                              size_t entries);
int pqo_probe_falcon_is_short(const pqo_falcon_private_key *key);
int pqo_probe_falcon_complete(pqo_falcon_private_key *key);

int pqo_probe_ntru_is_solution(const pqo_falcon_private_key *key);
int64_t pqo_probe_ntru_dot(const int32_t *a, const int32_t *b, size_t count);

/* `weights` holds the two rows, one after the other. */
void pqo_probe_ntru_combine(int32_t *x, int32_t *y, const int32_t *m, size_t length,
                            const int32_t *weights);
uint32_t pqo_probe_ntru_solve_integers(int32_t *fraction, size_t precision, int32_t *f, int32_t *g,
                                       size_t length, int32_t *scratch);
uint64_t pqo_probe_fixed_invert(uint64_t x, unsigned exponent);

#endif
