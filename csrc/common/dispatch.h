/* Chooses between a kernel's portable form and its replacements under arch/.
 *
 * A contract header declares a kernel with PQO_KERNEL, which names NAME_portable and NAME_avx2.
 * Callers reach the one in use through PQO_DISPATCH(NAME)(arguments). */
#ifndef PQO_COMMON_DISPATCH_H
#define PQO_COMMON_DISPATCH_H

#include "pqoffline/core.h"

#ifdef PQO_HAVE_AVX2

extern int pqo_backend_in_use;

#define PQO_KERNEL(result, name, parameters)                                                       \
    result name##_portable parameters;                                                             \
    result name##_avx2 parameters
#define PQO_DISPATCH(name) (pqo_backend_in_use == PQO_BACKEND_AVX2 ? name##_avx2 : name##_portable)

#else

#define PQO_KERNEL(result, name, parameters) result name##_portable parameters
#define PQO_DISPATCH(name) name##_portable

#endif

#endif
