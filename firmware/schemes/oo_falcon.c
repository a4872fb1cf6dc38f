/* Padded Falcon over Lazy Falcon: a research scheme. It holds one short-term key at a time. */
#include <string.h>

#include "lazy_key.h"
#include "pqoffline/oo_falcon.h"

static struct {
    pqo_falcon_signer signer;
    uint8_t id[PQO_OO_ID_BYTES];
} long_term;

static pqo_falcon_private_key new_key; /* either kind, until it is prepared */
static uint8_t header[PQO_OO_MAX_HEADER_BYTES];
static pqo_oo_public_key public_key;
static bool has_public_key;

/* A key is generated only once the short-term key is spent, so the two can share their memory. */
static union {
    pqo_falcon_keygen_workspace keygen;
    struct {
        lazy_key lazy;
        union {
            pqo_falcon_sign_workspace certify;
            lazy_workspace sign;
            pqo_oo_verify_workspace verify;
        };
    };
} memory;

int forget_key(job *work) {
    (void)work;
    key = (key_state){0};
    pqo_wipe(&long_term, sizeof long_term);
    pqo_wipe(&memory, sizeof memory);
    return PQO_OK;
}

static int prepare_and_publish(job *work) {
    pqo_falcon_derive_public(&memory.lazy.public_key, &new_key);
    pqo_falcon_encode_public(work->output, &memory.lazy.public_key);
    pqo_oo_get_id(long_term.id, LOGN, work->output);
    pqo_falcon_prepare(&long_term.signer, &new_key, &REALS);
    pqo_wipe(&new_key, sizeof new_key);
    key.has_key = true;
    return PUBLIC_KEY_BYTES;
}

int run_keygen(job *work) {
    generate(&new_key, work, &memory.keygen);
    return prepare_and_publish(work);
}

int run_load_private(job *work) {
    const int status =
        pqo_falcon_decode_private(&new_key, LOGN, work->input, work->input_bytes, &memory.keygen);
    return status < 0 ? status : prepare_and_publish(work);
}

/* Replaces a short-term key that is spent. */
static int renew(job *work) {
    if (!key.has_key) {
        return NO_KEY;
    }
    if (key.remaining > 0) {
        return PQO_OK;
    }
    USES_REALS();
    generate(&new_key, work, &memory.keygen);
    lazy_key_prepare(&memory.lazy, &new_key);
    pqo_wipe(&new_key, sizeof new_key);

    falcon_randomness drawn;
    pqo_shake256_squeeze((uint8_t *)&drawn, sizeof drawn, &work->random);
    const int result =
        pqo_oo_certify(header, &memory.lazy.public_key, &long_term.signer, long_term.id,
                       drawn.nonce, drawn.seed, sizeof drawn.seed, &memory.certify);
    pqo_wipe(&drawn, sizeof drawn);
    if (result < 0) {
        key.remaining = 0;
    }
    return result;
}

int run_offline(job *work) {
    const int status = renew(work);
    return status < 0 ? status : lazy_key_precompute(&memory.lazy, work);
}

int run_online(job *work) {
    if (key.remaining == 0) {
        return NO_KEY;
    }
    const int result = lazy_key_sign(work->output + sizeof header, &memory.lazy, long_term.id,
                                     sizeof long_term.id, work, &memory.sign);
    memcpy(work->output, header, sizeof header);
    return result < 0 ? result : (int)sizeof header + result;
}

int run_sign(job *work) {
    const int status = renew(work);
    return status < 0 ? status : run_online(work);
}

static int load(const uint8_t *encoded, size_t bytes) {
    const int status = pqo_oo_decode_public(&public_key, LOGN, encoded, bytes);
    has_public_key = status == PQO_OK;
    return status;
}

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key) {
        return NO_KEY;
    }
    if (!split_signed(&parts, work, offset)) {
        return BAD_REQUEST;
    }
    return pqo_oo_verify(&public_key, parts.signature, parts.signature_bytes, parts.message,
                         parts.message_bytes, &memory.verify);
}

int run_load_public(job *work) {
    return load(work->input, work->input_bytes);
}

int run_verify(job *work) {
    return verify(work, 0);
}

int run_verify_unprepared(job *work) {
    const int status =
        work->input_bytes < PUBLIC_KEY_BYTES ? BAD_REQUEST : load(work->input, PUBLIC_KEY_BYTES);
    return status < 0 ? status : verify(work, PUBLIC_KEY_BYTES);
}

#define KEYGEN_BYTES                                                                               \
    (GENERATOR_BYTES + sizeof new_key + LARGER(sizeof memory.keygen, sizeof long_term))
#define ONLINE_BYTES (LAZY_ONLINE_BYTES + sizeof header + sizeof long_term.id)
#define CERTIFY_BYTES (LAZY_ONLINE_BYTES - sizeof memory.sign + sizeof memory.certify)
#define RENEW_BYTES                                                                                \
    (sizeof long_term + sizeof new_key + sizeof header +                                           \
     LARGER(GENERATOR_BYTES + sizeof memory.keygen, LARGER(CERTIFY_BYTES, LAZY_ONLINE_BYTES)))
#define VERIFY_BYTES (sizeof public_key + sizeof memory.verify)

const operation operations[OPERATION_COUNT] = {
    [KEYGEN] = {run_keygen, KEYGEN_BYTES, forget_key, NULL},
    [OFFLINE] = {run_offline, RENEW_BYTES, NULL, NULL},
    [ONLINE] = {run_online, ONLINE_BYTES, NULL, NULL},
    [SIGN] = {run_sign, RENEW_BYTES, NULL, NULL},
    [VERIFY] = {run_verify, VERIFY_BYTES, NULL, NULL},
    [VERIFY_UNPREPARED] = {run_verify_unprepared, VERIFY_BYTES, NULL, NULL},
    [LOAD_PRIVATE] = {run_load_private, KEYGEN_BYTES, forget_key, NULL},
    [LOAD_PUBLIC] = {run_load_public, sizeof public_key, NULL, NULL},
};
