/* SPHINCS+-SHA256-128f of round 3, with fresh randomness in each signature. */
#include "pqoffline/sphincs.h"

#include <string.h>

#include "tls/schemes.h"

#define SET (&pqo_sphincs_round3_128f)

/* Any bytes of the right length are a public key, and the caller has stored them. */
static int load_public(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    (void)key, (void)encoded;
    return bytes == PQO_SPHINCS_PUBLIC_KEY_BYTES;
}

static int load_private(pqo_tls_key *key, const uint8_t *encoded, size_t bytes) {
    if (bytes != PQO_SPHINCS_PRIVATE_KEY_BYTES) {
        return 0;
    }
    const size_t secret_bytes = bytes - PQO_SPHINCS_PUBLIC_KEY_BYTES;
    pqo_sphincs_generate(key->state, SET, encoded);
    memcpy(key->public_bytes, key->state + secret_bytes, PQO_SPHINCS_PUBLIC_KEY_BYTES);
    return memcmp(key->public_bytes, encoded + secret_bytes, PQO_SPHINCS_PUBLIC_KEY_BYTES) == 0;
}

static int sign(uint8_t *signature, size_t *signature_bytes, const pqo_tls_key *key,
                const uint8_t *message, size_t bytes) {
    uint8_t random[PQO_SPHINCS_N];
    pqo_sha256 hash;
    if (!pqo_tls_random(random, sizeof random)) {
        return 0;
    }
    pqo_sphincs_begin_randomizer(&hash, SET, key->state, random, NULL, 0);
    pqo_wipe(random, sizeof random);
    pqo_sha256_update(&hash, message, bytes);
    pqo_sphincs_end_randomizer(signature, &hash, key->state);
    pqo_sphincs_begin_message(&hash, SET, key->public_bytes, signature, NULL, 0);
    pqo_sha256_update(&hash, message, bytes);
    pqo_sphincs_sign(signature, SET, key->state, &hash);
    *signature_bytes = SET->signature_bytes;
    return 1;
}

static int verify(const pqo_tls_key *key, const uint8_t *signature, size_t signature_bytes,
                  const uint8_t *message, size_t bytes) {
    pqo_sha256 hash;
    if (signature_bytes != SET->signature_bytes) {
        return 0;
    }
    pqo_sphincs_begin_message(&hash, SET, key->public_bytes, signature, NULL, 0);
    pqo_sha256_update(&hash, message, bytes);
    return pqo_sphincs_verify(SET, key->public_bytes, signature, &hash) == PQO_OK;
}

const pqo_tls_family pqo_tls_sphincs = {PQO_SPHINCS_PRIVATE_KEY_BYTES, load_public, load_private,
                                        sign, verify};
