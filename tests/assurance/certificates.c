/* The online/offline construction as firmware has it, which the extension does not call. Prints how
 * many prefixes of a signature verify, each in a block of exactly its size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pqoffline/lazy_falcon.h"
#include "pqoffline/oo_falcon.h"

static pqo_falcon_private_key basis;
static pqo_falcon_signer signer;
static pqo_oo_public_key key;
static pqo_lazy_token token;
static pqo_falcon_keygen_workspace keygen_work;
static pqo_falcon_sign_workspace sign_work;
static pqo_lazy_workspace lazy_work;
static pqo_oo_falcon_workspace verify_work;
static uint8_t signature[5000];
static const uint8_t zeros[PQO_FALCON_NONCE_BYTES];

/* One basis serves as both keys. */
static size_t sign(unsigned logn) {
    size_t key_bytes = pqo_falcon_public_key_bytes(logn);
    pqo_falcon_generate(&basis, logn, zeros, 32, PQO_DRAWS_EVERYDAY, &keygen_work);
    pqo_falcon_prepare(&signer, &basis, &pqo_arithmetic_native);
    pqo_falcon_derive_public(&key.long_term, &basis);
    pqo_falcon_encode_public(signature, &key.long_term);
    pqo_oo_decode_public(&key, logn, "name", 4, signature, key_bytes);
    int header =
        pqo_oo_certify(signature, key_bytes, logn, &signer, key.id, zeros, zeros, 32, &sign_work);

    pqo_falcon_format format;
    pqo_shake256 hashed;
    pqo_falcon_get_format(&format, logn, PQO_FALCON_LAZY);
    pqo_lazy_presign(&token, &key.long_term, 215 * PQO_LAZY_SIGMA_UNIT, zeros);
    pqo_shake256_init(&hashed);
    pqo_shake256_absorb(&hashed, token.nonce, sizeof token.nonce);
    pqo_shake256_absorb(&hashed, key.id, sizeof key.id);
    int rest =
        pqo_lazy_sign(signature + header, &format, &signer.basis, &token, &hashed, &lazy_work);
    return (size_t)(header + rest);
}

int main(void) {
    for (unsigned logn = 9; logn <= 10; logn++) {
        size_t whole = sign(logn), verified = 0;
        for (size_t cut = 0; cut < whole; cut += 1 + cut / 16) {
            uint8_t *copy = memcpy(malloc(whole - cut), signature, whole - cut);
            verified +=
                pqo_oo_falcon_verify(&key, copy, whole - cut, zeros, 0, &verify_work) == PQO_OK;
            free(copy);
        }
        printf("%zu\n", verified);
    }
    return 0;
}
