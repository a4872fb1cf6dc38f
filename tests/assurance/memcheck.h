/* Goes before every file of the core in a build for Valgrind's Memcheck. */
#include <stdint.h>
#include <valgrind/memcheck.h>

#define PQO_DECLASSIFY(pointer, bytes) ((void)VALGRIND_MAKE_MEM_DEFINED(pointer, bytes))

/* Valgrind has no SHA extensions. These stand in for the three instructions, as Intel's manual
 * defines them, so that the code around them is checked too. */
#ifdef __AVX2__
#include <immintrin.h>

#define ROTATE(x, n) ((x) >> (n) | (x) << (32 - (n)))

static __attribute__((noinline, unused)) __m128i two_rounds(__m128i cdgh, __m128i abef, __m128i k) {
    __v4su low = (__v4su)cdgh, high = (__v4su)abef;
    for (int i = 0; i < 2; i++) {
        const uint32_t a = high[3], b = high[2], c = low[3], d = low[2];
        const uint32_t e = high[1], f = high[0], g = low[1], h = low[0];
        const uint32_t t = h + ((__v4su)k)[i] + ((e & f) ^ (~e & g)) +
                           (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25));
        const uint32_t u =
            ((a & b) ^ (a & c) ^ (b & c)) + (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22));
        high = (__v4su){e, d + t, a, t + u};
        low = (__v4su){g, f, c, b};
    }
    return (__m128i)high;
}

static __attribute__((noinline, unused)) __m128i start_words(__m128i first, __m128i second) {
    const __v4su x = (__v4su)_mm_alignr_epi8(second, first, 4);
    return (__m128i)((__v4su)first + (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3));
}

static __attribute__((noinline, unused)) __m128i finish_words(__m128i started, __m128i last) {
    uint32_t w[6] = {((__v4su)last)[2], ((__v4su)last)[3]};
    for (int i = 0; i < 4; i++) {
        w[i + 2] = ((__v4su)started)[i] + (ROTATE(w[i], 17) ^ ROTATE(w[i], 19) ^ w[i] >> 10);
    }
    return _mm_loadu_si128((void *)(w + 2));
}

#undef ROTATE
#define _mm_sha256rnds2_epu32 two_rounds
#define _mm_sha256msg1_epu32 start_words
#define _mm_sha256msg2_epu32 finish_words
#endif
