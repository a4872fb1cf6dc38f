#include "falcon/arithmetic.h"

static pqo_real_kernels native(void) {
    return (pqo_real_kernels){&PQO_DISPATCH(pqo_fft_native), pqo_tree_build_native,
                              PQO_DISPATCH(pqo_tree_walk_native)};
}

const pqo_arithmetic pqo_arithmetic_native = {native};
