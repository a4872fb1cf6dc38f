/* The descriptor of LM-OTS, LMS or HSS for options that are chosen at run time. */
#ifndef PQO_FFI_WINTERNITZ_GLUE_H
#define PQO_FFI_WINTERNITZ_GLUE_H

#include "pqoffline/scheme.h"
#include "schemes/winternitz/layout.h"

/* LMS has 0 levels, and LM-OTS also a height of 0. The row points to `set`. */
void pqo_ffi_describe_winternitz(pqo_scheme *row, hss_set *set, unsigned hash, unsigned w,
                                 unsigned height, unsigned levels, unsigned spacing);

#endif
