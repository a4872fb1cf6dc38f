/* Unaligned loads and stores, without the casts. */
#ifndef PQO_ARCH_AVX2_VECTORS_H
#define PQO_ARCH_AVX2_VECTORS_H

#include <immintrin.h>

static inline __m256i load256(const void *memory) {
    return _mm256_loadu_si256(memory);
}

static inline void store256(void *memory, __m256i x) {
    _mm256_storeu_si256(memory, x);
}

static inline __m128i load128(const void *memory) {
    return _mm_loadu_si128(memory);
}

static inline void store128(void *memory, __m128i x) {
    _mm_storeu_si128(memory, x);
}

#endif
