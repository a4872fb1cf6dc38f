/* What the schemes with LM-OTS keys share. Each draws its randomness as the host does.
 *
 * The build defines OTS_TYPE, SPACING and COUPON_BYTES. */
#ifndef PQO_FIRMWARE_ONE_TIME_KEY_H
#define PQO_FIRMWARE_ONE_TIME_KEY_H

#include <string.h>

#include "pqoffline/winternitz.h"
#include "scheme.h"

#define N PQO_SHA256_BYTES
#define ONE_TIME_PUBLIC_BYTES (24 + N)

typedef struct {
    pqo_lmots_leaf leaf;
    uint8_t seed[N];
} one_time_key;

/* Aligned, so that it is quick to wipe. */
typedef struct {
    _Alignas(4) uint8_t bytes[COUPON_BYTES];
} coupon;

static inline void draw_one_time_key(one_time_key *drawn, job *work) {
    uint8_t id[PQO_LMS_ID_BYTES];
    pqo_shake256_squeeze(drawn->seed, N, &work->random);
    pqo_shake256_squeeze(id, sizeof id, &work->random);
    pqo_lmots_init(&drawn->leaf, OTS_TYPE, id, 0);
}

/* Signs the prefix and the input, from the coupon if there is one. */
static inline int sign_once(uint8_t *signature, const one_time_key *signer, coupon *ready,
                            const uint8_t *prefix, size_t prefix_bytes, job *work) {
    uint8_t randomiser[N];
    pqo_sha256 hashed;
    pqo_shake256_squeeze(randomiser, N, &work->random);
    pqo_lmots_sign_start(signature, &hashed, &signer->leaf, randomiser);
    pqo_sha256_update(&hashed, prefix, prefix_bytes);
    pqo_sha256_update(&hashed, work->input, work->input_bytes);
    if (ready != NULL) {
        return pqo_lmots_sign_online(signature, &signer->leaf, ready->bytes, SPACING, &hashed);
    }
    pqo_lmots_sign(signature, &signer->leaf, signer->seed, &hashed);
    return PQO_OK;
}

#endif
