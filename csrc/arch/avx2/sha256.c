#include "arch/avx2/sha256.h"

PQO_SHA_TARGET void pqo_sha256_compress_avx2(uint32_t words[8], const uint8_t block[64]) {
    if (!pqo_has_sha_extensions) {
        pqo_sha256_compress_portable(words, block);
        return;
    }
    sha_state state = sha_from_words(words);
    __m128i w[4];
    for (unsigned i = 0; i < 4; i++) {
        w[i] = sha_swap_bytes(sha_load(block + 16 * i));
    }
    sha_compress(&state, &w, 1);
    sha_to_words(w, state);
    _mm_storeu_si128((void *)words, w[0]);
    _mm_storeu_si128((void *)(words + 4), w[1]);
}
