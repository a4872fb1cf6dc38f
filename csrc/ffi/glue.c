#include "ffi/glue.h"

#include <string.h>

#include "schemes/falcon/descriptor.h"
#include "schemes/falcon/hash_to_point.h"
#include "schemes/falcon/inner.h"
#include "schemes/falcon/signature.h"

#define ALIGNED _Alignas(64)

const pqo_arithmetic *pqo_ffi_arithmetic(int kind) {
    return kind == PQO_FFI_NATIVE     ? &pqo_arithmetic_native
           : kind == PQO_FFI_EMULATED ? &pqo_arithmetic_emulated
           : kind == PQO_FFI_FIXED    ? &pqo_arithmetic_fixed
                                      : NULL;
}

const pqo_small_arithmetic *pqo_ffi_small_arithmetic(int kind) {
    return kind == PQO_FFI_NATIVE     ? &pqo_small_native
           : kind == PQO_FFI_EMULATED ? &pqo_small_emulated
           : kind == PQO_FFI_FIXED    ? &pqo_small_fixed
                                      : NULL;
}

void pqo_ffi_generate(pqo_falcon_private_key *key, unsigned logn, const uint8_t *seed,
                      size_t seed_bytes, int draws) {
    ALIGNED pqo_falcon_keygen_workspace workspace;
    pqo_falcon_generate(key, logn, seed, seed_bytes, draws, &workspace);
}

int pqo_ffi_decode_private(pqo_falcon_private_key *key, unsigned logn, const uint8_t *encoded,
                           size_t bytes) {
    ALIGNED pqo_falcon_keygen_workspace workspace;
    return pqo_falcon_decode_private(key, logn, encoded, bytes, &workspace);
}

pqo_scheme *pqo_ffi_falcon_row(const pqo_scheme *row, int arithmetic_kind) {
    struct {
        pqo_scheme row;
        falcon_set set;
    } *copy = pqo_ffi_allocate(sizeof *copy);
    if (copy == NULL) {
        return NULL;
    }
    copy->row = *row;
    copy->set = *(const falcon_set *)row->set;
    copy->row.set = &copy->set;
    if (row->flags & PQO_SIGNER_IS_ENCODED) {
        copy->set.arithmetic = pqo_ffi_small_arithmetic(arithmetic_kind);
        /* The row's size is that of the build's arithmetic. This one serves any. */
        _Static_assert(PQO_FALCON_SMALL_DOUBLES_BYTES >= PQO_FALCON_SMALL_FIXED_BYTES,
                       "take the larger workspace");
        copy->row.workspace.sign = PQO_FALCON_SMALL_DOUBLES_BYTES;
    } else {
        copy->set.arithmetic = pqo_ffi_arithmetic(arithmetic_kind);
    }
    return &copy->row;
}

void pqo_ffi_falcon_adopt(const pqo_scheme *row, void *signer, uint8_t *public_key,
                          uint8_t *private_key, const pqo_falcon_private_key *key) {
    ALIGNED pqo_falcon_public_key derived;
    pqo_falcon_derive_public(&derived, key);
    pqo_falcon_encode_public(public_key, &derived);
    pqo_falcon_encode_private(private_key, key);
    if (row->flags & PQO_SIGNER_IS_ENCODED) {
        memcpy(signer, private_key, row->private_key_bytes);
    } else {
        ((falcon_signer *)signer)->basis = *key;
        falcon_prepare(row->set, signer, NULL, NULL);
    }
}

int pqo_ffi_lazy_presign(pqo_lazy_token *tokens, size_t count, const pqo_falcon_public_key *key,
                         uint32_t sigma, const uint8_t *seeds) {
    int status = PQO_OK;
    for (size_t i = 0; i < count && status == PQO_OK; i++) {
        status = pqo_lazy_presign(tokens + i, key, sigma, seeds + i * PQO_LAZY_SEED_BYTES);
    }
    return status;
}

int pqo_ffi_lazy_sign(uint8_t *signature, const pqo_ffi_lazy_signer *signer, pqo_lazy_token *token,
                      pqo_shake256 *hashed) {
    ALIGNED pqo_lazy_fft_workspace workspace;
    return signer->basis != NULL ? pqo_lazy_sign(signature, &signer->format, signer->basis, token,
                                                 hashed, &workspace.integers)
                                 : pqo_lazy_sign_fft(signature, &signer->format, signer->fft_basis,
                                                     token, hashed, &workspace);
}

int pqo_ffi_signature_vector(int16_t *s1, int16_t *s2, const pqo_falcon_format *format,
                             const pqo_falcon_public_key *key, const uint8_t *signature,
                             size_t bytes, const uint8_t *message, size_t message_bytes) {
    int status = pqo_falcon_decode_signature(s2, format, signature, bytes);
    if (status == PQO_OK) {
        pqo_falcon_verify_workspace workspace;
        pqo_shake256 hashed;
        falcon_hash(&hashed, signature + 1,
                    &(pqo_message){.data = message, .bytes = message_bytes});
        pqo_falcon_hash_to_point(workspace.point, key->logn, &hashed, NULL);
        memcpy(workspace.s2, s2, sizeof *s2 << key->logn);
        pqo_falcon_recover(&workspace, key);
        memcpy(s1, workspace.point, sizeof *s1 << key->logn);
    }
    return status;
}
