/* Chooses between a kernel's portable form and its replacements under arch/.
 *
 * A contract header declares a kernel with PQO_KERNEL, which names NAME_portable and the
 * replacement for the architecture, such as NAME_avx2.
 * Callers reach the one in use through PQO_DISPATCH(NAME)(arguments). */
#ifndef PQO_COMMON_DISPATCH_H
#define PQO_COMMON_DISPATCH_H

#include "pqoffline/core.h"

#ifdef PQO_HAVE_AVX2

extern int pqo_backend_in_use;

#define PQO_KERNEL(result, name, parameters)                                                       \
    result name##_portable parameters;                                                             \
    result name##_avx2 parameters
#define PQO_DISPATCH(name)                                                                         \
    (*(pqo_backend_in_use == PQO_BACKEND_AVX2 ? &name##_avx2 : &name##_portable))

#elif defined(__ARM_ARCH_7M__) || defined(__ARM_ARCH_7EM__)

#include "arch/armv7m/kernels.h"

#define PQO_KERNEL(result, name, parameters)                                                       \
    result name##_portable parameters;                                                             \
    result name##_armv7m parameters
/* A replaced kernel's macro has a comma, which moves its second half into second place. */
#define PQO_SECOND(first, second, ...) second
#define PQO_EXPAND_THEN_SECOND(...) PQO_SECOND(__VA_ARGS__)
#define PQO_DISPATCH(name) PQO_EXPAND_THEN_SECOND(PQO_REPLACE_##name, name##_portable, )

#else

#define PQO_KERNEL(result, name, parameters) result name##_portable parameters
#define PQO_DISPATCH(name) name##_portable

#endif

#endif
