#include "common/windows.h"

#include "arch/avx2/vectors.h"

#define EACH(i) _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++)

void pqo_windows_sum_avx2(uint32_t *out, size_t n, const uint32_t *table, const uint16_t *starts,
                          size_t count) {
    for (size_t j = 0; j < n; j += 64) {
        __m256i sums[8];
        EACH(i) {
            sums[i] = load256(table + starts[0] + j + 8 * i);
        }
        for (size_t k = 1; k < count; k++) {
            EACH(i) {
                sums[i] = _mm256_add_epi32(sums[i], load256(table + starts[k] + j + 8 * i));
            }
        }
        EACH(i) {
            store256(out + j + 8 * i, sums[i]);
        }
    }
}
