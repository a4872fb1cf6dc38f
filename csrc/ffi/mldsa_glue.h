/* pqoffline/mldsa.h with the workspaces on the stack. */
#ifndef PQO_FFI_MLDSA_GLUE_H
#define PQO_FFI_MLDSA_GLUE_H

#include "pqoffline/mldsa.h"

void pqo_ffi_mldsa_generate(pqo_mldsa_signer *signer, pqo_mldsa_public_key *key, int variant,
                            const uint8_t *seed);
int pqo_ffi_mldsa_decode_private(pqo_mldsa_signer *signer, pqo_mldsa_public_key *key, int variant,
                                 const uint8_t *encoded, size_t bytes);
void pqo_ffi_mldsa_encode_private(uint8_t *encoded, const pqo_mldsa_signer *signer,
                                  const pqo_mldsa_public_key *key);
void pqo_ffi_mldsa_presign(pqo_mldsa_coupon *coupon, const pqo_mldsa_signer *signer,
                           const pqo_mldsa_public_key *key, const uint8_t *seed);
int pqo_ffi_mldsa_attempt(uint8_t *signature, const pqo_mldsa_signer *signer,
                          pqo_mldsa_coupon *coupon, const uint8_t *mu);
int pqo_ffi_mldsa_sign(uint8_t *signature, const pqo_mldsa_signer *signer,
                       const pqo_mldsa_public_key *key, const uint8_t *mu,
                       const uint8_t *randomness);
int pqo_ffi_mldsa_verify(const pqo_mldsa_public_key *key, const uint8_t *signature, size_t bytes,
                         const uint8_t *mu);

#endif
