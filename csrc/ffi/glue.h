/* Host-only entry points for Python, beside those of scheme_glue.h. They hold workspaces on the
 * stack, so that one operation is one call.
 *
 * cffi reads this file too, less its preprocessor lines. */
#ifndef PQO_FFI_GLUE_H
#define PQO_FFI_GLUE_H

#include "pqoffline/falcon_small.h"
#include "pqoffline/lazy_falcon.h"
#include "pqoffline/scheme.h"

/* ---- The build ---- */

const char *pqo_ffi_compiler(void);
const char *pqo_ffi_flags(void);
const char *pqo_ffi_source_digest(void);
const char *pqo_ffi_commit(void); /* empty outside a git checkout */

/* ---- Memory: zeroed and aligned when allocated (NULL on failure), wiped when freed ---- */

void *pqo_ffi_allocate(size_t bytes);
void *pqo_ffi_allocate_unset(size_t bytes); /* not zeroed */
void pqo_ffi_free(void *memory);

/* The same for public data that will fill it: it is neither cleared nor wiped. */
void *pqo_ffi_allocate_public(size_t bytes);
void pqo_ffi_free_public(void *memory);

/* ---- Falcon and Lazy Falcon: see the public headers for results ---- */

enum { PQO_FFI_INTEGER, PQO_FFI_NATIVE, PQO_FFI_EMULATED, PQO_FFI_FIXED };
/* Both are NULL for PQO_FFI_INTEGER. */
const pqo_arithmetic *pqo_ffi_arithmetic(int kind);
const pqo_small_arithmetic *pqo_ffi_small_arithmetic(int kind);

void pqo_ffi_generate(pqo_falcon_private_key *key, unsigned logn, const uint8_t *seed,
                      size_t seed_bytes, int draws);
int pqo_ffi_decode_private(pqo_falcon_private_key *key, unsigned logn, const uint8_t *encoded,
                           size_t bytes);

/* A copy of a row of Falcon that signs in this arithmetic, for pqo_ffi_free; or NULL. */
pqo_scheme *pqo_ffi_falcon_row(const pqo_scheme *row, int arithmetic_kind);
/* Ends as the keygen of a row of Falcon does, for a basis that was made elsewhere. */
void pqo_ffi_falcon_adopt(const pqo_scheme *row, void *signer, uint8_t *public_key,
                          uint8_t *private_key, const pqo_falcon_private_key *key);

/* A token for each of the seeds, which lie end to end. */
int pqo_ffi_lazy_presign(pqo_lazy_token *tokens, size_t count, const pqo_falcon_public_key *key,
                         uint32_t sigma, const uint8_t *seeds);

/* Each argument from Python costs a hundredth of a lazy signature, so a key's are bundled. */
typedef struct {
    pqo_falcon_format format;
    const pqo_falcon_basis *basis; /* or NULL, to use the next */
    const pqo_lazy_fft_basis *fft_basis;
} pqo_ffi_lazy_signer;

int pqo_ffi_lazy_sign(uint8_t *signature, const pqo_ffi_lazy_signer *signer, pqo_lazy_token *token,
                      pqo_shake256 *hashed);

/* The short vector (s1, s2) behind a signature, n coefficients each, whatever its norm.
 * PQO_OK, PQO_BAD_LENGTH, PQO_BAD_HEADER or PQO_BAD_ENCODING. */
int pqo_ffi_signature_vector(int16_t *s1, int16_t *s2, const pqo_falcon_format *format,
                             const pqo_falcon_public_key *key, const uint8_t *signature,
                             size_t bytes, const uint8_t *message, size_t message_bytes);

/* ---- Timing the inner functions, as papers do: no hashing and no encoding ---- */

enum {
    PQO_FFI_TIME_FALCON_SIGN_SMALL,      /* as the next, in the profile that keeps no tree */
    PQO_FFI_TIME_FALCON_SIGN,            /* a point to a short vector, from the prepared tree */
    PQO_FFI_TIME_FALCON_SIGN_UNPREPARED, /* the same from f, g, F and G: builds the tree first */
    PQO_FFI_TIME_LAZY_PRESIGN,           /* one token */
    PQO_FFI_TIME_LAZY_ONLINE,            /* a point and a token to a short vector, prepared */
    PQO_FFI_TIME_LAZY_ONLINE_UNPREPARED, /* the same from f, g, F and G */
    PQO_FFI_TIME_VERIFY,                 /* a point and s2 to a verdict, from the prepared h */
};

/* Each sample is one call on a fresh point, less the cost of reading the clock. No signature
 * leaves this function. PQO_OK or PQO_BAD_ARGUMENT. */
int pqo_ffi_time_inner(uint64_t *samples_ns, size_t runs, int operation,
                       const pqo_falcon_private_key *key, int arithmetic_kind, uint32_t sigma,
                       const uint8_t seed[32]);

#endif
