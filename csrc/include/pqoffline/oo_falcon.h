/* Online/offline signatures: a padded Falcon key certifies short-term Lazy Falcon keys.
 *
 * A research scheme. A signature is a header, which is the short-term public key and its
 * certificate, and then a Lazy Falcon signature. The caller holds the short-term key and counts
 * its signatures. Only the signer and the seed are secret. */
#ifndef PQOFFLINE_OO_FALCON_H
#define PQOFFLINE_OO_FALCON_H

#include "pqoffline/falcon.h"

#define PQO_OO_ID_BYTES 32
#define PQO_OO_MAX_HEADER_BYTES (PQO_MAX_LOGN == 9 ? 897 + 666 : 1793 + 1280)

typedef struct {
    pqo_falcon_public_key long_term;
    uint8_t id[PQO_OO_ID_BYTES];
} pqo_oo_public_key;

typedef struct {
    pqo_falcon_public_key short_term;
    pqo_falcon_verify_workspace falcon;
} pqo_oo_verify_workspace;

size_t pqo_oo_header_bytes(unsigned logn);

/* The id of an encoded long-term public key. Both signatures cover it. logn is 9 or 10. */
void pqo_oo_get_id(uint8_t id[PQO_OO_ID_BYTES], unsigned logn, const uint8_t *encoded);

/* Offline. Writes the header of a short-term key, and returns its length or a failure of
 * pqo_falcon_sign. The nonce and the seed must both be fresh. */
int pqo_oo_certify(uint8_t *header, const pqo_falcon_public_key *short_term,
                   const pqo_falcon_signer *long_term, const uint8_t id[PQO_OO_ID_BYTES],
                   const uint8_t nonce[PQO_FALCON_NONCE_BYTES], const uint8_t *seed,
                   size_t seed_bytes, pqo_falcon_sign_workspace *workspace);

/* Online, pqo_lazy_sign takes a hash of the token's nonce, the id and the message. */

/* PQO_OK, or a failure of pqo_falcon_decode_public. */
int pqo_oo_decode_public(pqo_oo_public_key *key, unsigned logn, const uint8_t *encoded,
                         size_t bytes);

/* Checks both signatures. PQO_OK, or a failure of pqo_falcon_verify. */
int pqo_oo_verify(const pqo_oo_public_key *key, const uint8_t *signature, size_t bytes,
                  const uint8_t *message, size_t message_bytes, pqo_oo_verify_workspace *workspace);

#endif
