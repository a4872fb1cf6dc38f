/* GLP (historical), as the build's LOGN and COMPRESSED say, with coupons of COUPON_BYTES. */
#include "pqoffline/glp.h"

#include "coupon_store.h"

static const pqo_glp_format format = {LOGN, COMPRESSED};
static pqo_glp_public_key public_key;
static pqo_glp_signer signer;
static _Alignas(4) uint8_t coupons[MAX_TOKENS][COUPON_BYTES];
static pqo_glp_workspace workspace;

#define SEED_BYTES PQO_GLP_SEED_BYTES
#define MU_BYTES PQO_GLP_MU_BYTES
#define GENERATE(seed) pqo_glp_generate(&signer, &public_key, format, seed, &workspace)
#define DECODE_PRIVATE(encoded, bytes)                                                             \
    pqo_glp_decode_private(&signer, &public_key, format, encoded, bytes, &workspace)
#define DECODE_PUBLIC(encoded, bytes) pqo_glp_decode_public(&public_key, format, encoded, bytes)
#define PRESIGN(coupon, seed) pqo_glp_presign(coupon, &signer, &public_key, seed, &workspace)
#define HASH_MESSAGE(mu, message, bytes) pqo_glp_hash_message(mu, &public_key, message, bytes)
#define ATTEMPT(signature, coupon, mu)                                                             \
    pqo_glp_attempt(signature, &signer, format, coupon, mu, &workspace)
#define SIGN_AT_ONCE(signature, mu, seed)                                                          \
    pqo_glp_sign(signature, &signer, &public_key, mu, seed, &workspace)
#define CHECK(signature, bytes, mu) pqo_glp_verify(&public_key, signature, bytes, mu, &workspace)

#include "coupon_signer.h"

int run_verify_unprepared(job *work) {
    const int status = load_public(work->input, PUBLIC_KEY_BYTES);
    return status < 0 ? status : verify(work, PUBLIC_KEY_BYTES);
}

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
