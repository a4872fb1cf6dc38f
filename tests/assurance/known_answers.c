/* The core as a filter, for a CPU that has no Python. A line of input is a command and its fields,
 * each an x and then hexadecimal. A line of output is the answer's fields. Numbers are one byte. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pqoffline/batch.h"
#include "pqoffline/gemss.h"
#include "pqoffline/glp.h"
#include "pqoffline/lazy_falcon.h"
#include "pqoffline/mldsa.h"
#include "pqoffline/rainbow.h"
#include "pqoffline/sphincs.h"
#include "pqoffline/winternitz.h"

typedef struct {
    const uint8_t *at;
    size_t bytes;
} field;

#define WHOLE(f) (f).at, (f).bytes

static char line[1 << 20];
static uint8_t out[PQO_GEMSS_PUBLIC_KEY_BYTES];

static uint8_t digit(char c) {
    return (uint8_t)(c <= '9' ? c - '0' : c - 'a' + 10);
}

/* The next field, decoded in place. */
static field take(void) {
    char *text = strtok(NULL, " \n");
    size_t bytes = strlen(text) / 2;
    for (size_t i = 0; i < bytes; i++) {
        text[i] = (char)(digit(text[2 * i + 1]) << 4 | digit(text[2 * i + 2]));
    }
    return (field){(const uint8_t *)text, bytes};
}

static uint8_t number(void) {
    return take().at[0];
}

static void give(const void *data, size_t bytes) {
    putchar('x');
    for (const uint8_t *byte = data; bytes-- > 0; byte++) {
        putchar("0123456789abcdef"[*byte >> 4]);
        putchar("0123456789abcdef"[*byte & 15]);
    }
    putchar(' ');
}

static void verdict(int status) {
    give(&(uint8_t){status == PQO_OK}, 1);
}

static void must(int status) {
    if (status < 0) {
        exit(-status);
    }
}

/* ---- Falcon and Lazy Falcon ---- */

static pqo_falcon_private_key basis;
static pqo_falcon_public_key falcon_public;
static pqo_falcon_keygen_workspace keygen_work;
static const pqo_arithmetic *const arithmetics[] = {&pqo_arithmetic_native,
                                                    &pqo_arithmetic_emulated};

static pqo_shake256 *hashed(const uint8_t *nonce, field message) {
    static pqo_shake256 state;
    pqo_shake256_init(&state);
    pqo_shake256_absorb(&state, nonce, PQO_FALCON_NONCE_BYTES);
    pqo_shake256_absorb(&state, WHOLE(message));
    return &state;
}

static pqo_falcon_format take_format(void) {
    pqo_falcon_format format;
    unsigned logn = number();
    must(pqo_falcon_get_format(&format, logn, number()));
    return format;
}

static void take_basis(unsigned logn) {
    field key = take();
    must(pqo_falcon_decode_private(&basis, logn, WHOLE(key), &keygen_work));
    pqo_falcon_derive_public(&falcon_public, &basis);
}

static void falcon_generate(void) {
    unsigned logn = number();
    field seed = take();
    pqo_falcon_generate(&basis, logn, WHOLE(seed), PQO_DRAWS_ROUND3, &keygen_work);
    pqo_falcon_derive_public(&falcon_public, &basis);
    pqo_falcon_encode_public(out, &falcon_public);
    give(out, pqo_falcon_public_key_bytes(logn));
    pqo_falcon_encode_private(out, &basis);
    give(out, pqo_falcon_private_key_bytes(logn));
}

static void falcon_sign(void) {
    static pqo_falcon_signer signer;
    static pqo_falcon_sign_workspace work;
    pqo_falcon_format format = take_format();
    take_basis(format.logn);
    pqo_falcon_prepare(&signer, &basis, arithmetics[number()]);
    field nonce = take(), seed = take(), message = take();
    int bytes = pqo_falcon_sign(out, &format, &signer, nonce.at, hashed(nonce.at, message),
                                WHOLE(seed), PQO_DRAWS_ROUND3, &work);
    must(bytes);
    give(out, (size_t)bytes);
}

static void falcon_verify(void) {
    static pqo_falcon_verify_workspace work;
    pqo_falcon_format format = take_format();
    field key = take(), signature = take(), message = take();
    must(pqo_falcon_decode_public(&falcon_public, format.logn, WHOLE(key)));
    verdict(pqo_falcon_verify(&format, &falcon_public, WHOLE(signature),
                              hashed(signature.at + 1, message), &work));
}

/* In integers, native doubles and emulated doubles. A withheld signature is empty. */
static void lazy_sign(void) {
    static pqo_falcon_basis prepared;
    static pqo_lazy_fft_basis by_fft;
    static pqo_lazy_fft_workspace work;
    static pqo_lazy_token token;
    pqo_falcon_format format = take_format();
    take_basis(format.logn);
    field nonce = take(), u0 = take(), u1 = take(), message = take();
    for (int form = 0; form < 3; form++) {
        memcpy(token.nonce, WHOLE(nonce));
        memcpy(token.u0, WHOLE(u0));
        memcpy(token.u1, WHOLE(u1));
        must(pqo_lazy_complete_token(&token, &falcon_public));
        pqo_shake256 *state = hashed(nonce.at, message);
        int bytes;
        if (form == 0) {
            pqo_lazy_prepare(&prepared, &basis);
            bytes = pqo_lazy_sign(out, &format, &prepared, &token, state, &work.integers);
        } else {
            pqo_lazy_prepare_fft(&by_fft, &basis, arithmetics[form - 1]);
            bytes = pqo_lazy_sign_fft(out, &format, &by_fft, &token, state, &work);
        }
        give(out, bytes < 0 ? 0 : (size_t)bytes);
    }
}

/* ---- ML-DSA and Dilithium2 ---- */

static pqo_mldsa_signer mldsa_signer;
static pqo_mldsa_public_key mldsa_public;
static pqo_mldsa_workspace mldsa_work;

static const uint8_t *take_mu(void) {
    static uint8_t mu[PQO_MLDSA_MU_BYTES];
    field context = take(), message = take();
    must(pqo_mldsa_hash_message(mu, &mldsa_public, WHOLE(context), WHOLE(message)));
    return mu;
}

static void mldsa_generate(void) {
    int variant = number();
    pqo_mldsa_generate(&mldsa_signer, &mldsa_public, variant, take().at, &mldsa_work);
    give(mldsa_public.encoded, sizeof mldsa_public.encoded);
    pqo_mldsa_encode_private(out, &mldsa_signer, &mldsa_public, &mldsa_work);
    give(out, pqo_mldsa_private_key_bytes(variant));
}

static void mldsa_sign(void) {
    static pqo_mldsa_coupon scratch;
    int variant = number();
    field key = take(), random = take();
    must(pqo_mldsa_decode_private(&mldsa_signer, &mldsa_public, variant, WHOLE(key), &mldsa_work));
    must(pqo_mldsa_sign(out, &mldsa_signer, &mldsa_public, take_mu(), random.at, &scratch,
                        &mldsa_work));
    give(out, PQO_MLDSA_SIGNATURE_BYTES);
}

static void mldsa_verify(void) {
    int variant = number();
    field key = take(), signature = take();
    must(pqo_mldsa_decode_public(&mldsa_public, variant, WHOLE(key)));
    verdict(pqo_mldsa_verify(&mldsa_public, WHOLE(signature), take_mu(), &mldsa_work));
}

/* ---- SPHINCS+ and SLH-DSA ---- */

static const pqo_sphincs_set *const sets[] = {&pqo_sphincs_round3_128s, &pqo_sphincs_round3_128f,
                                              &pqo_sphincs_fips_128s, &pqo_sphincs_fips_128f};

static void sphincs_generate(void) {
    const pqo_sphincs_set *set = sets[number()];
    pqo_sphincs_generate(out, set, take().at);
    give(out, PQO_SPHINCS_PRIVATE_KEY_BYTES);
}

static void sphincs_sign(void) {
    const pqo_sphincs_set *set = sets[number()];
    field key = take(), random = take(), context = take(), message = take();
    pqo_sha256 hash;
    pqo_sphincs_begin_randomizer(&hash, set, key.at, random.at, context.at, (uint8_t)context.bytes);
    pqo_sha256_update(&hash, WHOLE(message));
    pqo_sphincs_end_randomizer(out, &hash, key.at);
    pqo_sphincs_begin_message(&hash, set, key.at + 32, out, context.at, (uint8_t)context.bytes);
    pqo_sha256_update(&hash, WHOLE(message));
    pqo_sphincs_sign(out, set, key.at, &hash);
    give(out, set->signature_bytes);
}

static void sphincs_verify(void) {
    const pqo_sphincs_set *set = sets[number()];
    field key = take(), signature = take(), context = take(), message = take();
    pqo_sha256 hash;
    pqo_sphincs_begin_message(&hash, set, key.at, signature.at, context.at, (uint8_t)context.bytes);
    pqo_sha256_update(&hash, WHOLE(message));
    verdict(pqo_sphincs_verify(set, key.at, signature.at, &hash));
}

/* ---- LM-OTS and LMS ---- */

/* The one-time key, and its signature from the seed and from a coupon. */
static void lmots_sign(void) {
    static uint8_t coupon[1 << 14];
    pqo_lmots_leaf leaf;
    uint32_t type = number(), q = number();
    field id = take(), seed = take(), randomiser = take(), message = take();
    must(pqo_lmots_init(&leaf, type, id.at, q));
    unsigned spacing = 1u << (leaf.w + 1) / 2;
    pqo_lmots_generate(out, coupon, &leaf, seed.at, spacing);
    give(out + 24, leaf.n);
    for (int online = 0; online < 2; online++) {
        pqo_sha256 hash;
        pqo_lmots_sign_start(out, &hash, &leaf, randomiser.at);
        pqo_sha256_update(&hash, WHOLE(message));
        if (online) {
            must(pqo_lmots_sign_online(out, &leaf, coupon, spacing, &hash));
        } else {
            pqo_lmots_sign(out, &leaf, seed.at, &hash);
        }
        give(out, pqo_lmots_signature_bytes(&leaf));
    }
}

static void lms_generate(void) {
    static uint8_t tree[32 << 6];
    pqo_lmots_leaf leaf;
    uint32_t type = number(), ots_type = number();
    must(pqo_lmots_init(&leaf, ots_type, take().at, 0));
    must(pqo_lms_height(type, leaf.n) == 5 ? PQO_OK : PQO_BAD_ARGUMENT);
    pqo_lms_generate(tree, type, &leaf, take().at);
    pqo_lms_encode_public(out, type, &leaf, tree);
    give(out, 24 + leaf.n);
}

static void lms_verify(void) {
    pqo_lms_verifier verifier;
    field key = take(), signature = take(), message = take();
    int status = pqo_lms_verify_start(&verifier, WHOLE(key), WHOLE(signature));
    if (status == PQO_OK) {
        pqo_sha256_update(&verifier.hashed, WHOLE(message));
        status = pqo_lms_verify_finish(&verifier);
    }
    verdict(status);
}

/* ---- Rainbow and GeMSS, which are broken ---- */

static void rainbow_verify(void) {
    field key = take(), signature = take(), digest = take();
    verdict(pqo_rainbow_verify(key.at, WHOLE(signature), digest.at));
}

static void gemss_verify(void) {
    field key = take(), signature = take(), digest = take();
    verdict(pqo_gemss_verify(out, key.at, WHOLE(signature), digest.at));
}

/* ---- GLP and batches ---- */

static void glp(void) {
    static pqo_glp_signer signer;
    static pqo_glp_public_key key;
    static pqo_glp_workspace work;
    uint32_t logn = number(), compressed = number();
    pqo_glp_format format = {logn, compressed};
    field seed = take(), message = take();
    pqo_glp_generate(&signer, &key, format, seed.at, &work);
    pqo_glp_encode_private(out, &signer, format);
    give(out, pqo_glp_private_key_bytes(format));
    give(key.encoded, pqo_glp_public_key_bytes(format));
    uint8_t mu[PQO_GLP_MU_BYTES];
    pqo_glp_hash_message(mu, &key, WHOLE(message));
    must(pqo_glp_sign(out, &signer, &key, mu, seed.at, &work));
    give(out, pqo_glp_signature_bytes(format));
    must(pqo_glp_verify(&key, out, pqo_glp_signature_bytes(format), mu, &work));
}

/* The statement and its base signature. */
static void batch_climb(void) {
    uint32_t kind = number(), node_bytes = number();
    field code = take(), signature = take(), message = take();
    pqo_batch_format format = {kind, node_bytes, (uint32_t)(code.at[0] << 8 | code.at[1])};
    pqo_batch_proof proof;
    must(pqo_batch_parse(&proof, &format, WHOLE(signature)));
    pqo_batch_leaf_absorb(&proof.leaf, WHOLE(message));
    give(out, pqo_batch_climb(out, &proof));
    give(signature.at + proof.head_bytes, signature.bytes - proof.head_bytes);
}

#define COMMAND(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} commands[] = {
    COMMAND(falcon_generate), COMMAND(falcon_sign),
    COMMAND(falcon_verify),   COMMAND(lazy_sign),
    COMMAND(mldsa_generate),  COMMAND(mldsa_sign),
    COMMAND(mldsa_verify),    COMMAND(sphincs_generate),
    COMMAND(sphincs_sign),    COMMAND(sphincs_verify),
    COMMAND(lmots_sign),      COMMAND(lms_generate),
    COMMAND(lms_verify),      COMMAND(rainbow_verify),
    COMMAND(gemss_verify),    COMMAND(glp),
    COMMAND(batch_climb),
};

int main(void) {
    while (fgets(line, sizeof line, stdin) != NULL) {
        const char *name = strtok(line, " ");
        for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
            if (strcmp(name, commands[i].name) == 0) {
                commands[i].run();
            }
        }
        putchar('\n');
        fflush(stdout);
    }
    return 0;
}
