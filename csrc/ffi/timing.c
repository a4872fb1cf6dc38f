/* Times the inner functions. Inputs are made afresh before each sample, outside the timing. */
#include <string.h>
#include <time.h>

#include "ffi/glue.h"
#include "kernels/ring/ring.h"
#include "schemes/falcon/basis.h"
#include "schemes/falcon/hash_to_point.h"
#include "schemes/falcon/inner.h"
#include "schemes/falcon/small.h"
#include "schemes/lazy_falcon/online.h"

#define ALIGNED _Alignas(64)

#ifdef __APPLE__
#define TIMER CLOCK_UPTIME_RAW /* there, CLOCK_MONOTONIC counts whole microseconds */
#else
#define TIMER CLOCK_MONOTONIC
#endif

typedef struct {
    ALIGNED pqo_falcon_signer signer; /* its basis serves the integer round-off too */
    ALIGNED pqo_lazy_fft_basis fft_basis;
    ALIGNED pqo_falcon_public_key public_key;
    ALIGNED pqo_lazy_token token;
    ALIGNED pqo_falcon_sign_workspace falcon;
    ALIGNED pqo_lazy_fft_workspace lazy;
    ALIGNED pqo_falcon_verify_workspace verifier;
    ALIGNED uint8_t small_workspace[PQO_FALCON_SMALL_DOUBLES_BYTES];
    const pqo_small_arithmetic *small_arithmetic;
    uint8_t encoded_key[2305];
    pqo_shake256 random;
    uint8_t seed[PQO_LAZY_SEED_BYTES];
    const pqo_falcon_private_key *key;
    const pqo_arithmetic *arithmetic;
    uint32_t sigma;
    volatile uint64_t norm; /* every signer ends by checking it */
} bench;

static void take_norm(bench *b, const int16_t *s1, const int16_t *s2) {
    b->norm = PQO_DISPATCH(pqo_ring_squared_norm)(s1, b->key->logn) +
              PQO_DISPATCH(pqo_ring_squared_norm)(s2, b->key->logn);
}

static void falcon_sign(bench *b) {
    pqo_basis_get_fractions(b->falcon.fraction[0], b->falcon.fraction[1], &b->signer.basis);
    pqo_falcon_sample(&b->falcon, &b->signer, &b->random, PQO_DRAWS_EVERYDAY);
    take_norm(b, b->falcon.vector[0], b->falcon.vector[1]);
}

static void falcon_sign_unprepared(bench *b) {
    pqo_falcon_prepare(&b->signer, b->key, b->arithmetic);
    falcon_sign(b);
}

static void falcon_sign_small(bench *b) {
    const pqo_small_job job = {.private_key = b->encoded_key,
                               .G = b->key->G,
                               .point = b->verifier.point,
                               .logn = b->key->logn,
                               .draws = PQO_DRAWS_EVERYDAY};
    pqo_small_sample(b->small_workspace, &job, b->small_arithmetic, &b->random);
    pqo_small_vector *vector = (void *)b->small_workspace;
    take_norm(b, (*vector)[0], (*vector)[1]);
}

static void lazy_presign(bench *b) {
    pqo_lazy_presign(&b->token, &b->public_key, b->sigma, b->seed);
}

static void lazy_prepare(bench *b) {
    if (b->arithmetic == NULL) {
        pqo_lazy_prepare(&b->signer.basis, b->key);
    } else {
        pqo_lazy_prepare_fft(&b->fft_basis, b->key, b->arithmetic);
    }
}

static void lazy_online(bench *b) {
    if (b->arithmetic == NULL) {
        pqo_lazy_round_off(&b->lazy.integers, &b->signer.basis, &b->token);
    } else {
        pqo_lazy_round_off_fft(&b->lazy, &b->fft_basis, &b->token);
    }
    take_norm(b, b->lazy.integers.vector[0], b->lazy.integers.vector[1]);
}

static void lazy_online_unprepared(bench *b) {
    lazy_prepare(b);
    lazy_online(b);
}

static void verify(bench *b) {
    b->norm = pqo_falcon_recover(&b->verifier, &b->public_key);
}

static void nothing(bench *b) {
    (void)b;
}

static void make_inputs(bench *b, int operation) {
    pqo_shake256 hashed;
    pqo_shake256_squeeze(b->seed, sizeof b->seed, &b->random);
    pqo_shake256_init(&hashed);
    pqo_shake256_absorb(&hashed, b->seed, sizeof b->seed);
    pqo_falcon_hash_to_point(b->verifier.point, b->key->logn, &hashed, NULL);
    memcpy(b->falcon.fraction[1], b->verifier.point, sizeof b->verifier.point);
    memcpy(b->lazy.integers.vector[1], b->verifier.point, sizeof b->verifier.point);
    if (operation > PQO_FFI_TIME_LAZY_PRESIGN) {
        lazy_presign(b);
    }
    if (operation == PQO_FFI_TIME_VERIFY) {
        lazy_online(b);
        memcpy(b->verifier.s2, b->lazy.integers.vector[1], sizeof b->verifier.s2);
    }
}

static uint64_t time_ns(void (*volatile step)(bench *), bench *b) {
    struct timespec start, end;
    clock_gettime(TIMER, &start);
    step(b);
    clock_gettime(TIMER, &end);
    return (uint64_t)((end.tv_sec - start.tv_sec) * 1000000000 + (end.tv_nsec - start.tv_nsec));
}

int pqo_ffi_time_inner(uint64_t *samples_ns, size_t runs, int operation,
                       const pqo_falcon_private_key *key, int arithmetic_kind, uint32_t sigma,
                       const uint8_t seed[32]) {
    static void (*const steps[])(bench *) = {
        falcon_sign_small,      falcon_sign, falcon_sign_unprepared, lazy_presign, lazy_online,
        lazy_online_unprepared, verify};
    const pqo_arithmetic *arithmetic = pqo_ffi_arithmetic(arithmetic_kind);
    const int is_falcon = operation <= PQO_FFI_TIME_FALCON_SIGN_UNPREPARED;
    if (operation < 0 || operation > PQO_FFI_TIME_VERIFY || (is_falcon && arithmetic == NULL)) {
        return PQO_BAD_ARGUMENT;
    }
    bench *b = pqo_ffi_allocate(sizeof *b);
    if (b == NULL) {
        return PQO_BAD_ARGUMENT;
    }
    b->key = key;
    b->arithmetic =
        operation == PQO_FFI_TIME_VERIFY || (!is_falcon && arithmetic_kind == PQO_FFI_FIXED)
            ? NULL
            : arithmetic;
    b->small_arithmetic = pqo_ffi_small_arithmetic(arithmetic_kind);
    pqo_falcon_encode_private(b->encoded_key, key);
    b->sigma = sigma;
    pqo_shake256_absorb(&b->random, seed, 32);
    pqo_shake256_finish(&b->random);
    pqo_falcon_derive_public(&b->public_key, key);
    is_falcon ? pqo_falcon_prepare(&b->signer, key, arithmetic) : lazy_prepare(b);
    int status = pqo_lazy_presign(&b->token, &b->public_key, sigma, seed);

    uint64_t clock_ns = UINT64_MAX;
    for (int i = 0; i < 64; i++) {
        uint64_t empty = time_ns(nothing, b);
        clock_ns = empty < clock_ns ? empty : clock_ns;
    }
    for (size_t run = 0; status == PQO_OK && run < runs; run++) {
        make_inputs(b, operation);
        uint64_t elapsed = time_ns(steps[operation], b);
        samples_ns[run] = elapsed > clock_ns ? elapsed - clock_ns : elapsed;
    }
    pqo_ffi_free(b);
    return status;
}
