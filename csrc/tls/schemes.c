#include "tls/schemes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "pqoffline/mldsa.h"
#include "pqoffline/sphincs.h"

/* Add at the end: a row's position fixes its code points and OIDs. */
static const pqo_tls_base bases[] = {
    {"falcon-512", &pqo_tls_falcon, 9, 128, 16, 897, 752},
    {"falcon-1024", &pqo_tls_falcon, 10, 256, 32, 1793, 1462},
    {"ml-dsa-44", &pqo_tls_mldsa, PQO_MLDSA_44, 128, 16, PQO_MLDSA_PUBLIC_KEY_BYTES,
     PQO_MLDSA_SIGNATURE_BYTES},
    {"sphincs-sha256-128f", &pqo_tls_sphincs, 0, 128, 16, PQO_SPHINCS_PUBLIC_KEY_BYTES,
     PQO_SPHINCS_128F_SIGNATURE_BYTES},
};

#define BASES (sizeof bases / sizeof *bases)
_Static_assert(2 * BASES <= PQO_TLS_MAX_SCHEMES, "raise PQO_TLS_MAX_SCHEMES");

size_t pqo_tls_scheme_count(void) {
    return 2 * BASES;
}

const char *pqo_tls_base_name(size_t base) {
    return base < BASES ? bases[base].name : NULL;
}

const pqo_tls_base *pqo_tls_base_of(size_t scheme) {
    return &bases[scheme / 2];
}

static size_t key_bytes(const pqo_tls_base *base) {
    return (sizeof(pqo_tls_key) + base->family->state_bytes + 63) / 64 * 64;
}

pqo_tls_key *pqo_tls_load_key(size_t scheme, int is_private, const pqo_arithmetic *arithmetic,
                              const uint8_t *encoded, size_t bytes) {
    const pqo_tls_base *base = pqo_tls_base_of(scheme);
    if (base->public_bytes > PQO_TLS_MAX_PUBLIC_BYTES ||
        (!is_private && bytes != base->public_bytes)) {
        return NULL;
    }
    pqo_tls_key *key = aligned_alloc(64, key_bytes(base));
    if (key == NULL) {
        return NULL;
    }
    key->base = base;
    key->arithmetic = arithmetic;
    key->batches = scheme % 2 == 1;
    key->is_private = is_private;
    if (!is_private) {
        memcpy(key->public_bytes, encoded, bytes);
    }
    if (!(is_private ? base->family->load_private : base->family->load_public)(key, encoded,
                                                                               bytes)) {
        pqo_tls_free_key(key);
        return NULL;
    }
    return key;
}

void pqo_tls_free_key(pqo_tls_key *key) {
    if (key != NULL && key->is_private) {
        pqo_wipe(key, key_bytes(key->base));
    }
    free(key);
}

int pqo_tls_random(uint8_t *out, size_t bytes) {
    const size_t most = 256; /* that getentropy gives at once */
    for (size_t done = 0; done < bytes; done += most) {
        if (getentropy(out + done, bytes - done < most ? bytes - done : most) != 0) {
            return 0;
        }
    }
    return 1;
}
