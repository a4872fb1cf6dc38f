#include "ffi/mldsa_glue.h"

#define WORKSPACE _Alignas(64) pqo_mldsa_workspace workspace

void pqo_ffi_mldsa_generate(pqo_mldsa_signer *signer, pqo_mldsa_public_key *key, int variant,
                            const uint8_t *seed) {
    WORKSPACE;
    pqo_mldsa_generate(signer, key, variant, seed, &workspace);
}

int pqo_ffi_mldsa_decode_private(pqo_mldsa_signer *signer, pqo_mldsa_public_key *key, int variant,
                                 const uint8_t *encoded, size_t bytes) {
    WORKSPACE;
    return pqo_mldsa_decode_private(signer, key, variant, encoded, bytes, &workspace);
}

void pqo_ffi_mldsa_encode_private(uint8_t *encoded, const pqo_mldsa_signer *signer,
                                  const pqo_mldsa_public_key *key) {
    WORKSPACE;
    pqo_mldsa_encode_private(encoded, signer, key, &workspace);
}

void pqo_ffi_mldsa_presign(pqo_mldsa_coupon *coupon, const pqo_mldsa_signer *signer,
                           const pqo_mldsa_public_key *key, const uint8_t *seed) {
    WORKSPACE;
    pqo_mldsa_presign(coupon, signer, key, seed, &workspace);
}

int pqo_ffi_mldsa_attempt(uint8_t *signature, const pqo_mldsa_signer *signer,
                          pqo_mldsa_coupon *coupon, const uint8_t *mu) {
    WORKSPACE;
    return pqo_mldsa_attempt(signature, signer, coupon, mu, &workspace);
}

int pqo_ffi_mldsa_sign(uint8_t *signature, const pqo_mldsa_signer *signer,
                       const pqo_mldsa_public_key *key, const uint8_t *mu,
                       const uint8_t *randomness) {
    WORKSPACE;
    pqo_mldsa_coupon scratch;
    return pqo_mldsa_sign(signature, signer, key, mu, randomness, &scratch, &workspace);
}

int pqo_ffi_mldsa_verify(const pqo_mldsa_public_key *key, const uint8_t *signature, size_t bytes,
                         const uint8_t *mu) {
    WORKSPACE;
    return pqo_mldsa_verify(key, signature, bytes, mu, &workspace);
}
