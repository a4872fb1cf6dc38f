/* The steps of a lattice scheme that signs from coupons: GLP or ML-DSA. Before including this, a
 * scheme defines public_key, signer, coupons and workspace, and its calls into the core as macros.
 *
 * The signer and the verifier share one public key. So loading another key's public half wipes
 * the private key. */
#ifndef PQO_FIRMWARE_COUPON_SIGNER_H
#define PQO_FIRMWARE_COUPON_SIGNER_H

#include <string.h>

#include "coupon_store.h"

static bool has_public_key;

int forget_key(job *work) {
    (void)work;
    key = (key_state){0};
    pqo_wipe(&signer, sizeof signer);
    pqo_wipe(coupons, sizeof coupons);
    return PQO_OK;
}

static int publish(job *work, int status) {
    key.has_key = has_public_key = status == PQO_OK;
    memcpy(work->output, public_key.encoded, PUBLIC_KEY_BYTES);
    return status < 0 ? status : PUBLIC_KEY_BYTES;
}

int run_keygen(job *work) {
    uint8_t seed[SEED_BYTES];
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    GENERATE(seed);
    pqo_wipe(seed, sizeof seed);
    return publish(work, PQO_OK);
}

static int load_private(job *work, size_t bytes) {
    return publish(work, DECODE_PRIVATE(work->input, bytes));
}

int run_load_private(job *work) {
    return load_private(work, work->input_bytes);
}

int run_offline(job *work) {
    uint32_t count = coupons_to_add();
    if (!key.has_key || count == 0) {
        return key.has_key ? NO_ROOM : NO_KEY;
    }
    uint8_t seed[SEED_BYTES];
    for (; count > 0; count--) {
        pqo_shake256_squeeze(seed, sizeof seed, &work->random);
        PRESIGN((void *)&coupons[add_coupon()], seed);
    }
    pqo_wipe(seed, sizeof seed);
    return PQO_OK;
}

static int sign(job *work, size_t offset) {
    if (!key.has_key) {
        return NO_KEY;
    }
    uint8_t mu[MU_BYTES], seed[SEED_BYTES];
    HASH_MESSAGE(mu, work->input + offset, work->input_bytes - offset);
    while (key.ready > 0) {
        void *coupon = &coupons[take_coupon()];
        if (ATTEMPT(work->output, coupon, mu) == PQO_OK) {
            return MAX_SIGNATURE_BYTES;
        }
    }
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    const int status = SIGN_AT_ONCE(work->output, mu, seed);
    pqo_wipe(seed, sizeof seed);
    return status < 0 ? status : MAX_SIGNATURE_BYTES;
}

int run_online(job *work) {
    return sign(work, 0);
}

int run_sign(job *work) __attribute__((alias("run_online")));

int run_sign_unprepared(job *work) {
    const int status =
        work->input_bytes < PRIVATE_KEY_BYTES ? BAD_REQUEST : load_private(work, PRIVATE_KEY_BYTES);
    return status < 0 ? status : sign(work, PRIVATE_KEY_BYTES);
}

static int before_new_public_key(job *work) {
    if (work->input_bytes < PUBLIC_KEY_BYTES) {
        return PQO_BAD_LENGTH;
    }
    return memcmp(work->input, public_key.encoded, PUBLIC_KEY_BYTES) ? forget_key(work) : PQO_OK;
}

static int load_public(const uint8_t *encoded, size_t bytes) {
    const int status = DECODE_PUBLIC(encoded, bytes);
    has_public_key = status == PQO_OK;
    return status;
}

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key || !split_signed(&parts, work, offset)) {
        return has_public_key ? BAD_REQUEST : NO_KEY;
    }
    uint8_t mu[MU_BYTES];
    HASH_MESSAGE(mu, parts.message, parts.message_bytes);
    return CHECK(parts.signature, parts.signature_bytes, mu);
}

int run_load_public(job *work) {
    return load_public(work->input, work->input_bytes);
}

int run_verify(job *work) {
    return verify(work, 0);
}

#define VERIFIER_BYTES (sizeof public_key + sizeof workspace)
#define KEY_BYTES (VERIFIER_BYTES + sizeof signer + sizeof(pqo_shake256))

#endif
