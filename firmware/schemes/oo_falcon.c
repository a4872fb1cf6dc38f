/* Padded Falcon over Lazy Falcon: a research scheme. It holds one short-term key at a time. */
#include <string.h>

#include "lazy_key.h"
#include "long_term.h"
#include "pqoffline/oo_falcon.h"

static pqo_falcon_private_key new_key; /* either kind, until it is prepared */
static uint8_t header[PUBLIC_KEY_BYTES + PQO_OO_MAX_CERTIFICATE_BYTES];

/* A key is generated only once the short-term key is spent, so the two can share their memory. */
static union {
    pqo_falcon_keygen_workspace keygen;
    struct {
        lazy_key lazy;
        union {
            pqo_falcon_sign_workspace certify;
            lazy_workspace sign;
            pqo_oo_falcon_workspace verify;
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

int run_keygen(job *work) {
    generate(&new_key, work, &memory.keygen);
    return prepare_and_publish(work, &new_key, &memory.lazy.public_key);
}

int run_load_private(job *work) {
    const int status =
        pqo_falcon_decode_private(&new_key, LOGN, work->input, work->input_bytes, &memory.keygen);
    return status < 0 ? status : prepare_and_publish(work, &new_key, &memory.lazy.public_key);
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

    pqo_falcon_encode_public(header, &memory.lazy.public_key);
    const int result = certify(header, PUBLIC_KEY_BYTES, work, &memory.certify);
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

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key) {
        return NO_KEY;
    }
    if (!split_signed(&parts, work, offset)) {
        return BAD_REQUEST;
    }
    return pqo_oo_falcon_verify(&public_key, parts.signature, parts.signature_bytes, parts.message,
                                parts.message_bytes, &memory.verify);
}

int run_load_public(job *work) {
    return load_public(work->input, work->input_bytes);
}

int run_verify(job *work) {
    return verify(work, 0);
}

int run_verify_unprepared(job *work) {
    const int status = work->input_bytes < PUBLIC_KEY_BYTES
                           ? BAD_REQUEST
                           : load_public(work->input, PUBLIC_KEY_BYTES);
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
