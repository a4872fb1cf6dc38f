/* Host-only access to the kernels of the back end in use, for tests. Each kernel's own header has
 * its contract, which nothing here checks. */
#ifndef PQO_FFI_PROBES_H
#define PQO_FFI_PROBES_H

#include "ffi/glue.h"

/* op is one of + * / h (half) r (root) i (from an integer) f (to fixed point, with b bits). */
void pqo_probe_soft_float(uint64_t *out, char op, const uint64_t *a, const uint64_t *b,
                          size_t count);

/* op is one of f (forward) i (inverse) * (multiply) m (matrix) s (scale by b[0]) + - d (difference)
 * n (norm, the result). The result replaces a; for the matrix, a holds two and b four polynomials.
 */
uint64_t pqo_probe_ring(char op, int16_t *a, const int16_t *b, unsigned logn, int prime);

/* Transforms a and b into reals[0..2n), puts ab + ab in reals[2n..3n), and rounds that / divisor.
 */
void pqo_probe_fft(int16_t *out, pqo_real *reals, const int16_t *a, const int16_t *b,
                   int32_t divisor, unsigned logn, int arithmetic_kind);

void pqo_probe_chacha20(uint32_t *words, size_t fills, const uint8_t state[56]);
void pqo_probe_trials(int32_t *candidates, uint32_t *words, const uint8_t state[56]);
void pqo_probe_hash_to_point(int16_t *point, unsigned logn, const uint8_t *data, size_t bytes);
uint32_t pqo_probe_measure(const int16_t *s2, unsigned logn);
void pqo_probe_compress(uint8_t *out, const int16_t *s2, unsigned logn);
int pqo_probe_decompress(int16_t *s2, unsigned logn, const uint8_t *in, size_t bytes);

/* Samples `leaves` leaves, two values each, as signing does. With `stream` NULL the draws are the
 * everyday ones, from `seed`. Otherwise they are round 3's, from its 512 bytes, and the result is
 * the number of bytes read. */
size_t pqo_probe_sample_leaves(int16_t *out, size_t leaves, double centre, double sigma,
                               double sigma_min, int arithmetic_kind, const uint8_t seed[32],
                               const uint8_t *stream);

#endif
