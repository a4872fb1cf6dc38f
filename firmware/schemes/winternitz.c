/* LMS with the build's LMS_TYPE and HEIGHT, or LM-OTS alone if both are 0. */
#include "common/bytes.h"
#include "coupon_store.h"
#include "one_time_key.h"

static one_time_key signer; /* its leaf is the next to sign */
static uint8_t tree[2 * N << HEIGHT];
static coupon coupons[MAX_TOKENS];
static uint8_t public_key[PUBLIC_KEY_BYTES];
static bool has_public_key;

int forget_key(job *work) {
    (void)work;
    key = (key_state){0};
    pqo_wipe(&signer, sizeof signer);
    pqo_wipe(coupons, sizeof coupons);
    return PQO_OK;
}

static int publish(job *work) {
    if (LMS_TYPE) {
        pqo_lms_generate(tree, LMS_TYPE, &signer.leaf, signer.seed);
        pqo_lms_encode_public(work->output, LMS_TYPE, &signer.leaf, tree);
    } else {
        pqo_lmots_generate(work->output, NULL, &signer.leaf, signer.seed, 0);
    }
    key = (key_state){.has_key = true, .remaining = 1u << HEIGHT};
    return PUBLIC_KEY_BYTES;
}

int run_keygen(job *work) {
    draw_one_time_key(&signer, work);
    return publish(work);
}

int run_load_private(job *work) {
    if (work->input_bytes != PRIVATE_KEY_BYTES) {
        return PQO_BAD_LENGTH;
    }
    const uint8_t *id = work->input + N;
    memcpy(signer.seed, work->input, N);
    pqo_lmots_init(&signer.leaf, OTS_TYPE, id,
                   LMS_TYPE ? 0 : pqo_load_big32(id + PQO_LMS_ID_BYTES));
    return publish(work);
}

static int check_key(void) {
    return !key.has_key ? NO_KEY : key.remaining == 0 ? KEY_EXHAUSTED : PQO_OK;
}

int run_offline(job *work) {
    (void)work;
    if (check_key() < 0) {
        return check_key();
    }
    if (key.ready == MAX_TOKENS || key.ready == key.remaining) {
        return NO_ROOM;
    }
    pqo_lmots_leaf leaf = signer.leaf;
    leaf.q += key.ready;
    pqo_lmots_generate(NULL, coupons[add_coupon()].bytes, &leaf, signer.seed, SPACING);
    return PQO_OK;
}

int run_online(job *work) {
    if (check_key() < 0) {
        return check_key();
    }
    key.remaining--;
    coupon *ready = key.ready > 0 ? &coupons[take_coupon()] : NULL;
    const int status = sign_once(work->output + (LMS_TYPE ? 4 : 0), &signer, ready, NULL, 0, work);
    if (LMS_TYPE) {
        pqo_lms_add_path(work->output, LMS_TYPE, &signer.leaf, tree);
    }
    signer.leaf.q++;
    if (key.remaining == 0) {
        pqo_wipe(&signer, sizeof signer);
    }
    return status < 0 ? status : MAX_SIGNATURE_BYTES;
}

int run_sign(job *work) __attribute__((alias("run_online")));

static int verify(const uint8_t *encoded_key, const job *work, size_t offset) {
    signed_message parts;
    if (!split_signed(&parts, work, offset)) {
        return BAD_REQUEST;
    }
    pqo_lms_verifier verifier;
    const int status = (LMS_TYPE ? pqo_lms_verify_start : pqo_lmots_verify_start)(
        &verifier, encoded_key, PUBLIC_KEY_BYTES, parts.signature, parts.signature_bytes);
    if (status < 0) {
        return status;
    }
    pqo_sha256_update(&verifier.hashed, parts.message, parts.message_bytes);
    return pqo_lms_verify_finish(&verifier);
}

int run_load_public(job *work) {
    has_public_key = work->input_bytes == PUBLIC_KEY_BYTES;
    if (!has_public_key) {
        return PQO_BAD_LENGTH;
    }
    memcpy(public_key, work->input, PUBLIC_KEY_BYTES);
    return PQO_OK;
}

int run_verify(job *work) {
    return has_public_key ? verify(public_key, work, 0) : NO_KEY;
}

int run_verify_unprepared(job *work) {
    return verify(work->input, work, PUBLIC_KEY_BYTES);
}

#define KEY_BYTES (sizeof signer + (LMS_TYPE ? sizeof tree : 0) + sizeof(pqo_shake256))

const operation operations[OPERATION_COUNT] = {
    [KEYGEN] = {run_keygen, KEY_BYTES, forget_key, NULL},
    [OFFLINE] = {run_offline, KEY_BYTES + sizeof *coupons, NULL, NULL},
    [ONLINE] = {run_online, KEY_BYTES + sizeof *coupons, NULL, NULL},
    [SIGN] = {run_sign, KEY_BYTES, NULL, NULL},
    [VERIFY] = {run_verify, sizeof public_key, NULL, NULL},
    [VERIFY_UNPREPARED] = {run_verify_unprepared, 0, NULL, NULL},
    [LOAD_PRIVATE] = {run_load_private, KEY_BYTES, forget_key, NULL},
    [LOAD_PUBLIC] = {run_load_public, sizeof public_key, NULL, NULL},
};
