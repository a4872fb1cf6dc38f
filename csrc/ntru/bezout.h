/* The NTRU equation over the integers, at the bottom of the tower. */
#ifndef PQO_NTRU_BEZOUT_H
#define PQO_NTRU_BEZOUT_H

#include "pqoffline/core.h"

/* Writes F / f modulo 1, where f G - g F = q, as `precision` balanced digits after the point. It is
 * good to 2^9 units of the last one. f is odd and positive. f and g are secret, with `length`
 * balanced digits each, at most 256; g is destroyed. `scratch` holds 3 (length + 1) digits, and
 * f and g have room for one more digit each. Returns a mask: whether f and g are coprime. */
uint32_t pqo_ntru_solve_integers(int32_t *fraction, size_t precision, int32_t *f, int32_t *g,
                                 size_t length, int32_t *scratch);

#endif
