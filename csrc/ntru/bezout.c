/* F = -q / g modulo f comes from the division steps of Bernstein and Yang ("Fast constant-time gcd
 * computation and modular inversion", 2019), with delta starting at 1/2.
 *
 * Dividing F by f from the top would need the secret length of f, so it is done from the bottom.
 * With B = 2^(28 precision), let r be a small number congruent to F B modulo f. Then F B = r + t f,
 * so t = -r / f modulo B, which Montgomery's reduction finds; and t / B is F / f less r / (f B).
 *
 * Working numbers have digits in [0, 2^28), but for a signed top one. */
#include "ntru/bezout.h"

#include <string.h>

#include "ntru/digits.h"
#include "pqoffline/falcon.h"

#define BITS PQO_NTRU_DIGIT_BITS
#define LOW_DIGIT(x) ((int32_t)((uint32_t)(x) & ((1u << BITS) - 1)))

typedef struct {
    const int32_t *digits;
    size_t length;
    uint32_t minus_inverse; /* modulo 2^32 */
} modulus;

/* 28 steps take (x, y) to (xx x + xy y, yx x + yy y) / 2^28. Each row sums to 2^28 at most. */
typedef struct {
    int32_t xx, xy, yx, yy;
} transition;

static modulus make_modulus(const int32_t *digits, size_t length) {
    uint32_t low = (uint32_t)digits[0], inverse = low; /* right in 3 bits, then 6, 12, 24 and 48 */
    for (int i = 0; i < 4; i++) {
        inverse *= 2 - low * inverse;
    }
    return (modulus){digits, length, 0 - inverse};
}

/* The multiple of m that clears the low digit of a number. */
static int32_t clearing_multiple(int64_t low, const modulus *m) {
    return pqo_ntru_digit((uint32_t)low * m->minus_inverse);
}

/* x = (x + t m) / 2^(28 count), for the t of `count` balanced digits that makes this exact. */
static void divide_by_base(int32_t *t, size_t count, int32_t *x, const modulus *m) {
    for (size_t step = 0; step < count; step++) {
        int32_t multiple = t[step] = clearing_multiple(x[0], m);
        int64_t sum = (x[0] + pqo_multiply_wide_signed(multiple, m->digits[0])) >> BITS;
        for (size_t i = 1; i < m->length; i++) {
            sum += x[i] + pqo_multiply_wide_signed(multiple, m->digits[i]);
            x[i - 1] = LOW_DIGIT(sum);
            sum >>= BITS;
        }
        x[m->length - 1] = (int32_t)sum;
    }
}

/* A step halves y, after adding x to it if it is odd; or, if delta > 0 too, takes (x, y) to
 * (y, (y - x) / 2) and negates delta. Then delta grows by 1. `debt` is -(delta + 1/2), so it is
 * negative when delta is positive. The low digits decide 28 steps. */
static transition take_steps(int32_t *debt, uint32_t x, uint32_t y) {
    uint32_t xx = 1, xy = 0, yx = 0, yy = 1, owed = (uint32_t)*debt;
    for (int i = 0; i < BITS; i++) {
        uint32_t positive = pqo_mask_negative32((int32_t)owed);
        uint32_t odd = pqo_opaque32(0 - (y & 1)), swap = positive & odd;
        y += ((x ^ positive) - positive) & odd;
        yx += ((xx ^ positive) - positive) & odd;
        yy += ((xy ^ positive) - positive) & odd;
        x += y & swap;
        xx = 2 * (xx + (yx & swap));
        xy = 2 * (xy + (yy & swap));
        y >>= 1;
        owed = (owed ^ swap) - 1;
    }
    *debt = (int32_t)owed;
    return (transition){(int32_t)xx, (int32_t)xy, (int32_t)yx, (int32_t)yy};
}

static inline int64_t combine(int32_t a, int32_t x, int32_t b, int32_t y) {
    return pqo_multiply_wide_signed(a, x) + pqo_multiply_wide_signed(b, y);
}

static void apply(int32_t *x, int32_t *y, size_t length, transition t) {
    int64_t next_x = combine(t.xx, x[0], t.xy, y[0]) >> BITS;
    int64_t next_y = combine(t.yx, x[0], t.yy, y[0]) >> BITS;
    for (size_t i = 1; i < length; i++) {
        next_x += combine(t.xx, x[i], t.xy, y[i]);
        next_y += combine(t.yx, x[i], t.yy, y[i]);
        x[i - 1] = LOW_DIGIT(next_x);
        y[i - 1] = LOW_DIGIT(next_y);
        next_x >>= BITS;
        next_y >>= BITS;
    }
    x[length - 1] = (int32_t)next_x;
    y[length - 1] = (int32_t)next_y;
}

/* The same modulo m. The larger magnitude grows by m / 2 at most. */
static void apply_modulo(int32_t *x, int32_t *y, const modulus *m, transition t) {
    int64_t next_x = combine(t.xx, x[0], t.xy, y[0]), next_y = combine(t.yx, x[0], t.yy, y[0]);
    int32_t for_x = clearing_multiple(next_x, m), for_y = clearing_multiple(next_y, m);
    next_x = (next_x + pqo_multiply_wide_signed(for_x, m->digits[0])) >> BITS;
    next_y = (next_y + pqo_multiply_wide_signed(for_y, m->digits[0])) >> BITS;
    for (size_t i = 1; i < m->length; i++) {
        next_x += combine(t.xx, x[i], t.xy, y[i]) + pqo_multiply_wide_signed(for_x, m->digits[i]);
        next_y += combine(t.yx, x[i], t.yy, y[i]) + pqo_multiply_wide_signed(for_y, m->digits[i]);
        x[i - 1] = LOW_DIGIT(next_x);
        y[i - 1] = LOW_DIGIT(next_y);
        next_x >>= BITS;
        next_y >>= BITS;
    }
    x[m->length - 1] = (int32_t)next_x;
    y[m->length - 1] = (int32_t)next_y;
}

/* Negates x where the mask is set, and leaves its digits balanced. */
static void negate_if(int32_t *x, size_t length, uint32_t mask) {
    int64_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        sum += (int32_t)(((uint32_t)x[i] ^ mask) - mask);
        x[i] = pqo_ntru_digit((uint32_t)sum);
        sum = pqo_ntru_carry(sum);
    }
}

uint32_t pqo_ntru_solve_integers(int32_t *fraction, size_t precision, int32_t *f, int32_t *g,
                                 size_t length, int32_t *scratch) {
    /* Steps for b-bit inputs: about 2.02 b on average, and 2.31 b for the worst ones known. */
    size_t rounds = length * 37 / 16 + 1;
    f[length] = g[length] = 0; /* room for the cofactors to grow in */
    length++;
    modulus m = make_modulus(f, length);

    /* y starts as g / B, and (r, s) stays congruent to -q (x, y) B / g. */
    int32_t *x = scratch, *y = g, *r = x + length, *s = r + length;
    divide_by_base(fraction, precision, y, &m);
    memcpy(x, f, length * sizeof *x);
    memset(r, 0, 2 * length * sizeof *r);
    s[0] = -PQO_FALCON_Q;
    int32_t debt = -1;
    for (size_t round = 0; round < rounds; round++) {
        transition t = take_steps(&debt, (uint32_t)x[0], (uint32_t)y[0]);
        apply(x, y, length, t);
        apply_modulo(r, s, &m, t);
    }

    /* x is now the GCD or its negative. */
    uint32_t negative = pqo_mask_negative32(x[length - 1]);
    negate_if(x, length, negative);
    negate_if(r, length, negative);
    divide_by_base(fraction, precision, r, &m);
    uint32_t difference = (uint32_t)x[0] ^ 1;
    for (size_t i = 1; i < length; i++) {
        difference |= (uint32_t)x[i];
    }
    return ~pqo_mask_nonzero32(difference);
}
