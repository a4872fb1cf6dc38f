/* Every scheme's verification from bytes, put together from the core as its callers do. */
#ifndef FUZZ_SCHEMES_H
#define FUZZ_SCHEMES_H

#include "pqoffline/gemss.h"
#include "specimens.h"

enum { FALCON, OO_FALCON, OO_WINTERNITZ, MLDSA, GLP, LMOTS, LMS, SPHINCS, RAINBOW, GEMSS };

typedef struct {
    const char *name;
    int family;
    unsigned logn;
    int variant;
} scheme;

const scheme *scheme_of(const specimen *any);

/* The core's status, on the back end that is selected. */
int verify(const specimen *signed_message);

/* What the last verification of GeMSS would have a sender add. */
extern uint8_t gemss_hints[PQO_GEMSS_HINT_BYTES];

/* Without AVX2, both numbers mean the portable back end. */
static inline void use_backend(size_t number) {
    pqo_backend_select(PQO_BACKEND_PORTABLE);
    pqo_backend_select((int)(number % 2));
}

#endif
