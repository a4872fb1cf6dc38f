/* Apart from the native arithmetic, or GCC would pool their constants and link both. */
#include "falcon/arithmetic.h"

static pqo_real_kernels emulated(void) {
    return (pqo_real_kernels){&pqo_fft_emulated, pqo_tree_build_emulated, pqo_tree_walk_emulated};
}

const pqo_arithmetic pqo_arithmetic_emulated = {emulated};
