#include "fft/real_native.h"

#include "fft/transform.h"

const pqo_fft_kernels pqo_fft_native_portable = {forward, inverse, multiply, multiply_add};
