/* Padded Falcon over LM-OTS. It holds one certified one-time key at a time. */
#include "long_term.h"
#include "one_time_key.h"

static one_time_key short_term;
static uint8_t header[ONE_TIME_PUBLIC_BYTES + PQO_OO_MAX_CERTIFICATE_BYTES];

/* There is no coupon while a long-term key is being made, so the two can share their memory. */
static union {
    struct {
        pqo_falcon_private_key new_key;
        union {
            pqo_falcon_keygen_workspace keygen;
            pqo_falcon_public_key new_public_key;
        };
    };
    struct {
        coupon ready;
        union {
            pqo_falcon_sign_workspace certify;
            pqo_falcon_verify_workspace verify;
        };
    };
} memory;

int forget_key(job *work) {
    (void)work;
    key = (key_state){0};
    pqo_wipe(&long_term, sizeof long_term);
    pqo_wipe(&short_term, sizeof short_term);
    pqo_wipe(&memory, sizeof memory);
    return PQO_OK;
}

int run_keygen(job *work) {
    generate(&memory.new_key, work, &memory.keygen);
    return prepare_and_publish(work, &memory.new_key, &memory.new_public_key);
}

int run_load_private(job *work) {
    const int status = pqo_falcon_decode_private(&memory.new_key, LOGN, work->input,
                                                 work->input_bytes, &memory.keygen);
    return status < 0 ? status : prepare_and_publish(work, &memory.new_key, &memory.new_public_key);
}

/* One walk along the chains gives both the key to certify and, if it is wanted, the coupon. */
static int renew(job *work, bool with_coupon) {
    if (!key.has_key) {
        return NO_KEY;
    }
    draw_one_time_key(&short_term, work);
    pqo_lmots_generate(header, with_coupon ? memory.ready.bytes : NULL, &short_term.leaf,
                       short_term.seed, SPACING);
    const int result = certify(header, ONE_TIME_PUBLIC_BYTES, work, &memory.certify);
    if (result < 0) {
        return result;
    }
    key.remaining = 1;
    key.ready = with_coupon;
    return PQO_OK;
}

int run_offline(job *work) {
    return key.remaining > 0 ? NO_ROOM : renew(work, true);
}

int run_online(job *work) {
    if (key.remaining == 0) {
        return NO_KEY;
    }
    coupon *ready = key.ready > 0 ? &memory.ready : NULL;
    key.remaining = key.ready = 0;
    const int status = sign_once(work->output + sizeof header, &short_term, ready, long_term.id,
                                 sizeof long_term.id, work);
    pqo_wipe(&short_term, sizeof short_term);
    memcpy(work->output, header, sizeof header);
    return status < 0 ? status : MAX_SIGNATURE_BYTES;
}

int run_sign(job *work) {
    const int status = key.remaining > 0 ? PQO_OK : renew(work, false);
    return status < 0 ? status : run_online(work);
}

static int verify(const job *work, size_t offset) {
    signed_message parts;
    if (!has_public_key || !split_signed(&parts, work, offset)) {
        return has_public_key ? BAD_REQUEST : NO_KEY;
    }
    if (parts.signature_bytes != MAX_SIGNATURE_BYTES) { /* which differs for each type of key */
        return PQO_BAD_LENGTH;
    }
    pqo_lms_verifier verifier;
    int status = pqo_oo_verify_header(&public_key, ONE_TIME_PUBLIC_BYTES, parts.signature,
                                      parts.signature_bytes, &memory.verify);
    if (status >= 0) {
        status = pqo_lmots_verify_start(&verifier, parts.signature, ONE_TIME_PUBLIC_BYTES,
                                        parts.signature + sizeof header,
                                        MAX_SIGNATURE_BYTES - sizeof header);
    }
    if (status < 0) {
        return status;
    }
    pqo_sha256_update(&verifier.hashed, public_key.id, sizeof public_key.id);
    pqo_sha256_update(&verifier.hashed, parts.message, parts.message_bytes);
    return pqo_lms_verify_finish(&verifier);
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
    (GENERATOR_BYTES + sizeof memory.new_key + LARGER(sizeof memory.keygen, sizeof long_term))
#define SHORT_TERM_BYTES (GENERATOR_BYTES + sizeof short_term + sizeof header)
#define SIGN_BYTES (SHORT_TERM_BYTES + sizeof long_term + sizeof memory.certify)
#define VERIFY_BYTES (sizeof public_key + sizeof memory.verify)

const operation operations[OPERATION_COUNT] = {
    [KEYGEN] = {run_keygen, KEYGEN_BYTES, forget_key, NULL},
    [OFFLINE] = {run_offline, SIGN_BYTES + COUPON_BYTES, NULL, NULL},
    [ONLINE] = {run_online, SHORT_TERM_BYTES + sizeof long_term.id + COUPON_BYTES, NULL, NULL},
    [SIGN] = {run_sign, SIGN_BYTES, NULL, NULL},
    [VERIFY] = {run_verify, VERIFY_BYTES, NULL, NULL},
    [VERIFY_UNPREPARED] = {run_verify_unprepared, VERIFY_BYTES, NULL, NULL},
    [LOAD_PRIVATE] = {run_load_private, KEYGEN_BYTES, forget_key, NULL},
    [LOAD_PUBLIC] = {run_load_public, sizeof public_key, NULL, NULL},
};
