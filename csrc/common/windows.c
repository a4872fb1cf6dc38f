#include "common/windows.h"

#define EACH(i) _Pragma("GCC unroll 8") for (size_t i = 0; i < 8; i++)

void pqo_windows_complete(uint32_t *table, size_t n, uint32_t zero) {
    for (size_t j = 0; j < n; j++) {
        table[n + j] = 2 * zero - table[j];
        table[2 * n + j] = table[j];
    }
}

/* Eight sums fit the registers of a small core. */
void pqo_windows_sum_portable(uint32_t *out, size_t n, const uint32_t *table,
                              const uint16_t *starts, size_t count) {
    for (const uint32_t *end = table + n; table < end; table += 8, out += 8) {
        uint32_t sums[8] = {0};
#pragma GCC unroll 1
        for (const uint16_t *start = starts; start < starts + count; start++) {
            const uint32_t *window = table + *start;
            EACH(i) {
                sums[i] += window[i];
            }
        }
        EACH(i) {
            out[i] = sums[i];
        }
    }
}
