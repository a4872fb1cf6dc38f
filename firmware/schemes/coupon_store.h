/* The places of a first-in, first-out store of MAX_TOKENS coupons, of which key.ready are full.
 * It counts as the host does, from TOKENS_PER_100_SIGNATURES. */
#ifndef PQO_FIRMWARE_COUPON_STORE_H
#define PQO_FIRMWARE_COUPON_STORE_H

#include "scheme.h"

static uint32_t oldest_coupon;

static inline uint32_t coupon_place(uint32_t steps) {
    const uint32_t place = oldest_coupon + steps;
    return place < MAX_TOKENS ? place : place - MAX_TOKENS;
}

/* How many coupons make one more signature ready, or else fill the store. */
static inline uint32_t coupons_to_add(void) {
    uint32_t hundredths = TOKENS_PER_100_SIGNATURES, count = 0;
    while (hundredths <= 100 * key.ready) {
        hundredths += TOKENS_PER_100_SIGNATURES;
    }
    while (100 * (key.ready + count) < hundredths && key.ready + count < MAX_TOKENS) {
        count++;
    }
    return count;
}

/* The place for a new coupon, which now counts. The store must have room. */
static inline uint32_t add_coupon(void) {
    return coupon_place(key.ready++);
}

/* The place of the oldest coupon, which no longer counts. The store must not be empty. */
static inline uint32_t take_coupon(void) {
    const uint32_t place = oldest_coupon;
    oldest_coupon = coupon_place(1);
    key.ready--;
    return place;
}

#endif
