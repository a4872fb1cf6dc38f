#include "pqoffline/oo_falcon.h"

#include "falcon/signature.h"

#define TEXT(literal) {(const uint8_t *)literal, sizeof literal - 1}

typedef struct {
    const uint8_t *start;
    size_t bytes;
} field;

static const field label = TEXT("pqoffline online/offline v1");

size_t pqo_oo_header_bytes(unsigned logn) {
    pqo_falcon_format certificate = {0};
    pqo_falcon_get_format(&certificate, logn, PQO_FALCON_PADDED);
    return pqo_falcon_public_key_bytes(logn) + certificate.max_bytes;
}

void pqo_oo_get_id(uint8_t id[PQO_OO_ID_BYTES], unsigned logn, const uint8_t *encoded) {
    static const field names[2][2] = {
        {TEXT("falcon-padded-512"), TEXT("lazy-falcon-512")},
        {TEXT("falcon-padded-1024"), TEXT("lazy-falcon-1024")},
    };
    const field fields[] = {label,
                            names[logn - 9][0],
                            names[logn - 9][1],
                            {encoded, pqo_falcon_public_key_bytes(logn)}};
    pqo_shake256 state;
    pqo_shake256_init(&state);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const uint8_t length[4] = {0, 0, (uint8_t)(fields[i].bytes >> 8), (uint8_t)fields[i].bytes};
        pqo_shake256_absorb(&state, length, sizeof length);
        pqo_shake256_absorb(&state, fields[i].start, fields[i].bytes);
    }
    pqo_shake256_finish(&state);
    pqo_shake256_squeeze(id, PQO_OO_ID_BYTES, &state);
}

/* What a certificate signs, after its nonce. */
static void hash_statement(pqo_shake256 *hashed, const uint8_t *nonce, const uint8_t *id,
                           const uint8_t *short_term, size_t key_bytes) {
    pqo_shake256_init(hashed);
    pqo_shake256_absorb(hashed, nonce, PQO_FALCON_NONCE_BYTES);
    pqo_shake256_absorb(hashed, label.start, label.bytes);
    pqo_shake256_absorb(hashed, id, PQO_OO_ID_BYTES);
    pqo_shake256_absorb(hashed, short_term, key_bytes);
}

int pqo_oo_certify(uint8_t *header, const pqo_falcon_public_key *short_term,
                   const pqo_falcon_signer *long_term, const uint8_t id[PQO_OO_ID_BYTES],
                   const uint8_t nonce[PQO_FALCON_NONCE_BYTES], const uint8_t *seed,
                   size_t seed_bytes, pqo_falcon_sign_workspace *workspace) {
    pqo_falcon_format format;
    if (pqo_falcon_get_format(&format, short_term->logn, PQO_FALCON_PADDED) != PQO_OK) {
        return PQO_BAD_ARGUMENT;
    }
    const size_t key_bytes = pqo_falcon_public_key_bytes(format.logn);
    pqo_shake256 hashed;
    pqo_falcon_encode_public(header, short_term);
    hash_statement(&hashed, nonce, id, header, key_bytes);
    int result = pqo_falcon_sign(header + key_bytes, &format, long_term, nonce, &hashed, seed,
                                 seed_bytes, PQO_DRAWS_EVERYDAY, workspace);
    return result < 0 ? result : (int)key_bytes + result;
}

int pqo_oo_decode_public(pqo_oo_public_key *key, unsigned logn, const uint8_t *encoded,
                         size_t bytes) {
    int status = pqo_falcon_decode_public(&key->long_term, logn, encoded, bytes);
    if (status == PQO_OK) {
        pqo_oo_get_id(key->id, logn, encoded);
    }
    return status;
}

int pqo_oo_verify(const pqo_oo_public_key *key, const uint8_t *signature, size_t bytes,
                  const uint8_t *message, size_t message_bytes,
                  pqo_oo_verify_workspace *workspace) {
    const unsigned logn = key->long_term.logn;
    pqo_falcon_format padded, lazy;
    if (pqo_falcon_get_format(&padded, logn, PQO_FALCON_PADDED) != PQO_OK ||
        pqo_falcon_get_format(&lazy, logn, PQO_FALCON_LAZY) != PQO_OK) {
        return PQO_BAD_ARGUMENT;
    }
    const size_t key_bytes = pqo_falcon_public_key_bytes(logn);
    const size_t header_bytes = key_bytes + padded.max_bytes;
    if (bytes < header_bytes + PQO_FALCON_HEAD_BYTES) {
        return PQO_BAD_LENGTH;
    }
    const uint8_t *certificate = signature + key_bytes, *rest = signature + header_bytes;

    pqo_shake256 hashed;
    hash_statement(&hashed, certificate + 1, key->id, signature, key_bytes);
    int status = pqo_falcon_verify(&padded, &key->long_term, certificate, padded.max_bytes, &hashed,
                                   &workspace->falcon);
    if (status == PQO_OK) {
        status = pqo_falcon_decode_public(&workspace->short_term, logn, signature, key_bytes);
    }
    if (status != PQO_OK) {
        return status;
    }
    pqo_shake256_init(&hashed);
    pqo_shake256_absorb(&hashed, rest + 1, PQO_FALCON_NONCE_BYTES);
    pqo_shake256_absorb(&hashed, key->id, PQO_OO_ID_BYTES);
    pqo_shake256_absorb(&hashed, message, message_bytes);
    return pqo_falcon_verify(&lazy, &workspace->short_term, rest, bytes - header_bytes, &hashed,
                             &workspace->falcon);
}
