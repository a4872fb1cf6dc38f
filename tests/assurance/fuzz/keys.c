/* Decoders of public and private keys. Both back ends give one status, and an accepted key encodes
 * to the same bytes. Other schemes' keys are raw bytes, or are parsed with their signatures. */
#include "pqoffline/falcon.h"
#include "pqoffline/glp.h"
#include "pqoffline/mldsa.h"
#include "schemes.h"

typedef struct {
    uint8_t public_key[3 * PQO_MAX_N], private_key[PQO_MLDSA_MAX_PRIVATE_KEY_BYTES];
    int status;
} encodings;

static void recode_falcon(encodings *out, const scheme *is, span in, bool is_private) {
    pqo_falcon_private_key basis;
    pqo_falcon_public_key key;
    pqo_falcon_keygen_workspace workspace;
    out->status = is_private
                      ? pqo_falcon_decode_private(&basis, is->logn, in.start, in.bytes, &workspace)
                      : pqo_falcon_decode_public(&key, is->logn, in.start, in.bytes);
    if (out->status == PQO_OK && is_private) {
        pqo_falcon_encode_private(out->private_key, &basis);
        pqo_falcon_derive_public(&key, &basis);
    }
    if (out->status == PQO_OK) {
        pqo_falcon_encode_public(out->public_key, &key);
    }
}

static void recode_mldsa(encodings *out, const scheme *is, span in, bool is_private) {
    pqo_mldsa_signer signer;
    pqo_mldsa_public_key key;
    pqo_mldsa_workspace workspace;
    out->status = is_private ? pqo_mldsa_decode_private(&signer, &key, is->variant, in.start,
                                                        in.bytes, &workspace)
                             : pqo_mldsa_decode_public(&key, is->variant, in.start, in.bytes);
    if (out->status == PQO_OK && is_private) {
        pqo_mldsa_encode_private(out->private_key, &signer, &key, &workspace);
    }
    if (out->status == PQO_OK) {
        memcpy(out->public_key, key.encoded, sizeof key.encoded);
    }
}

static void recode_glp(encodings *out, const scheme *is, span in, bool is_private) {
    const pqo_glp_format format = {is->logn, (uint32_t)is->variant};
    pqo_glp_signer signer;
    pqo_glp_public_key key;
    pqo_glp_workspace workspace;
    out->status =
        is_private ? pqo_glp_decode_private(&signer, &key, format, in.start, in.bytes, &workspace)
                   : pqo_glp_decode_public(&key, format, in.start, in.bytes);
    if (out->status == PQO_OK && is_private) {
        pqo_glp_encode_private(out->private_key, &signer, format);
    }
    if (out->status == PQO_OK) {
        memcpy(out->public_key, key.encoded, pqo_glp_public_key_bytes(format));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    span input = {data, bytes};
    const specimen *valid = choose_specimen(take_number(&input, 1));
    const bool is_private = take_number(&input, 1) % 2;
    const size_t field = is_private ? PRIVATE_KEY : PUBLIC_KEY;
    specimen copy = edited(valid, input, field, field);
    const span key = copy.field[field], public_key = valid->field[PUBLIC_KEY];
    const scheme *is = scheme_of(valid);

    encodings out[2] = {0};
    for (size_t backend = 0; backend < 2; backend++) {
        use_backend(backend);
        (is->family == FALCON  ? recode_falcon
         : is->family == MLDSA ? recode_mldsa
                               : recode_glp)(&out[backend], is, key, is_private);
    }
    assert(memcmp(&out[0], &out[1], sizeof *out) == 0);
    if (out->status == PQO_OK) {
        const uint8_t *again = is_private ? out->private_key : out->public_key;
        assert(same(key, (span){again, valid->field[field].bytes}));
    }
    if (same(key, valid->field[field])) {
        assert(out->status == PQO_OK &&
               same(public_key, (span){out->public_key, public_key.bytes}));
    }
    release_specimen(&copy);
    return 0;
}
