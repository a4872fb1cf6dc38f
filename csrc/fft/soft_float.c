#include "fft/soft_float.h"

#include "arch/words.h"

#define INLINE static inline __attribute__((always_inline))

INLINE int32_t exponent_of(uint64_t a) {
    return (int32_t)(a >> 52) & 0x7FF;
}

/* The significand with its leading one at bit 63, or 0 for a zero. */
INLINE uint64_t significand_of(uint64_t a) {
    return a << 11 | (uint64_t)((uint32_t)-exponent_of(a) >> 31) << 63;
}

INLINE uint64_t is_nonzero(uint64_t x) {
    uint32_t folded = (uint32_t)x | (uint32_t)(x >> 32);
    return (folded | (0 - folded)) >> 31;
}

INLINE unsigned at_most_63(int32_t count) {
    return ((uint32_t)count | pqo_mask_negative32(63 - count)) & 63;
}

/* Rounds and packs. `significand` is 0, or has bit 63 set and anything lost folded into its low
 * bits; `exponent` is the field that it would have, which may be below the normal range. */
INLINE uint64_t pack(uint64_t sign, int32_t exponent, uint64_t significand) {
    uint32_t low = (uint32_t)significand;
    uint32_t up = ((low & 0x7FF) + 0x3FF + (low >> 11 & 1)) >> 11;
    /* Just below the normal range IEEE's grid is twice as coarse, so the result is the smallest
     * normal number exactly when all 53 bits are ones. Adding one carries in just that case. */
    up |= ~pqo_mask_nonzero32((uint32_t)exponent) & 1;
    uint64_t magnitude = ((uint64_t)(exponent - 1) << 52) + (significand >> 11) + up;
    uint32_t normal = ~pqo_mask_negative32((int32_t)(magnitude >> 32) - (1 << 20)) &
                      pqo_mask_negative32((int32_t)(significand >> 32));
    return sign | (magnitude & ((uint64_t)normal << 32 | normal));
}

INLINE uint64_t normalise_and_pack(uint64_t sign, int32_t exponent, uint64_t significand) {
    unsigned zeros = pqo_leading_zeros(significand | 1);
    return pack(sign, exponent - (int32_t)zeros, pqo_shift_left(significand, zeros));
}

uint64_t pqo_soft_add(uint64_t a, uint64_t b) {
    /* Make a the larger in magnitude. On a tie prefer a positive one, since x - x is +0. */
    uint64_t smaller = (a & ~PQO_SOFT_SIGN) - (b & ~PQO_SOFT_SIGN) - (a >> 63);
    uint64_t swap = (a ^ b) & pqo_mask_negative64((int64_t)smaller);
    a ^= swap;
    b ^= swap;

    unsigned gap = at_most_63(exponent_of(a) - exponent_of(b));
    uint64_t whole = significand_of(b) >> 1, aligned = pqo_shift_right(whole, gap);
    aligned |= is_nonzero(pqo_shift_left(whole << 1, 63 - gap));
    uint64_t opposite = pqo_mask_negative64((int64_t)(a ^ b));
    uint64_t sum = (significand_of(a) >> 1) + ((aligned ^ opposite) - opposite);
    return normalise_and_pack(a & PQO_SOFT_SIGN, exponent_of(a) + 1, sum);
}

uint64_t pqo_soft_multiply(uint64_t a, uint64_t b) {
    uint64_t low, high = pqo_multiply_full(&low, significand_of(a), significand_of(b));
    uint64_t below_two = ~pqo_mask_negative64((int64_t)high);
    int32_t exponent = exponent_of(a) + exponent_of(b) - 1022 + (int32_t)below_two;
    return pack((a ^ b) & PQO_SOFT_SIGN, exponent, (high + (high & below_two)) | is_nonzero(low));
}

uint64_t pqo_soft_half(uint64_t a) {
    int32_t exponent = exponent_of(a);
    /* With an exponent of 1 and all ones after it, the half rounds up to a normal number. */
    uint64_t rounded = a - (UINT64_C(1) << 52) + (~pqo_mask_nonzero32((uint32_t)exponent ^ 1) & 1);
    uint32_t normal = pqo_mask_negative32(-exponent) & pqo_mask_negative32(-exponent_of(rounded));
    return (a & PQO_SOFT_SIGN) | (rounded & ((uint64_t)normal << 32 | normal));
}

uint64_t pqo_soft_divide(uint64_t a, uint64_t b) {
    uint64_t rest = significand_of(a) >> 11, divisor = significand_of(b) >> 11, quotient = 0;
    for (int bit = 0; bit < 55; bit++) {
        uint64_t fits = ~pqo_mask_negative64((int64_t)(rest - divisor));
        rest = (rest - (divisor & fits)) << 1;
        quotient = (quotient << 1) - fits;
    }
    return normalise_and_pack((a ^ b) & PQO_SOFT_SIGN, exponent_of(a) - exponent_of(b) + 1023,
                              quotient << 9 | is_nonzero(rest));
}

uint64_t pqo_soft_sqrt(uint64_t a) {
    /* In Q54, rest is (operand - root^2) / bit, for an operand in [1, 4). */
    int32_t exponent = exponent_of(a) + 1023;
    uint64_t rest = significand_of(a) >> 9, root = 0;
    rest += rest & pqo_opaque64(0 - (uint64_t)(exponent & 1));
    for (uint64_t bit = UINT64_C(1) << 54; bit > 0; bit >>= 1) {
        uint64_t step = 2 * root + bit, fits = ~pqo_mask_negative64((int64_t)(rest - step));
        rest = (rest - (step & fits)) << 1;
        root += bit & fits;
    }
    return pack(0, exponent >> 1, root << 9 | is_nonzero(rest));
}

uint64_t pqo_soft_from_int(int32_t a) {
    uint32_t negative = pqo_mask_negative32(a), magnitude = ((uint32_t)a ^ negative) - negative;
    return normalise_and_pack((uint64_t)negative << 63, 1023 + 31, (uint64_t)magnitude << 32);
}

int64_t pqo_soft_to_fixed(uint64_t a, unsigned fraction_bits) {
    uint64_t significand = significand_of(a);
    unsigned shift = at_most_63(1023 + 62 - (int32_t)fraction_bits - exponent_of(a));
    /* floor(-x) is the complement of floor(x - one unit). */
    uint64_t negative = pqo_mask_negative64((int64_t)(a & significand));
    return (int64_t)(pqo_shift_right((significand >> 1) + negative, shift) ^ negative);
}
