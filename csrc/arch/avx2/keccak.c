/* One state is fastest in scalar registers, given the andn and rorx that come with AVX2. */
#include "hash/keccak_rounds.h"

void pqo_keccak_permute_avx2(uint64_t lanes[25]) {
    keccak_rounds(lanes);
}
