/* Eight ChaCha20 blocks side by side, one in each 32-bit lane. */
#include "common/chacha20.h"

#include "arch/avx2/vectors.h"

static inline __m256i rotate(__m256i x, int count) {
    return _mm256_or_si256(_mm256_slli_epi32(x, count), _mm256_srli_epi32(x, 32 - count));
}

static inline void quarter_round(__m256i x[16], int a, int b, int c, int d) {
    const __m256i by_16 = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
    const __m256i by_8 = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14));
    x[a] = _mm256_add_epi32(x[a], x[b]);
    x[d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[d], x[a]), by_16);
    x[c] = _mm256_add_epi32(x[c], x[d]);
    x[b] = rotate(_mm256_xor_si256(x[b], x[c]), 12);
    x[a] = _mm256_add_epi32(x[a], x[b]);
    x[d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[d], x[a]), by_8);
    x[c] = _mm256_add_epi32(x[c], x[d]);
    x[b] = rotate(_mm256_xor_si256(x[b], x[c]), 7);
}

void pqo_chacha20_fill_avx2(uint32_t words[PQO_CHACHA20_WORDS], pqo_chacha20 *generator) {
    static const int32_t constants[4] = {PQO_CHACHA20_CONSTANTS};
    __m256i x[16];
    for (int w = 0; w < 16; w++) {
        x[w] = _mm256_set1_epi32(w < 4 ? constants[w] : (int32_t)generator->input[w - 4]);
    }
    /* The counters' halves, sorted into low and high words in block order. */
    __m256i base = _mm256_set1_epi64x((int64_t)generator->counter);
    __m256 first = _mm256_castsi256_ps(_mm256_add_epi64(base, _mm256_setr_epi64x(0, 1, 4, 5)));
    __m256 second = _mm256_castsi256_ps(_mm256_add_epi64(base, _mm256_setr_epi64x(2, 3, 6, 7)));
    x[14] = _mm256_xor_si256(x[14], _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88)));
    x[15] = _mm256_xor_si256(x[15], _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xDD)));
    generator->counter += 8;

    for (int w = 0; w < 16; w++) {
        store256(words + 8 * w, x[w]);
    }
    for (int round = 0; round < 20; round += 2) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (int w = 0; w < 16; w++) {
        store256(words + 8 * w, _mm256_add_epi32(x[w], load256(words + 8 * w)));
    }
}
