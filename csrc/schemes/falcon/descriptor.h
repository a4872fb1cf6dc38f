/* The descriptors of Falcon, and the entries that Lazy Falcon shares. */
#ifndef PQO_FALCON_DESCRIPTOR_H
#define PQO_FALCON_DESCRIPTOR_H

#include "arch/target.h"
#include "common/secret.h"
#include "pqoffline/falcon_small.h"
#include "schemes/entries.h"
#include "schemes/falcon/signature.h"

#define PQO_ARITHMETIC_INTEGER 0
#define PQO_ARITHMETIC_NATIVE 1
#define PQO_ARITHMETIC_EMULATED 2
#define PQO_ARITHMETIC_FIXED 3
#ifndef PQO_OPTION_ARITHMETIC
#define PQO_OPTION_ARITHMETIC PQO_ARITHMETIC_INTEGER
#endif

/* Falcon has no integer form. Where it certifies keys that have, it may be given its own choice. */
#if PQO_OPTION_ARITHMETIC == PQO_ARITHMETIC_INTEGER && defined(PQO_OPTION_LONG_ARITHMETIC)
#define FALCON_OPTION PQO_OPTION_LONG_ARITHMETIC
#else
#define FALCON_OPTION PQO_OPTION_ARITHMETIC
#endif

/* Unless told otherwise it uses the CPU's doubles, and fixed point where there are none. */
#if FALCON_OPTION == PQO_ARITHMETIC_EMULATED
#define FALCON_CHOSEN(prefix) (&prefix##_emulated)
#elif FALCON_OPTION == PQO_ARITHMETIC_FIXED || !defined(PQO_TARGET_HAS_DOUBLES)
#define FALCON_CHOSEN(prefix) (&prefix##_fixed)
#define FALCON_SMALL_BYTES PQO_FALCON_SMALL_FIXED_BYTES
#else
#define FALCON_CHOSEN(prefix) (&prefix##_native)
#endif
#ifndef FALCON_SMALL_BYTES
#define FALCON_SMALL_BYTES PQO_FALCON_SMALL_DOUBLES_BYTES
#endif

#define FALCON_OF_SET(prefix, set)                                                                 \
    (((const falcon_set *)(set))->arithmetic != NULL ? ((const falcon_set *)(set))->arithmetic     \
                                                     : (const void *)FALCON_CHOSEN(prefix))
#define FALCON_REALS(set) FALCON_OF_SET(pqo_arithmetic, set)
#define FALCON_SMALL_REALS(set) FALCON_OF_SET(pqo_small, set)

/* A prepared key reaches its arithmetic through a pointer. This links it with the caller. */
#define FALCON_LINK(arithmetic) __asm__ volatile("" : : "r"(arithmetic))

#define FALCON_SEED_BYTES 48

typedef struct {
    uint8_t logn, variant;
    /* A pqo_arithmetic, or in a small row a pqo_small_arithmetic. NULL is the build's option. */
    const void *arithmetic;
} falcon_set;

/* Keys are made and checked in `basis` alone, so their workspace may lie over the rest. */
typedef struct {
    pqo_falcon_private_key basis;
    _Alignas(PQO_ALIGNMENT) pqo_falcon_signer prepared;
} falcon_signer;

typedef struct {
    uint8_t nonce[PQO_FALCON_NONCE_BYTES], seed[FALCON_SEED_BYTES];
} falcon_randomness;

PQO_GENERIC pqo_falcon_format falcon_format(const falcon_set *set) {
    pqo_falcon_format format;
    pqo_falcon_get_format(&format, set->logn, set->variant);
    return format;
}

PQO_GENERIC int falcon_hash(pqo_shake256 *hashed, const uint8_t *nonce,
                            const pqo_message *message) {
    pqo_shake256_init(hashed);
    pqo_shake256_absorb(hashed, nonce, PQO_FALCON_NONCE_BYTES);
    return pqo_read_message(message, pqo_into_shake256, hashed);
}

PQO_GENERIC int falcon_start(falcon_randomness *drawn, pqo_shake256 *hashed,
                             const pqo_message *message, const pqo_random *random) {
    random->draw(random, (uint8_t *)drawn, sizeof *drawn);
    PQO_DECLASSIFY(drawn->nonce, sizeof drawn->nonce); /* it goes into the signature */
    return falcon_hash(hashed, drawn->nonce, message);
}

PQO_GENERIC void falcon_generate(pqo_falcon_private_key *basis, uint8_t *private_key,
                                 const falcon_set *set, const pqo_random *random, void *workspace) {
    uint8_t seed[FALCON_SEED_BYTES];
    random->draw(random, seed, sizeof seed);
    pqo_falcon_generate(basis, set->logn, seed, sizeof seed, PQO_DRAWS_EVERYDAY, workspace);
    pqo_wipe(seed, sizeof seed);
    if (private_key != NULL) {
        pqo_falcon_encode_private(private_key, basis);
    }
}

PQO_GENERIC int falcon_prepare(const void *set, falcon_signer *s, uint8_t *public_key,
                               void *workspace) {
    if (public_key != NULL) {
        pqo_falcon_derive_public(workspace, &s->basis);
        pqo_falcon_encode_public(public_key, workspace);
    }
    pqo_falcon_prepare(&s->prepared, &s->basis, FALCON_REALS(set));
    return PQO_OK;
}

PQO_GENERIC int falcon_keygen(const void *set, void *signer, uint8_t *public_key,
                              uint8_t *private_key, const pqo_random *random, void *workspace) {
    falcon_generate(signer, private_key, set, random, workspace);
    return falcon_prepare(set, signer, public_key, workspace);
}

PQO_GENERIC int falcon_load_private(const void *set, void *signer, uint8_t *public_key,
                                    const uint8_t *private_key, size_t bytes, void *workspace) {
    const int status = pqo_falcon_decode_private(signer, ((const falcon_set *)set)->logn,
                                                 private_key, bytes, workspace);
    return status < 0 ? status : falcon_prepare(set, signer, public_key, workspace);
}

PQO_GENERIC int falcon_load_public(const void *set, void *verifier, const uint8_t *public_key,
                                   size_t bytes) {
    return pqo_falcon_decode_public(verifier, ((const falcon_set *)set)->logn, public_key, bytes);
}

PQO_GENERIC int falcon_sign(const void *set, uint8_t *signature, void *signer, uint64_t position,
                            const pqo_tokens *tokens, const pqo_message *message,
                            const pqo_random *random, void *workspace) {
    (void)position, (void)tokens;
    FALCON_LINK(FALCON_REALS(set));
    const pqo_falcon_format format = falcon_format(set);
    falcon_randomness drawn;
    pqo_shake256 hashed;
    int result = falcon_start(&drawn, &hashed, message, random);
    if (result == PQO_OK) {
        result =
            pqo_falcon_sign(signature, &format, &((falcon_signer *)signer)->prepared, drawn.nonce,
                            &hashed, drawn.seed, sizeof drawn.seed, PQO_DRAWS_EVERYDAY, workspace);
    }
    pqo_wipe(&drawn, sizeof drawn);
    return result;
}

PQO_GENERIC int falcon_verify(const void *set, const void *verifier, const uint8_t *signature,
                              size_t bytes, const pqo_message *message, void *workspace) {
    if (bytes < PQO_FALCON_HEAD_BYTES) {
        return PQO_BAD_LENGTH;
    }
    const pqo_falcon_format format = falcon_format(set);
    pqo_shake256 hashed;
    const int status = falcon_hash(&hashed, signature + 1, message);
    return status < 0 ? status
                      : pqo_falcon_verify(&format, verifier, signature, bytes, &hashed, workspace);
}

#include "schemes/falcon/small_entries.h"

#define FALCON_PRIVATE_BYTES(logn) ((logn) == 9 ? 1281 : 2305)

/* What the rows of every scheme with Falcon's keys have. */
#define FALCON_KEYS(label, logn, variant, arithmetic, signature_bytes)                             \
    .name = label, .set = &(const falcon_set){logn, variant, arithmetic},                          \
    .public_key_bytes = 1 + (14 << (logn)) / 8, .private_key_bytes = FALCON_PRIVATE_BYTES(logn),   \
    .max_signature_bytes = signature_bytes, .verifier_bytes = sizeof(pqo_falcon_public_key),       \
    .workspace.verify = sizeof(pqo_falcon_verify_workspace), .random.keygen = FALCON_SEED_BYTES,   \
    .stack_bytes = (logn) == 9 ? 8192 : 12288, .defines = "PQO_MAX_LOGN=" #logn,                   \
    .load_public = falcon_load_public, .verify = falcon_verify

/* And those whose signer starts as a falcon_signer does. */
#define FALCON_PREPARED_KEYS                                                                       \
    .workspace.keygen = sizeof(pqo_falcon_keygen_workspace),                                       \
    .workspace.load = sizeof(pqo_falcon_keygen_workspace),                                         \
    .overlay = {.keygen = offsetof(falcon_signer, prepared),                                       \
                .load = offsetof(falcon_signer, prepared)}

#define FALCON_IN_EACH_PROFILE(label, reals, own_flags, logn, variant, signature_bytes, stream)    \
    FALCON_KEYS(label, logn, variant, reals, signature_bytes),                                     \
        .flags = ((variant) == PQO_FALCON_PADDED ? 0 : PQO_VARIABLE_LENGTH) | (own_flags),         \
        .category = (logn) == 9 ? 1 : 5, .random.sign = sizeof(falcon_randomness),                 \
                                         .stream_fast = stream, .stream_small = stream

#define FALCON_ROW(label, is_fixed, ...)                                                           \
    {FALCON_IN_EACH_PROFILE(label, (is_fixed) ? &pqo_arithmetic_fixed : NULL, 0, __VA_ARGS__),     \
     FALCON_PREPARED_KEYS,                                                                         \
     .signer_bytes = sizeof(falcon_signer),                                                        \
     .signer_used.sign = sizeof(pqo_falcon_signer),                                                \
     .workspace.sign = sizeof(pqo_falcon_sign_workspace),                                          \
     .keygen = falcon_keygen,                                                                      \
     .load_private = falcon_load_private,                                                          \
     .sign = falcon_sign}

#define FALCON_SMALL_ROW_OF(label, is_fixed, logn, ...)                                            \
    {FALCON_IN_EACH_PROFILE(label, (is_fixed) ? &pqo_small_fixed : NULL, PQO_SIGNER_IS_ENCODED,    \
                            logn, __VA_ARGS__),                                                    \
     .signer_bytes = FALCON_PRIVATE_BYTES(logn),                                                   \
     .workspace.keygen = sizeof(falcon_small_keygen_workspace),                                    \
     .workspace.load = PQO_FALCON_SMALL_FIXED_BYTES,                                               \
     .workspace.sign = (is_fixed) ? PQO_FALCON_SMALL_FIXED_BYTES : FALCON_SMALL_BYTES,             \
     .keygen = falcon_small_keygen,                                                                \
     .load_private = falcon_small_load_private,                                                    \
     .sign = falcon_small_sign}
#define FALCON_SMALL_ROW(...) FALCON_SMALL_ROW_OF(__VA_ARGS__)

/* logn, the variant, the longest signature and the streaming verifier. */
#define FALCON_SET_512 9, PQO_FALCON_COMPRESSED, 752, &pqo_stream_falcon512
#define FALCON_SET_1024 10, PQO_FALCON_COMPRESSED, 1462, NULL
#define FALCON_SET_PADDED_512 9, PQO_FALCON_PADDED, 666, NULL
#define FALCON_SET_PADDED_1024 10, PQO_FALCON_PADDED, 1280, NULL

enum {
    FALCON_PADDED_512 = 2,
    FALCON_PADDED_1024,
    FALCON_SMALL_PADDED_512,
    FALCON_SMALL_PADDED_1024
};

static const pqo_scheme pqo_falcon_schemes[] = {
    FALCON_ROW("falcon-512", 0, FALCON_SET_512),
    FALCON_ROW("falcon-1024", 0, FALCON_SET_1024),
    [FALCON_PADDED_512] = FALCON_ROW("falcon-padded-512", 0, FALCON_SET_PADDED_512),
    [FALCON_PADDED_1024] = FALCON_ROW("falcon-padded-1024", 0, FALCON_SET_PADDED_1024),
    [FALCON_SMALL_PADDED_512] =
        FALCON_SMALL_ROW("falcon-padded-512:profile=small", 0, FALCON_SET_PADDED_512),
    [FALCON_SMALL_PADDED_1024] =
        FALCON_SMALL_ROW("falcon-padded-1024:profile=small", 0, FALCON_SET_PADDED_1024),
    FALCON_SMALL_ROW("falcon-512:profile=small", 0, FALCON_SET_512),
    FALCON_SMALL_ROW("falcon-1024:profile=small", 0, FALCON_SET_1024),
    FALCON_ROW("falcon-512:arithmetic=fixed", 1, FALCON_SET_512),
    FALCON_ROW("falcon-1024:arithmetic=fixed", 1, FALCON_SET_1024),
    FALCON_SMALL_ROW("falcon-512:arithmetic=fixed,profile=small", 1, FALCON_SET_512),
    FALCON_SMALL_ROW("falcon-1024:arithmetic=fixed,profile=small", 1, FALCON_SET_1024),
};

#endif
