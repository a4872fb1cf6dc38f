/* The provider's schemes and keys. Nothing here knows OpenSSL. Functions return 1 on success. */
#ifndef PQO_TLS_SCHEMES_H
#define PQO_TLS_SCHEMES_H

#include "pqoffline/batch.h"

#define PQO_TLS_EXPORT __attribute__((visibility("default")))
#define PQO_TLS_MAX_SCHEMES 32
#define PQO_TLS_MAX_PUBLIC_BYTES 2048
#define PQO_TLS_FIRST_CODE_POINT 0xFE60 /* private use */

typedef struct pqo_tls_key pqo_tls_key;

/* The functions of a family work on `state_bytes` of their own in each key. */
typedef struct {
    size_t state_bytes;
    int (*load_public)(pqo_tls_key *key, const uint8_t *encoded, size_t bytes);
    /* Also fills in the key's public_bytes. */
    int (*load_private)(pqo_tls_key *key, const uint8_t *encoded, size_t bytes);
    int (*sign)(uint8_t *signature, size_t *signature_bytes, const pqo_tls_key *key,
                const uint8_t *message, size_t bytes);
    int (*verify)(const pqo_tls_key *key, const uint8_t *signature, size_t signature_bytes,
                  const uint8_t *message, size_t bytes);
} pqo_tls_family;

extern const pqo_tls_family pqo_tls_falcon, pqo_tls_mldsa, pqo_tls_sphincs;

typedef struct {
    const char *name; /* as pq.scheme() knows it */
    const pqo_tls_family *family;
    unsigned variant; /* for the family */
    unsigned security_bits, node_bytes;
    size_t public_bytes, max_signature_bytes;
} pqo_tls_base;

/* Base i gives scheme 2i, which is plain, and 2i + 1, which batches. Scheme s has the code point
 * PQO_TLS_FIRST_CODE_POINT + s and the OID 2.999.1.s, under the arc for examples. */
size_t pqo_tls_scheme_count(void);
PQO_TLS_EXPORT const char *pqo_tls_base_name(size_t base); /* NULL past the last */
const pqo_tls_base *pqo_tls_base_of(size_t scheme);

/* Signing and verification only read a key, so threads can share one. */
struct pqo_tls_key {
    const pqo_tls_base *base;
    const pqo_arithmetic *arithmetic;
    int batches, is_private;
    uint8_t public_bytes[PQO_TLS_MAX_PUBLIC_BYTES];
    _Alignas(64) uint8_t state[];
};

/* NULL if the bytes are not a key of the scheme. */
pqo_tls_key *pqo_tls_load_key(size_t scheme, int is_private, const pqo_arithmetic *arithmetic,
                              const uint8_t *encoded, size_t bytes);
void pqo_tls_free_key(pqo_tls_key *key);

int pqo_tls_random(uint8_t *out, size_t bytes);

/* ---- signing.c ---- */

size_t pqo_tls_max_signature_bytes(const pqo_tls_key *key);
int pqo_tls_sign(uint8_t *signature, size_t *signature_bytes, const pqo_tls_key *key,
                 const uint8_t *message, size_t bytes);
int pqo_tls_verify(const pqo_tls_key *key, const uint8_t *signature, size_t signature_bytes,
                   const uint8_t *message, size_t bytes);

/* A batch scheme queues its message and calls this thread's waiter, which may run other handshakes
 * and so be entered again. When a waiter returns, all that the thread has queued for that key is
 * signed as one batch. With no waiter, every batch has one message. */
PQO_TLS_EXPORT void pqo_tls_set_waiter(void (*waiter)(void));

/* What this thread has signed: the number of base signatures, and the messages under the last. */
PQO_TLS_EXPORT size_t pqo_tls_base_signatures(void);
PQO_TLS_EXPORT size_t pqo_tls_last_batch_size(void);
PQO_TLS_EXPORT int pqo_tls_last_was_emulated(void);

#endif
