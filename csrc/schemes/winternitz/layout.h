/* The parameter sets of descriptor.h, and the signer of LM-OTS and LMS. Python reads them too. */
#ifndef PQO_WINTERNITZ_LAYOUT_H
#define PQO_WINTERNITZ_LAYOUT_H

#include "pqoffline/winternitz.h"

typedef struct {
    uint32_t ots_type, lms_type; /* the second is 0 for LM-OTS alone */
    uint32_t n, spacing, signature_bytes;
} lms_set;

/* Precomputing and signing only read it, so threads can share it. */
typedef struct {
    pqo_lmots_leaf leaf; /* the first */
    uint8_t seed[PQO_LMS_MAX_N];
    uint8_t tree[];
} lms_signer;

/* Every level has the same parameters. */
typedef struct {
    lms_set tree;
    uint32_t levels, height, token_bytes;
    uint32_t signed_keys_bytes; /* Nspk and the signed keys, with which a signature starts */
} hss_set;

#endif
