/* LM-OTS (RFC 8554, section 4), with the hash function that hash.h chooses. */
#include <string.h>

#include "common/debug.h"
#include "schemes/winternitz/hash.h"

/* Only of parameters, which are public: without CLZ, the compiler's routine for this branches. */
static unsigned bit_length(unsigned x) {
    return 32 - (unsigned)__builtin_clz(x);
}

static unsigned last_step(const pqo_lmots_leaf *leaf) {
    return (1u << leaf->w) - 1;
}

int pqo_lmots_init(pqo_lmots_leaf *leaf, uint32_t type, const uint8_t id[PQO_LMS_ID_BYTES],
                   uint32_t q) {
    if (type - FIRST_OTS_TYPE >= 8) {
        return PQO_BAD_HEADER;
    }
    /* Appendix B. */
    const unsigned log_w = (type - 1) & 3, w = 1u << log_w, n = type < FIRST_OTS_TYPE + 4 ? 32 : 24;
    const unsigned digits = 8 * n >> log_w;
    const unsigned checksum_digits = (bit_length((digits << w) - digits) + w - 1) >> log_w;
    *leaf =
        (pqo_lmots_leaf){type, n, w, digits + checksum_digits, 16 - checksum_digits * w, {0}, q};
    memcpy(leaf->id, id, PQO_LMS_ID_BYTES);
    return PQO_OK;
}

/* Where a coupon has the last value that it keeps of a chain, up to a step. */
static size_t checkpoint(const pqo_lmots_leaf *leaf, unsigned spacing, unsigned chain,
                         unsigned step) {
    PQO_ASSERT(spacing > 0 && spacing <= 1u << leaf->w && (spacing & (spacing - 1)) == 0);
    PQO_ASSERT(chain <= leaf->chains && step <= last_step(leaf));
    return 4 + leaf->n * (((chain << leaf->w) + step) >> (bit_length(spacing) - 1));
}

#ifndef PQO_LMS_SHAKE /* sizes do not depend on the hash function */
size_t pqo_lmots_signature_bytes(const pqo_lmots_leaf *leaf) {
    return 4 + leaf->n * (1 + leaf->chains);
}

size_t pqo_lmots_coupon_bytes(const pqo_lmots_leaf *leaf, unsigned spacing) {
    return checkpoint(leaf, spacing, leaf->chains, 0);
}
#endif

void pqo_lms_start_hash(hash_state *state, const uint8_t *id, uint32_t number, uint8_t domain) {
    uint8_t rest[6] = {[4] = domain, domain};
    pqo_store_big32(rest, number);
    hash_init(state);
    hash_update(state, id, PQO_LMS_ID_BYTES);
    hash_update(state, rest, sizeof rest);
}

static void prepare(pqo_chain group[GROUP], const pqo_lmots_leaf *leaf) {
    *group = (pqo_chain){{0}};
    memcpy(group->block, leaf->id, PQO_LMS_ID_BYTES);
    pqo_store_big32(group->block + PQO_LMS_ID_BYTES, leaf->q);
    pad_chain(group, leaf->n);
    for (unsigned i = 1; i < GROUP; i++) {
        group[i] = group[0];
    }
}

static uint8_t *value_of(pqo_chain *chain) {
    return chain->block + PQO_CHAIN_VALUE;
}

static void set_chain(pqo_chain *chain, unsigned number, unsigned step, const uint8_t *value,
                      unsigned n) {
    chain->block[PQO_CHAIN_NUMBER] = (uint8_t)(number >> 8);
    chain->block[PQO_CHAIN_NUMBER + 1] = (uint8_t)number;
    chain->block[PQO_CHAIN_STEP] = (uint8_t)step;
    pqo_chain_copy_value(value_of(chain), value, n);
}

/* Chains go in groups, since a CPU may hash several at once. The last may be short. */
static unsigned group_size(unsigned first, unsigned end) {
    return first + (GROUP - 1) < end ? GROUP : GROUP == 2 ? 1 : end - first;
}

/* Algorithm 1, with the private key of appendix A. */
void pqo_lmots_generate(uint8_t *public_key, uint8_t *coupon, const pqo_lmots_leaf *leaf,
                        const uint8_t *seed, unsigned spacing) {
    const unsigned n = leaf->n, last = last_step(leaf);
    pqo_chain group[GROUP];
    hash_state ends;
    prepare(group, leaf);
    pqo_lms_start_hash(&ends, leaf->id, leaf->q, PQO_D_PBLC);
    for (unsigned first = 0; first < leaf->chains; first += GROUP) {
        const unsigned count = group_size(first, leaf->chains);
        for (unsigned i = 0; i < count; i++) {
            set_chain(group + i, first + i, PQO_LMOTS_FROM_SEED, seed, n);
        }
        for (unsigned step = 0; coupon != NULL && step <= last; step += spacing) {
            walk(group, count, n, step == 0 ? 1 : spacing);
            for (unsigned i = 0; i < count; i++) {
                pqo_chain_copy_value(coupon + checkpoint(leaf, spacing, first + i, step),
                                     value_of(group + i), n);
            }
        }
        if (public_key != NULL) {
            walk(group, count, n, coupon != NULL ? spacing - 1 : last + 1);
            for (unsigned i = 0; i < count; i++) {
                hash_update(&ends, value_of(group + i), n);
            }
        }
    }
    pqo_wipe(group, sizeof group);
    if (coupon != NULL) {
        pqo_store_big32(coupon, leaf->q + 1);
    }
    if (public_key != NULL) {
        pqo_store_big32(public_key, leaf->type);
        memcpy(public_key + 4, leaf->id, PQO_LMS_ID_BYTES);
        pqo_store_big32(public_key + 4 + PQO_LMS_ID_BYTES, leaf->q);
        hash_final(public_key + PQO_LMS_KEY_HEAD_BYTES, n, &ends);
        /* This is the public key. */
        PQO_DECLASSIFY(public_key + PQO_LMS_KEY_HEAD_BYTES, n);
    }
}

/* coef, of section 3.1.3. */
static unsigned digit(const uint8_t *digits, const pqo_lmots_leaf *leaf, unsigned index) {
    PQO_ASSERT(index < leaf->chains);
    const unsigned bit = index * leaf->w;
    return (unsigned)(digits[bit >> 3] >> (8 - leaf->w - (bit & 7))) & last_step(leaf);
}

/* The digest, and then its checksum: algorithm 2. */
static void get_digits(uint8_t *digits, const pqo_lmots_leaf *leaf, hash_state *hashed) {
    unsigned checksum = 0;
    hash_final(digits, leaf->n, hashed);
    for (unsigned i = 0; i * leaf->w < 8 * leaf->n; i++) {
        checksum += last_step(leaf) - digit(digits, leaf, i);
    }
    checksum <<= leaf->checksum_shift;
    PQO_ASSERT(checksum <= 0xFFFF);
    digits[leaf->n] = (uint8_t)(checksum >> 8);
    digits[leaf->n + 1] = (uint8_t)checksum;
}

void pqo_lmots_sign_start(uint8_t *signature, hash_state *hashed, const pqo_lmots_leaf *leaf,
                          const uint8_t *randomiser) {
    pqo_store_big32(signature, leaf->type);
    memcpy(signature + 4, randomiser, leaf->n);
    /* The randomiser is sent with the signature. */
    PQO_DECLASSIFY(signature + 4, leaf->n);
    pqo_lms_start_hash(hashed, leaf->id, leaf->q, PQO_D_MESG);
    hash_update(hashed, signature + 4, leaf->n);
}

/* Algorithm 3. The secret is a coupon, or with a spacing of 0 the seed. */
static void sign(uint8_t *signature, const pqo_lmots_leaf *leaf, const uint8_t *secret,
                 unsigned spacing, hash_state *hashed) {
    const unsigned n = leaf->n;
    uint8_t *values = signature + 4 + n;
    pqo_chain group[GROUP];
    /* To spare the stack, the digits go through a chain's block to the finished hash's state. */
    _Static_assert(sizeof group->block >= PQO_LMOTS_DIGITS_BYTES, "the digits outgrow a block");
    _Static_assert(sizeof *hashed >= PQO_LMOTS_DIGITS_BYTES, "the digits outgrow a hash's state");
    get_digits(group->block, leaf, hashed);
    memcpy(hashed, group->block, PQO_LMOTS_DIGITS_BYTES);
    const uint8_t *digits = (const uint8_t *)hashed;
    prepare(group, leaf);
    for (unsigned first = 0; first < leaf->chains; first += GROUP) {
        unsigned count = group_size(first, leaf->chains), steps[GROUP] = {0};
        for (unsigned i = 0; i < count; i++) {
            const unsigned number = first + i, goal = digit(digits, leaf, number);
            if (spacing == 0) {
                steps[i] = goal + 1;
                set_chain(group + i, number, PQO_LMOTS_FROM_SEED, secret, n);
            } else {
                steps[i] = goal & (spacing - 1);
                set_chain(group + i, number, goal - steps[i],
                          secret + checkpoint(leaf, spacing, number, goal), n);
            }
        }
        walk_unevenly(group, n, steps);
        for (unsigned i = 0; i < count; i++) {
            pqo_chain_copy_value(values, value_of(group + i), n);
            values += n;
        }
    }
    /* These are the signature. The group holds nothing else by now. */
    PQO_DECLASSIFY(signature + 4 + n, leaf->chains * n);
}

void pqo_lmots_sign(uint8_t *signature, const pqo_lmots_leaf *leaf, const uint8_t *seed,
                    hash_state *hashed) {
    sign(signature, leaf, seed, 0, hashed);
}

int pqo_lmots_sign_online(uint8_t *signature, const pqo_lmots_leaf *leaf, uint8_t *coupon,
                          unsigned spacing, hash_state *hashed) {
    const uint32_t mark = pqo_load_big32(coupon);
    const int status = mark != 0 && mark - 1 == leaf->q ? PQO_OK : PQO_TOKEN_SPENT;
    if (status == PQO_OK) {
        sign(signature, leaf, coupon, spacing, hashed);
    }
    pqo_wipe(coupon, pqo_lmots_coupon_bytes(leaf, spacing));
    return status;
}

/* Walks the chains from `from` up to `to` to their ends, and hashes those. */
static inline __attribute__((always_inline)) void
add_ends(hash_state *ends, const pqo_lmots_leaf *leaf, const uint8_t *digits, unsigned from,
         unsigned to, const uint8_t *values, pqo_chain group[GROUP]) {
    const unsigned n = leaf->n;
    for (unsigned first = from; first < to; first += GROUP) {
        unsigned count = group_size(first, to), steps[GROUP] = {0};
        for (unsigned i = 0; i < count; i++) {
            const unsigned start = digit(digits, leaf, first + i);
            steps[i] = last_step(leaf) - start;
            set_chain(group + i, first + i, start, values + (first - from + i) * n, n);
        }
        walk_unevenly(group, n, steps);
        for (unsigned i = 0; i < count; i++) {
            hash_update(ends, value_of(group + i), n);
        }
    }
}

/* Algorithm 4b, step 3. */
void pqo_lmots_recover(uint8_t *key_hash, const pqo_lmots_leaf *leaf, const uint8_t *values,
                       hash_state *hashed) {
    uint8_t digits[PQO_LMOTS_DIGITS_BYTES];
    pqo_chain group[GROUP];
    get_digits(digits, leaf, hashed);
    prepare(group, leaf);
    pqo_lms_start_hash(hashed, leaf->id, leaf->q, PQO_D_PBLC);
    add_ends(hashed, leaf, digits, 0, leaf->chains, values, group);
    hash_final(key_hash, leaf->n, hashed);
}

void pqo_lmots_begin_ends(uint8_t *digits, const pqo_lmots_leaf *leaf, pqo_lms_hash *hashed) {
    get_digits(digits, leaf, (hash_state *)hashed);
    pqo_lms_start_hash((hash_state *)hashed, leaf->id, leaf->q, PQO_D_PBLC);
}

void pqo_lmots_add_ends(pqo_lms_hash *ends, const pqo_lmots_leaf *leaf, const uint8_t *digits,
                        unsigned first, unsigned count, const uint8_t *values) {
    pqo_chain group[GROUP];
    prepare(group, leaf);
    add_ends((hash_state *)ends, leaf, digits, first, first + count, values, group);
}
