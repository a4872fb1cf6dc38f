/* ML-DSA-44 or Dilithium2, as the build's VARIANT says, with coupons and an empty context. */
#include "pqoffline/mldsa.h"

#include "coupon_store.h"

static pqo_mldsa_public_key public_key;
static pqo_mldsa_signer signer;
static pqo_mldsa_coupon coupons[MAX_TOKENS];
static pqo_mldsa_workspace workspace;

#define SEED_BYTES PQO_MLDSA_SEED_BYTES
#define MU_BYTES PQO_MLDSA_MU_BYTES
#define GENERATE(seed) pqo_mldsa_generate(&signer, &public_key, VARIANT, seed, &workspace)
#define DECODE_PRIVATE(encoded, bytes)                                                             \
    pqo_mldsa_decode_private(&signer, &public_key, VARIANT, encoded, bytes, &workspace)
#define DECODE_PUBLIC(encoded, bytes) pqo_mldsa_decode_public(&public_key, VARIANT, encoded, bytes)
#define PRESIGN(coupon, seed) pqo_mldsa_presign(coupon, &signer, &public_key, seed, &workspace)
#define HASH_MESSAGE(mu, message, bytes)                                                           \
    pqo_mldsa_hash_message(mu, &public_key, NULL, 0, message, bytes)
#define ATTEMPT(signature, coupon, mu) pqo_mldsa_attempt(signature, &signer, coupon, mu, &workspace)
#define SIGN_AT_ONCE(signature, mu, seed)                                                          \
    pqo_mldsa_sign(signature, &signer, &public_key, mu, seed, coupons, &workspace)
#define CHECK(signature, bytes, mu) pqo_mldsa_verify(&public_key, signature, bytes, mu, &workspace)

#include "coupon_signer.h"

int run_verify_unprepared(job *work) {
    load_public(work->input, PUBLIC_KEY_BYTES);
    return verify(work, PUBLIC_KEY_BYTES);
}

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
