/* The descriptors of Lazy Falcon: a research scheme, whose keys may make only a few signatures. */
#ifndef PQO_LAZY_FALCON_DESCRIPTOR_H
#define PQO_LAZY_FALCON_DESCRIPTOR_H

#include "schemes/falcon/descriptor.h"
#include "schemes/lazy_falcon/online.h"

#ifndef PQO_OPTION_BUDGET
#define PQO_OPTION_BUDGET 4
#endif
#ifndef PQO_OPTION_SIGMA
#define PQO_OPTION_SIGMA 215
#endif

/* In the sampler's units. Adding 2^52 rounds to the nearest, with ties to even, as the host does.
 */
static const uint32_t lazy_sigma =
    (uint32_t)((double)(PQO_OPTION_SIGMA * PQO_LAZY_SIGMA_UNIT + 0x1p52) - 0x1p52);

#define LAZY_MAX_ATTEMPTS 1000

/* Without doubles the round-off is in exact integers, under `fixed` too. */
#define LAZY_BY_FFT                                                                                \
    (PQO_OPTION_ARITHMETIC == PQO_ARITHMETIC_NATIVE ||                                             \
     PQO_OPTION_ARITHMETIC == PQO_ARITHMETIC_EMULATED)
#if PQO_OPTION_ARITHMETIC == PQO_ARITHMETIC_NATIVE && defined(PQO_TARGET_HAS_DOUBLES)
#define LAZY_DOUBLES (&pqo_arithmetic_native)
#else
#define LAZY_DOUBLES (&pqo_arithmetic_emulated)
#endif

#if LAZY_BY_FFT
typedef pqo_lazy_fft_basis lazy_basis;
typedef pqo_lazy_fft_workspace lazy_workspace;
#define lazy_prepare_basis(basis, private_key)                                                     \
    pqo_lazy_prepare_fft(basis, private_key, LAZY_DOUBLES)
#define lazy_round_off pqo_lazy_round_off_fft
#define lazy_attempt pqo_lazy_sign_fft
#define LAZY_USES_REALS() FALCON_LINK(LAZY_DOUBLES)
#else
typedef pqo_falcon_basis lazy_basis;
typedef pqo_lazy_workspace lazy_workspace;
#define lazy_prepare_basis pqo_lazy_prepare
#define lazy_round_off pqo_lazy_round_off
#define lazy_attempt pqo_lazy_sign
#define LAZY_USES_REALS() ((void)0)
#endif

/* It starts as a falcon_signer does. */
typedef struct {
    pqo_falcon_private_key basis;
    _Alignas(PQO_ALIGNMENT) lazy_basis prepared;
    _Alignas(PQO_ALIGNMENT) pqo_falcon_public_key public_key;
} lazy_signer;

PQO_GENERIC int lazy_prepare(lazy_signer *s, uint8_t *public_key) {
    pqo_falcon_derive_public(&s->public_key, &s->basis);
    lazy_prepare_basis(&s->prepared, &s->basis);
    if (public_key != NULL) {
        pqo_falcon_encode_public(public_key, &s->public_key);
    }
    return PQO_OK;
}

PQO_GENERIC int lazy_keygen(const void *set, void *signer, uint8_t *public_key,
                            uint8_t *private_key, const pqo_random *random, void *workspace) {
    falcon_generate(signer, private_key, set, random, workspace);
    return lazy_prepare(signer, public_key);
}

PQO_GENERIC int lazy_load_private(const void *set, void *signer, uint8_t *public_key,
                                  const uint8_t *private_key, size_t bytes, void *workspace) {
    const int status = pqo_falcon_decode_private(signer, ((const falcon_set *)set)->logn,
                                                 private_key, bytes, workspace);
    return status < 0 ? status : lazy_prepare(signer, public_key);
}

PQO_GENERIC int lazy_precompute(const void *set, void *token, void *signer, uint64_t position,
                                const pqo_random *random, void *workspace) {
    (void)set, (void)position, (void)workspace;
    uint8_t seed[PQO_LAZY_SEED_BYTES];
    random->draw(random, seed, sizeof seed);
    const int status =
        pqo_lazy_presign(token, &((lazy_signer *)signer)->public_key, lazy_sigma, seed);
    pqo_wipe(seed, sizeof seed);
    return status;
}

/* Each token has its own nonce, which is hashed first, so each attempt reads the message. */
PQO_GENERIC int lazy_sign(const void *set, uint8_t *signature, void *signer, uint64_t position,
                          const pqo_tokens *tokens, const pqo_message *message,
                          const pqo_random *random, void *workspace) {
    LAZY_USES_REALS();
    const pqo_falcon_format format = falcon_format(set);
    int result = PQO_OVER_NORM;
    for (int attempt = 0; result < 0 && attempt < LAZY_MAX_ATTEMPTS; attempt++) {
        pqo_lazy_token *token = tokens->take(tokens);
        if (token == NULL) {
            token = tokens->spare;
            if ((result = lazy_precompute(set, token, signer, position, random, NULL)) < 0) {
                break;
            }
        }
        pqo_shake256 hashed;
        if ((result = falcon_hash(&hashed, token->nonce, message)) < 0) {
            pqo_wipe(token, sizeof *token);
            break;
        }
        result = lazy_attempt(signature, &format, &((lazy_signer *)signer)->prepared, token,
                              &hashed, workspace);
    }
    return result;
}

#define LAZY_ROW(label, logn, signature_bytes)                                                     \
    {FALCON_KEYS(label, logn, PQO_FALCON_LAZY, NULL, signature_bytes),                             \
     FALCON_PREPARED_KEYS,                                                                         \
     .flags = PQO_REREADS_MESSAGE | PQO_VARIABLE_LENGTH,                                           \
     .budget = PQO_OPTION_BUDGET,                                                                  \
     .signer_bytes = sizeof(lazy_signer),                                                          \
     .signer_used = {.precompute = sizeof(pqo_falcon_public_key),                                  \
                     .sign = sizeof(pqo_falcon_public_key) + sizeof(lazy_basis)},                  \
     .token_bytes = sizeof(pqo_lazy_token),                                                        \
     .tokens_per_100_signatures = 100,                                                             \
     .stored_tokens = (logn) == 10 && LAZY_BY_FFT ? 2 : 4,                                         \
     .workspace.sign = sizeof(lazy_workspace),                                                     \
     .random.precompute = PQO_LAZY_SEED_BYTES,                                                     \
     .random.sign = PQO_LAZY_SEED_BYTES,                                                           \
     .keygen = lazy_keygen,                                                                        \
     .load_private = lazy_load_private,                                                            \
     .precompute = lazy_precompute,                                                                \
     .sign = lazy_sign}

static const pqo_scheme pqo_lazy_falcon_schemes[] = {
    LAZY_ROW("lazy-falcon-512", 9, 752),
    LAZY_ROW("lazy-falcon-1024", 10, 1462),
};

#endif
