#include "common/chacha20.h"

#include "common/secret.h"

void pqo_chacha20_init(pqo_chacha20 *generator, pqo_shake256 *source) {
    pqo_shake256_squeeze((uint8_t *)generator->input, sizeof generator->input, source);
    pqo_shake256_squeeze((uint8_t *)&generator->counter, sizeof generator->counter, source);
}

static inline uint32_t rotate(uint32_t x, unsigned count) {
    return x << count | x >> (32 - count);
}

static inline void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotate(x[b] ^ x[c], 7);
}

void pqo_chacha20_fill_portable(uint32_t words[PQO_CHACHA20_WORDS], pqo_chacha20 *generator) {
    uint32_t start[16] = {PQO_CHACHA20_CONSTANTS};
    for (int w = 4; w < 14; w++) {
        start[w] = generator->input[w - 4];
    }
    for (int block = 0; block < 8; block++) {
        start[14] = generator->input[10] ^ (uint32_t)generator->counter;
        start[15] = generator->input[11] ^ (uint32_t)(generator->counter >> 32);
        /* Opaque, or the compiler ends the loop by comparing this secret. */
        generator->counter = pqo_opaque64(generator->counter + 1);
        uint32_t x[16];
        for (int w = 0; w < 16; w++) {
            x[w] = start[w];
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
            words[8 * w + block] = x[w] + start[w];
        }
    }
    pqo_wipe(start, sizeof start);
}
