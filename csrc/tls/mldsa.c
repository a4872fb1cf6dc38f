/* ML-DSA, hedged and with an empty context. */
#include "pqoffline/mldsa.h"

#include <string.h>

#include "tls/schemes.h"

typedef struct {
    _Alignas(64) pqo_mldsa_public_key public_key;
    _Alignas(64) pqo_mldsa_signer signer;
} mldsa_state;

static int load_public(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    mldsa_state *state = (void *)key->state;
    return pqo_mldsa_decode_public(&state->public_key, (int)key->base->variant, encoded, bytes) ==
           PQO_OK;
}

static int load_private(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    mldsa_state *state = (void *)key->state;
    _Alignas(64) pqo_mldsa_workspace workspace;
    if (pqo_mldsa_decode_private(&state->signer, &state->public_key, (int)key->base->variant,
                                 encoded, bytes, &workspace) != PQO_OK) {
        return 0;
    }
    memcpy(key->public_bytes, state->public_key.encoded, PQO_MLDSA_PUBLIC_KEY_BYTES);
    return 1;
}

static int sign(uint8_t *signature, size_t *signature_bytes, const pqo_tls_key *key,
                const uint8_t *message, size_t bytes) {
    const mldsa_state *state = (const void *)key->state;
    _Alignas(64) pqo_mldsa_workspace workspace;
    _Alignas(64) pqo_mldsa_coupon scratch;
    uint8_t mu[PQO_MLDSA_MU_BYTES], random[PQO_MLDSA_SEED_BYTES];
    int ok = pqo_tls_random(random, sizeof random) &&
             pqo_mldsa_hash_message(mu, &state->public_key, message, 0, message, bytes) == PQO_OK &&
             pqo_mldsa_sign(signature, &state->signer, &state->public_key, mu, random, &scratch,
                            &workspace) == PQO_OK;
    pqo_wipe(random, sizeof random);
    *signature_bytes = PQO_MLDSA_SIGNATURE_BYTES;
    return ok;
}

static int verify(const pqo_tls_key *key, const uint8_t *signature, size_t signature_bytes,
                  const uint8_t *message, size_t bytes) {
    const mldsa_state *state = (const void *)key->state;
    _Alignas(64) pqo_mldsa_workspace workspace;
    uint8_t mu[PQO_MLDSA_MU_BYTES];
    return pqo_mldsa_hash_message(mu, &state->public_key, message, 0, message, bytes) == PQO_OK &&
           pqo_mldsa_verify(&state->public_key, signature, signature_bytes, mu, &workspace) ==
               PQO_OK;
}

const pqo_tls_family pqo_tls_mldsa = {sizeof(mldsa_state), load_public, load_private, sign, verify};
