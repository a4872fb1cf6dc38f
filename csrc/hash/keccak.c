#include "hash/keccak_rounds.h"

void pqo_keccak_permute_portable(uint64_t lanes[25]) {
    keccak_rounds(lanes);
}
