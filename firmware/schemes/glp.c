/* GLP (historical), as the build's LOGN and COMPRESSED say, with coupons of COUPON_BYTES.
 *
 * The signer and the verifier share one public key. So loading another key's public half wipes
 * the private key. */
#include "pqoffline/glp.h"

#include <string.h>

#include "coupon_store.h"

static const pqo_glp_format format = {LOGN, COMPRESSED};
static pqo_glp_public_key public_key;
static pqo_glp_signer signer;
static _Alignas(4) uint8_t coupons[MAX_TOKENS][COUPON_BYTES];
static pqo_glp_workspace workspace;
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
    uint8_t seed[PQO_GLP_SEED_BYTES];
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    pqo_glp_generate(&signer, &public_key, format, seed, &workspace);
    pqo_wipe(seed, sizeof seed);
    return publish(work, PQO_OK);
}

static int load_private(job *work, size_t bytes) {
    return publish(
        work, pqo_glp_decode_private(&signer, &public_key, format, work->input, bytes, &workspace));
}

int run_load_private(job *work) {
    return load_private(work, work->input_bytes);
}

int run_offline(job *work) {
    uint32_t count = coupons_to_add();
    if (!key.has_key || count == 0) {
        return key.has_key ? NO_ROOM : NO_KEY;
    }
    uint8_t seed[PQO_GLP_SEED_BYTES];
    for (; count > 0; count--) {
        pqo_shake256_squeeze(seed, sizeof seed, &work->random);
        pqo_glp_presign(coupons[add_coupon()], &signer, &public_key, seed, &workspace);
    }
    pqo_wipe(seed, sizeof seed);
    return PQO_OK;
}

static int sign(job *work, size_t offset) {
    if (!key.has_key) {
        return NO_KEY;
    }
    uint8_t mu[PQO_GLP_MU_BYTES], seed[PQO_GLP_SEED_BYTES];
    pqo_glp_hash_message(mu, &public_key, work->input + offset, work->input_bytes - offset);
    while (key.ready > 0) {
        uint8_t *coupon = coupons[take_coupon()];
        if (pqo_glp_attempt(work->output, &signer, format, coupon, mu, &workspace) == PQO_OK) {
            return MAX_SIGNATURE_BYTES;
        }
    }
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    const int status = pqo_glp_sign(work->output, &signer, &public_key, mu, seed, &workspace);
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
    const int status = pqo_glp_decode_public(&public_key, format, encoded, bytes);
    has_public_key = status == PQO_OK;
    return status;
}

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key || !split_signed(&parts, work, offset)) {
        return has_public_key ? BAD_REQUEST : NO_KEY;
    }
    uint8_t mu[PQO_GLP_MU_BYTES];
    pqo_glp_hash_message(mu, &public_key, parts.message, parts.message_bytes);
    return pqo_glp_verify(&public_key, parts.signature, parts.signature_bytes, mu, &workspace);
}

int run_load_public(job *work) {
    return load_public(work->input, work->input_bytes);
}

int run_verify(job *work) {
    return verify(work, 0);
}

int run_verify_unprepared(job *work) {
    const int status = load_public(work->input, PUBLIC_KEY_BYTES);
    return status < 0 ? status : verify(work, PUBLIC_KEY_BYTES);
}

#define VERIFIER_BYTES (sizeof public_key + sizeof workspace)
#define KEY_BYTES (VERIFIER_BYTES + sizeof signer + sizeof(pqo_shake256))

const operation operations[OPERATION_COUNT] = {
    [KEYGEN] = {run_keygen, KEY_BYTES, forget_key, NULL},
    [OFFLINE] = {run_offline, KEY_BYTES + sizeof coupons, NULL, NULL},
    [ONLINE] = {run_online, KEY_BYTES + sizeof coupons, NULL, NULL},
    [SIGN] = {run_sign, KEY_BYTES, NULL, NULL},
    [VERIFY] = {run_verify, VERIFIER_BYTES, NULL, NULL},
    [SIGN_UNPREPARED] = {run_sign_unprepared, KEY_BYTES, forget_key, NULL},
    [VERIFY_UNPREPARED] = {run_verify_unprepared, VERIFIER_BYTES, before_new_public_key, NULL},
    [LOAD_PRIVATE] = {run_load_private, KEY_BYTES, forget_key, NULL},
    [LOAD_PUBLIC] = {run_load_public, sizeof public_key, before_new_public_key, NULL},
};
