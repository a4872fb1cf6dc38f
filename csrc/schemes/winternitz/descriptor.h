/* The descriptors of LM-OTS, LMS and HSS. A private key is SEED and I, and for LM-OTS also q. */
#ifndef PQO_WINTERNITZ_DESCRIPTOR_H
#define PQO_WINTERNITZ_DESCRIPTOR_H

#include "common/bytes.h"
#include "common/secret.h"
#include "pqoffline/hss.h"
#include "pqoffline/sizes.h"
#include "schemes/entries.h"
#include "schemes/winternitz/layout.h"

/* In the order of their type codes. */
enum { PQO_HASH_SHA256, PQO_HASH_SHA256_192, PQO_HASH_SHAKE256, PQO_HASH_SHAKE256_192 };

#ifndef PQO_OPTION_HASH
#define PQO_OPTION_HASH PQO_HASH_SHA256
#endif
#ifndef PQO_OPTION_LEVELS
#define PQO_OPTION_LEVELS 2
#endif
#ifndef PQO_OPTION_W
#define PQO_OPTION_W 4
#endif
#ifndef PQO_OPTION_SPACING
#define PQO_OPTION_SPACING PQO_OPTION_W
#endif
#ifndef PQO_OPTION_HEIGHT
#define PQO_OPTION_HEIGHT 5
#endif

#define LMS_PUBLIC_BYTES(n) (24u + (n))
#define LMS_PRIVATE_BYTES(n, is_tree) ((n) + PQO_LMS_ID_BYTES + ((is_tree) ? 0u : 4u))

typedef struct {
    uint64_t bottom;    /* the number of its bottom tree */
    uint32_t has_trees; /* below the top one */
    uint32_t memory[];  /* an lms_signer for each level, and then their signed keys */
} hss_signer;

/* It needs no tree, so the signer may move on before it is used. */
typedef struct {
    uint64_t position;
    pqo_lmots_leaf leaf;
    uint8_t bytes[]; /* the signature less its last one-time signature, and the leaf's coupon */
} hss_token;

static inline lms_signer *hss_tree(const hss_set *set, hss_signer *s, unsigned level) {
    const size_t each = sizeof(lms_signer) + ((size_t)2 * set->tree.n << set->height);
    return (lms_signer *)(s->memory + level * (each / sizeof *s->memory));
}

static inline uint8_t *hss_signed_keys(const hss_set *set, hss_signer *s) {
    return (uint8_t *)hss_tree(set, s, set->levels);
}

/* The levels may have more bits between them than a position has. */
static inline uint64_t hss_shift(uint64_t number, unsigned bits) {
    return bits < 64 ? number >> bits : 0;
}

static inline uint32_t hss_leaf(const hss_set *set, uint64_t number) {
    return (uint32_t)number & ((1u << set->height) - 1);
}

/* Returns where the top tree's key goes, if the public key is wanted. */
static inline uint8_t *hss_start(const hss_set *set, hss_signer *s, uint8_t *public_key) {
    s->has_trees = 0;
    pqo_store_big32(hss_signed_keys(set, s), set->levels - 1);
    if (public_key == NULL) {
        return NULL;
    }
    pqo_store_big32(public_key, set->levels);
    return public_key + 4;
}

static const pqo_tokens hss_no_tokens = {pqo_take_no_token, NULL};

#define ENTRY(name) name
#define LMOTS(name) pqo_lmots_##name
#define LMS(name) pqo_lms_##name
#define HASH pqo_sha256
#define INTO_HASH pqo_into_sha256
#include "schemes/winternitz/entries.h"

#define ENTRY(name) name##_shake
#define LMOTS(name) pqo_lmots_shake_##name
#define LMS(name) pqo_lms_shake_##name
#define HASH pqo_shake256
#define INTO_HASH pqo_into_shake256
#include "schemes/winternitz/entries.h"

static inline int lms_load_public(const void *set, void *verifier, const uint8_t *public_key,
                                  size_t bytes) {
    const lms_set *p = set;
    return pqo_copy_public_key(verifier, public_key, bytes, LMS_PUBLIC_BYTES(p->n));
}

static inline int hss_load_public(const void *set, void *verifier, const uint8_t *public_key,
                                  size_t bytes) {
    const hss_set *p = set;
    return pqo_copy_public_key(verifier, public_key, bytes, 4 + LMS_PUBLIC_BYTES(p->tree.n));
}

static inline void hss_into_verifier(void *state, const uint8_t *piece, size_t bytes) {
    pqo_hss_verify_update(state, piece, bytes);
}

/* The row fixes only the length of the key. The key and the signature give all else. */
static inline int hss_verify(const void *set, const void *verifier, const uint8_t *signature,
                             size_t bytes, const pqo_message *message, void *workspace) {
    (void)workspace;
    const size_t key_bytes = 4 + LMS_PUBLIC_BYTES(((const hss_set *)set)->tree.n);
    pqo_hss_verifier state;
    int status = pqo_hss_verify_start(&state, verifier, key_bytes, signature, bytes);
    if (status == PQO_OK) {
        status = pqo_read_message(message, hss_into_verifier, &state);
    }
    return status < 0 ? status : pqo_hss_verify_finish(&state);
}

/* RFC 8554, tables 1 and 2, and RFC 9858. A height of 0 is LM-OTS alone. */
#define LMS_N(hash) ((hash) & 1 ? 24u : 32u)
#define LMS_ENTRY(hash, name) ((hash) >= PQO_HASH_SHAKE256 ? name##_shake : name)
#define LMS_STREAM(hash, height)                                                                   \
    ((height) == 0                 ? NULL                                                          \
     : (hash) >= PQO_HASH_SHAKE256 ? &pqo_stream_lms_shake256                                      \
                                   : &pqo_stream_lms_sha256)
#define LMS_CHAINS(hash, w) PQO_LMS_CHAINS(LMS_N(hash), w)
#define LMS_SIGNATURE_BYTES(hash, w, height) PQO_LMS_SIGNATURE_BYTES(LMS_N(hash), w, height)
#define LMS_COUPON_BYTES(hash, w, spacing) PQO_LMS_TOKEN_BYTES(LMS_N(hash), w, spacing)
#define LMS_SIGNER_BYTES(hash, height)                                                             \
    (sizeof(lms_signer) + ((height) ? UINT64_C(2) * LMS_N(hash) << (height) : 0))
#define LMS_SET(hash, w, height, spacing)                                                          \
    {4 * (hash) + ((w) == 8   ? 4                                                                  \
                   : (w) == 4 ? 3                                                                  \
                              : (w)),                                                              \
     (height) ? 5 * (hash) + 4 + (height) / 5 : 0, LMS_N(hash), spacing,                           \
     LMS_SIGNATURE_BYTES(hash, w, height)}
#define LMS_SHARED(hash, height)                                                                   \
    .category = (hash) & 1 ? 3 : 5,                                                                \
    .flags =                                                                                       \
        PQO_VERIFIER_IS_ENCODED | PQO_TOKEN_HAS_POSITION | ((height) > 5 ? PQO_SLOW_SIGNER : 0),   \
    .private_key_bytes = LMS_PRIVATE_BYTES(LMS_N(hash), height), .tokens_per_100_signatures = 100, \
    .random = {.keygen = LMS_N(hash) + PQO_LMS_ID_BYTES, .sign = LMS_N(hash)}

#define LMS_ROW(label, hash, w, height, spacing)                                                   \
    {.name = label,                                                                                \
     .set = &(const lms_set)LMS_SET(hash, w, height, spacing),                                     \
     .keygen_hashes = LMS_CHAINS(hash, w) << (w) << (height),                                      \
     LMS_SHARED(hash, height),                                                                     \
     .budget = 1u << (height),                                                                     \
     .public_key_bytes = LMS_PUBLIC_BYTES(LMS_N(hash)),                                            \
     .max_signature_bytes = LMS_SIGNATURE_BYTES(hash, w, height),                                  \
     .signer_bytes = LMS_SIGNER_BYTES(hash, height),                                               \
     .verifier_bytes = LMS_PUBLIC_BYTES(LMS_N(hash)),                                              \
     .token_bytes = LMS_COUPON_BYTES(hash, w, spacing),                                            \
     .keygen = LMS_ENTRY(hash, lms_keygen),                                                        \
     .load_private = LMS_ENTRY(hash, lms_load_private),                                            \
     .load_public = lms_load_public,                                                               \
     .precompute = LMS_ENTRY(hash, lms_precompute),                                                \
     .sign = LMS_ENTRY(hash, lms_sign),                                                            \
     .verify = LMS_ENTRY(hash, lms_verify),                                                        \
     .keygen_with_token = (height) ? NULL : LMS_ENTRY(hash, lms_keygen_with_token),                \
     .stream_fast = LMS_STREAM(hash, height),                                                      \
     .stream_small = LMS_STREAM(hash, height)}

#define HSS_SIGNED_KEYS_BYTES(hash, w, height, levels)                                             \
    PQO_HSS_SIGNED_KEYS_BYTES(LMS_N(hash), w, height, levels)
#define HSS_SIGNATURE_BYTES(hash, w, height, levels)                                               \
    PQO_HSS_SIGNATURE_BYTES(LMS_N(hash), w, height, levels)
#define HSS_TOKEN_BYTES(hash, w, height, levels, spacing)                                          \
    ((uint32_t)sizeof(hss_token) + HSS_SIGNATURE_BYTES(hash, w, height, levels) +                  \
     LMS_COUPON_BYTES(hash, w, spacing))

#define HSS_ROW(label, hash, w, height, levels, spacing)                                           \
    {.name = label,                                                                                \
     .set = &(const hss_set){LMS_SET(hash, w, height, spacing), levels, height,                    \
                             HSS_TOKEN_BYTES(hash, w, height, levels, spacing),                    \
                             HSS_SIGNED_KEYS_BYTES(hash, w, height, levels)},                      \
     .keygen_hashes = LMS_CHAINS(hash, w) << (w) << (height),                                      \
     LMS_SHARED(hash, height),                                                                     \
     .budget = UINT64_C(1) << ((levels) * (height) < 60 ? (levels) * (height) : 60),               \
     .public_key_bytes = 4 + LMS_PUBLIC_BYTES(LMS_N(hash)),                                        \
     .max_signature_bytes = HSS_SIGNATURE_BYTES(hash, w, height, levels),                          \
     .signer_bytes = sizeof(hss_signer) + (levels) * LMS_SIGNER_BYTES(hash, height) +              \
                     HSS_SIGNED_KEYS_BYTES(hash, w, height, levels),                               \
     .verifier_bytes = 4 + LMS_PUBLIC_BYTES(LMS_N(hash)),                                          \
     .token_bytes = HSS_TOKEN_BYTES(hash, w, height, levels, spacing),                             \
     .keygen = LMS_ENTRY(hash, hss_keygen),                                                        \
     .load_private = LMS_ENTRY(hash, hss_load_private),                                            \
     .load_public = hss_load_public,                                                               \
     .precompute = LMS_ENTRY(hash, hss_precompute),                                                \
     .sign = LMS_ENTRY(hash, hss_sign),                                                            \
     .verify = hss_verify,                                                                         \
     .stream_fast = &pqo_stream_hss,                                                               \
     .stream_small = &pqo_stream_hss}

static const pqo_scheme pqo_winternitz_schemes[] = {
    LMS_ROW("winternitz", PQO_OPTION_HASH, PQO_OPTION_W, 0, PQO_OPTION_SPACING),
    LMS_ROW("lms:height=5", PQO_OPTION_HASH, PQO_OPTION_W, PQO_OPTION_HEIGHT, PQO_OPTION_SPACING),
    HSS_ROW("hss", PQO_OPTION_HASH, PQO_OPTION_W, PQO_OPTION_HEIGHT, PQO_OPTION_LEVELS,
            PQO_OPTION_SPACING),
    /* The other hashes, with values of w that make a tree quick to build. */
    LMS_ROW("lms:hash=sha256-192,height=5,w=1", PQO_HASH_SHA256_192, 1, 5, 1),
    LMS_ROW("lms:hash=shake256,height=5,w=2", PQO_HASH_SHAKE256, 2, 5, 2),
    HSS_ROW("hss:hash=shake256-192,levels=3,w=2", PQO_HASH_SHAKE256_192, 2, 5, 3, 2),
    /* The other lengths of chain. */
    LMS_ROW("winternitz:w=1", PQO_HASH_SHA256, 1, 0, 1),
    LMS_ROW("winternitz:w=8,spacing=16", PQO_HASH_SHA256, 8, 0, 16),
    LMS_ROW("lms:height=5,w=2", PQO_HASH_SHA256, 2, 5, 2),
};

#endif
