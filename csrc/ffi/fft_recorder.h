/* The FFT's own template, over a `real` that writes down each operation instead of doing it. */
#ifndef PQO_FFI_FFT_RECORDER_H
#define PQO_FFI_FFT_RECORDER_H

#include "pqoffline/core.h"

/* An operand is a double's bits, or else PQO_TAPE_TAG shifted up by 48, plus a step's index. */
#define PQO_TAPE_TAG 0x7FF8

typedef struct {
    uint64_t op; /* i (an integer input), +, - or * */
    uint64_t a, b;
} pqo_tape_step;

/* Records a forward transform of degree 2^logn and then its inverse, up to `room` steps. Returns
 * their number, whether or not they fitted. */
size_t pqo_ffi_record_fft(pqo_tape_step *tape, size_t room, size_t *forward_steps, unsigned logn);

#endif
