/* Uses the core through its public headers alone, and prints what it makes from fixed seeds. */
#include <stdio.h>

#include "pqoffline/lazy_falcon.h"

/* All the memory that any operation needs at once. */
static struct {
    pqo_falcon_private_key key;
    pqo_falcon_public_key public_key;
    pqo_lazy_token token;
    uint8_t signature[PQO_FALCON_MAX_SIGNATURE_BYTES];
    union {
        pqo_falcon_signer falcon;
        pqo_lazy_fft_basis lazy_fft;
    } prepared;
    union {
        pqo_falcon_keygen_workspace keygen;
        pqo_falcon_sign_workspace sign;
        pqo_lazy_fft_workspace lazy_fft;
        pqo_falcon_verify_workspace verify;
    } work;
} m;

static const uint8_t zeros[PQO_FALCON_NONCE_BYTES];

static pqo_shake256 *hash_of(const uint8_t *nonce) {
    static pqo_shake256 state;
    pqo_shake256_init(&state);
    pqo_shake256_absorb(&state, nonce, PQO_FALCON_NONCE_BYTES);
    return &state;
}

static void report(const pqo_falcon_format *format, int bytes) {
    int status = pqo_falcon_verify(format, &m.public_key, m.signature, (size_t)bytes,
                                   hash_of(m.signature + 1), &m.work.verify);
    for (int i = 0; i < bytes && status == PQO_OK; i++) {
        printf("%02x", m.signature[i]);
    }
    printf("\n");
}

static void run(unsigned logn, const pqo_arithmetic *arithmetic) {
    pqo_falcon_format format;
    pqo_falcon_get_format(&format, logn, PQO_FALCON_COMPRESSED);
    pqo_falcon_prepare(&m.prepared.falcon, &m.key, arithmetic);
    for (int draws = PQO_DRAWS_EVERYDAY; draws <= PQO_DRAWS_ROUND3; draws++) {
        report(&format, pqo_falcon_sign(m.signature, &format, &m.prepared.falcon, zeros,
                                        hash_of(zeros), zeros, 32, draws, &m.work.sign));
    }

    pqo_falcon_get_format(&format, logn, PQO_FALCON_LAZY);
    pqo_lazy_presign(&m.token, &m.public_key, 215 * PQO_LAZY_SIGMA_UNIT, zeros);
    report(&format, pqo_lazy_sign(m.signature, &format, &m.prepared.falcon.basis, &m.token,
                                  hash_of(m.token.nonce), &m.work.lazy_fft.integers));
    pqo_lazy_prepare_fft(&m.prepared.lazy_fft, &m.key, arithmetic);
    pqo_lazy_presign(&m.token, &m.public_key, 215 * PQO_LAZY_SIGMA_UNIT, zeros);
    report(&format, pqo_lazy_sign_fft(m.signature, &format, &m.prepared.lazy_fft, &m.token,
                                      hash_of(m.token.nonce), &m.work.lazy_fft));
}

int main(void) {
    printf("%zu\n", sizeof m);
    for (unsigned logn = 9; logn <= PQO_MAX_LOGN; logn++) {
        pqo_falcon_generate(&m.key, logn, zeros, 32, PQO_DRAWS_ROUND3, &m.work.keygen);
        pqo_falcon_derive_public(&m.public_key, &m.key);
        run(logn, &pqo_arithmetic_native);
        run(logn, &pqo_arithmetic_emulated);
    }
    return 0;
}
