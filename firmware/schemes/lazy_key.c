#include "lazy_key.h"

#define MAX_ATTEMPTS 1000

void lazy_key_prepare(lazy_key *lazy, const pqo_falcon_private_key *private_key) {
    pqo_falcon_derive_public(&lazy->public_key, private_key);
    lazy_prepare(&lazy->basis, private_key);
    key.ready = 0;
    key.remaining = BUDGET;
}

int lazy_key_draw(pqo_lazy_token *token, const lazy_key *lazy, job *work) {
    uint8_t seed[PQO_LAZY_SEED_BYTES];
    pqo_shake256_squeeze(seed, sizeof seed, &work->random);
    const int status = pqo_lazy_presign(token, &lazy->public_key, SIGMA, seed);
    pqo_wipe(seed, sizeof seed);
    return status;
}

int lazy_key_precompute(lazy_key *lazy, job *work) {
    if (key.remaining == 0) {
        return KEY_EXHAUSTED;
    }
    if (key.ready == key.remaining || key.ready == MAX_TOKENS) {
        return NO_ROOM;
    }
    const int status = lazy_key_draw(&lazy->tokens[key.ready], lazy, work);
    key.ready += status == PQO_OK;
    return status;
}

int lazy_key_sign(uint8_t *signature, lazy_key *lazy, const uint8_t *prefix, size_t prefix_bytes,
                  job *work, lazy_workspace *workspace) {
    LAZY_USES_REALS();
    const pqo_falcon_format format = signature_format();
    int result = PQO_OVER_NORM;
    for (int attempt = 0; result < 0 && attempt < MAX_ATTEMPTS; attempt++) {
        if (key.ready == 0 && (result = lazy_key_precompute(lazy, work)) < 0) {
            return result;
        }
        pqo_lazy_token *token = &lazy->tokens[--key.ready];
        pqo_shake256 hashed;
        hash_message(&hashed, token->nonce, prefix, prefix_bytes);
        pqo_shake256_absorb(&hashed, work->input, work->input_bytes);
        result = lazy_sign(signature, &format, &lazy->basis, token, &hashed, workspace);
    }
    /* There are never more tokens than signatures left, so a ready token implies a budget. */
    key.remaining -= result >= 0;
    return result;
}
