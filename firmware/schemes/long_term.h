/* The padded Falcon key of an oo- scheme. The build defines SHORT_TERM, the other's identity. */
#ifndef PQO_FIRMWARE_LONG_TERM_H
#define PQO_FIRMWARE_LONG_TERM_H

#include "falcon_family.h"
#include "pqoffline/online_offline.h"

static struct {
    pqo_falcon_signer signer;
    uint8_t id[PQO_OO_ID_BYTES];
} long_term;

static pqo_oo_public_key public_key;
static bool has_public_key;

/* Wipes the new key. */
static int prepare_and_publish(job *work, pqo_falcon_private_key *new_key,
                               pqo_falcon_public_key *scratch) {
    pqo_falcon_derive_public(scratch, new_key);
    pqo_falcon_encode_public(work->output, scratch);
    pqo_oo_get_id(long_term.id, LOGN, SHORT_TERM, sizeof SHORT_TERM - 1, work->output);
    pqo_falcon_prepare(&long_term.signer, new_key, &REALS);
    pqo_wipe(new_key, sizeof *new_key);
    key.has_key = true;
    return PUBLIC_KEY_BYTES;
}

static int certify(uint8_t *header, size_t key_bytes, job *work,
                   pqo_falcon_sign_workspace *workspace) {
    USES_REALS();
    falcon_randomness drawn;
    pqo_shake256_squeeze((uint8_t *)&drawn, sizeof drawn, &work->random);
    const int result = pqo_oo_certify(header, key_bytes, LOGN, &long_term.signer, long_term.id,
                                      drawn.nonce, drawn.seed, sizeof drawn.seed, workspace);
    pqo_wipe(&drawn, sizeof drawn);
    return result;
}

static int load_public(const uint8_t *encoded, size_t bytes) {
    const int status =
        pqo_oo_decode_public(&public_key, LOGN, SHORT_TERM, sizeof SHORT_TERM - 1, encoded, bytes);
    has_public_key = status == PQO_OK;
    return status;
}

#endif
