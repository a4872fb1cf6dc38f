/* Falcon with compressed signatures. The variant is logn. */
#include "pqoffline/falcon.h"

#include <stdlib.h>

#include "tls/schemes.h"

#define SEED_BYTES 48

typedef struct {
    _Alignas(64) pqo_falcon_public_key public_key;
    pqo_falcon_format format;
    _Alignas(64) pqo_falcon_signer signer;
} falcon_state;

static int load_public(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    falcon_state *state = (void *)key->state;
    unsigned logn = key->base->variant;
    return pqo_falcon_get_format(&state->format, logn, PQO_FALCON_COMPRESSED) == PQO_OK &&
           pqo_falcon_decode_public(&state->public_key, logn, encoded, bytes) == PQO_OK;
}

static int load_private(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    falcon_state *state = (void *)key->state;
    unsigned logn = key->base->variant;
    pqo_falcon_private_key basis;
    pqo_falcon_keygen_workspace *workspace = aligned_alloc(64, (sizeof *workspace + 63) / 64 * 64);
    int ok = workspace != NULL &&
             pqo_falcon_get_format(&state->format, logn, PQO_FALCON_COMPRESSED) == PQO_OK &&
             pqo_falcon_decode_private(&basis, logn, encoded, bytes, workspace) == PQO_OK;
    if (ok) {
        pqo_falcon_prepare(&state->signer, &basis, key->arithmetic);
        pqo_falcon_derive_public(&state->public_key, &basis);
        pqo_falcon_encode_public(key->public_bytes, &state->public_key);
    }
    pqo_wipe(&basis, sizeof basis);
    free(workspace);
    return ok;
}

static void hash(pqo_shake256 *hashed, const uint8_t *nonce, const uint8_t *message, size_t bytes) {
    pqo_shake256_init(hashed);
    pqo_shake256_absorb(hashed, nonce, PQO_FALCON_NONCE_BYTES);
    pqo_shake256_absorb(hashed, message, bytes);
}

static int sign(uint8_t *signature, size_t *signature_bytes, const pqo_tls_key *key,
                const uint8_t *message, size_t bytes) {
    const falcon_state *state = (const void *)key->state;
    uint8_t random[PQO_FALCON_NONCE_BYTES + SEED_BYTES];
    if (!pqo_tls_random(random, sizeof random)) {
        return 0;
    }
    _Alignas(64) pqo_falcon_sign_workspace workspace;
    pqo_shake256 hashed;
    hash(&hashed, random, message, bytes);
    int length = pqo_falcon_sign(signature, &state->format, &state->signer, random, &hashed,
                                 random + PQO_FALCON_NONCE_BYTES, SEED_BYTES, PQO_DRAWS_EVERYDAY,
                                 &workspace);
    pqo_wipe(random, sizeof random);
    *signature_bytes = length > 0 ? (size_t)length : 0;
    return length > 0;
}

static int verify(const pqo_tls_key *key, const uint8_t *signature, size_t signature_bytes,
                  const uint8_t *message, size_t bytes) {
    const falcon_state *state = (const void *)key->state;
    if (signature_bytes < 1 + PQO_FALCON_NONCE_BYTES) {
        return 0;
    }
    _Alignas(64) pqo_falcon_verify_workspace workspace;
    pqo_shake256 hashed;
    hash(&hashed, signature + 1, message, bytes);
    return pqo_falcon_verify(&state->format, &state->public_key, signature, signature_bytes,
                             &hashed, &workspace) == PQO_OK;
}

const pqo_tls_family pqo_tls_falcon = {sizeof(falcon_state), load_public, load_private, sign,
                                       verify};
