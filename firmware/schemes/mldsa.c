/* ML-DSA-44 or Dilithium2, as the build's VARIANT says, with coupons and an empty context.
 *
 * The signer and the verifier share one expanded matrix. So loading another key's public half
 * wipes the private key. */
#include "pqoffline/mldsa.h"

#include <string.h>

#include "coupon_store.h"

static pqo_mldsa_public_key public_key;
static pqo_mldsa_signer signer;
static pqo_mldsa_coupon coupons[MAX_TOKENS];
static pqo_mldsa_workspace workspace;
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
    uint8_t seed[PQO_MLDSA_SEED_BYTES];
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    pqo_mldsa_generate(&signer, &public_key, VARIANT, seed, &workspace);
    pqo_wipe(seed, sizeof seed);
    return publish(work, PQO_OK);
}

static int load_private(job *work, size_t bytes) {
    return publish(work, pqo_mldsa_decode_private(&signer, &public_key, VARIANT, work->input, bytes,
                                                  &workspace));
}

int run_load_private(job *work) {
    return load_private(work, work->input_bytes);
}

int run_offline(job *work) {
    uint32_t count = coupons_to_add();
    if (!key.has_key || count == 0) {
        return key.has_key ? NO_ROOM : NO_KEY;
    }
    uint8_t seed[PQO_MLDSA_SEED_BYTES];
    for (; count > 0; count--) {
        pqo_shake256_squeeze(seed, sizeof seed, &work->random);
        pqo_mldsa_presign(&coupons[add_coupon()], &signer, &public_key, seed, &workspace);
    }
    pqo_wipe(seed, sizeof seed);
    return PQO_OK;
}

static int sign(job *work, size_t offset) {
    if (!key.has_key) {
        return NO_KEY;
    }
    uint8_t mu[PQO_MLDSA_MU_BYTES], randomness[PQO_MLDSA_SEED_BYTES];
    pqo_mldsa_hash_message(mu, &public_key, NULL, 0, work->input + offset,
                           work->input_bytes - offset);
    while (key.ready > 0) {
        pqo_mldsa_coupon *coupon = &coupons[take_coupon()];
        if (pqo_mldsa_attempt(work->output, &signer, coupon, mu, &workspace) == PQO_OK) {
            return MAX_SIGNATURE_BYTES;
        }
    }
    pqo_shake256_squeeze(randomness, sizeof randomness, &work->random);
    const int status =
        pqo_mldsa_sign(work->output, &signer, &public_key, mu, randomness, coupons, &workspace);
    pqo_wipe(randomness, sizeof randomness);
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
    const int status = pqo_mldsa_decode_public(&public_key, VARIANT, encoded, bytes);
    has_public_key = status == PQO_OK;
    return status;
}

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key || !split_signed(&parts, work, offset)) {
        return has_public_key ? BAD_REQUEST : NO_KEY;
    }
    uint8_t mu[PQO_MLDSA_MU_BYTES];
    pqo_mldsa_hash_message(mu, &public_key, NULL, 0, parts.message, parts.message_bytes);
    return pqo_mldsa_verify(&public_key, parts.signature, parts.signature_bytes, mu, &workspace);
}

int run_load_public(job *work) {
    return load_public(work->input, work->input_bytes);
}

int run_verify(job *work) {
    return verify(work, 0);
}

int run_verify_unprepared(job *work) {
    load_public(work->input, PUBLIC_KEY_BYTES);
    return verify(work, PUBLIC_KEY_BYTES);
}

#define VERIFIER_BYTES (sizeof public_key + sizeof workspace)
#define KEY_BYTES (VERIFIER_BYTES + sizeof signer + sizeof(pqo_shake256))

const operation operations[OPERATION_COUNT] = {
    [KEYGEN] = {run_keygen, KEY_BYTES, forget_key, NULL},
    [OFFLINE] = {run_offline, KEY_BYTES + sizeof coupons, NULL, NULL},
    [ONLINE] = {run_online, KEY_BYTES + sizeof coupons, NULL, NULL},
    [SIGN] = {run_sign, KEY_BYTES + sizeof *coupons, NULL, NULL},
    [VERIFY] = {run_verify, VERIFIER_BYTES, NULL, NULL},
    [SIGN_UNPREPARED] = {run_sign_unprepared, KEY_BYTES + sizeof *coupons, forget_key, NULL},
    [VERIFY_UNPREPARED] = {run_verify_unprepared, VERIFIER_BYTES, before_new_public_key, NULL},
    [LOAD_PRIVATE] = {run_load_private, KEY_BYTES, forget_key, NULL},
    [LOAD_PUBLIC] = {run_load_public, sizeof public_key, before_new_public_key, NULL},
};
